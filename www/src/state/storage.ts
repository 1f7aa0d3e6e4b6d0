// Local storage can be full, or forbidden, as it often is in an iframe. Neither may stop the page.

function attempt<T>(action: () => T, otherwise: T): T {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export function read(key: string): string | null {
  return attempt(() => localStorage.getItem(key), null);
}

/** Removes the key for `null`. Returns whether it worked. */
export function write(key: string, value: string | null): boolean {
  return attempt(() => {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    return true;
  }, false);
}

export function keys(): string[] {
  return attempt(() => Object.keys(localStorage), []);
}
