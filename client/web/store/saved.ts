// Storage can be full or switched off. What is kept here is a convenience, so the page carries on without it.

const PREFIX = "roomcall:";

export function readSaved<Value>(name: string): Value | undefined {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Keeps a value in this browser; `undefined` removes it. */
export function save(name: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {}
}

export function savedNames(start: string): string[] {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX + start))
      .map((key) => key.slice(PREFIX.length))
      .sort();
  } catch {
    return [];
  }
}

/** The name under which something of one person's is kept, so that signing out can find it. */
export function ownedBy(handle: string, name: string): string {
  return `@${handle}:${name}`;
}

export function hasSavedBy(handle: string): boolean {
  return savedNames(ownedBy(handle, "")).length > 0;
}

export function forgetSavedBy(handle: string): void {
  for (const name of savedNames(ownedBy(handle, ""))) save(name, undefined);
}

/** Hears what another tab keeps or removes, until the returned function is called. */
export function onSavedElsewhere(listener: (name: string, value: unknown) => void): () => void {
  const hear = ({ key, newValue }: StorageEvent): void => {
    if (key?.startsWith(PREFIX)) listener(key.slice(PREFIX.length), JSON.parse(newValue ?? "null") ?? undefined);
  };
  addEventListener("storage", hear);
  return () => removeEventListener("storage", hear);
}

/** Like `readSaved`, for what only this tab sees. It outlives a reload. */
export function readSavedInTab(name: string): string | undefined {
  try {
    return sessionStorage.getItem(PREFIX + name) ?? undefined;
  } catch {
    return undefined;
  }
}

export function saveInTab(name: string, value: string): void {
  try {
    sessionStorage.setItem(PREFIX + name, value);
  } catch {}
}
