// Web storage can be full, or forbidden, as it often is in an iframe. Neither may stop the page.

function attempt<T>(action: () => T, otherwise: T): T {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

class Area {
  constructor(private readonly name: "localStorage" | "sessionStorage") {}

  read(key: string): string | null {
    return attempt(() => window[this.name].getItem(key), null);
  }

  /** Removes the key for `null`. Returns whether it worked. */
  write(key: string, value: string | null): boolean {
    return attempt(() => {
      if (value === null) window[this.name].removeItem(key);
      else window[this.name].setItem(key, value);
      return true;
    }, false);
  }

  keys(): string[] {
    return attempt(() => Object.keys(window[this.name]), []);
  }
}

export const local = new Area("localStorage");
/** What only this tab sees. */
export const session = new Area("sessionStorage");
