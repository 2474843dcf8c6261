/** Has the browser ask before the page is closed or reloaded, until the returned function is called. */
export function askBeforeUnload(wouldLose: () => boolean = () => true): () => void {
  const ask = (event: Event): void => {
    if (wouldLose()) event.preventDefault();
  };
  addEventListener("beforeunload", ask);
  return () => removeEventListener("beforeunload", ask);
}
