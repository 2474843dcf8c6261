import "@fontsource-variable/inter/wght.css";
import "./app/index.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App.tsx";
import { closeOverlaysOnBack } from "./ui/overlays.ts";
import { ignoreRepeatedPresses } from "./ui/presses.ts";
import { applySavedTheme } from "./ui/theme.ts";

applySavedTheme();
ignoreRepeatedPresses();
closeOverlaysOnBack();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
