// Draft format v1, as JSON in a shared file or in local storage.

import type { Sketch } from "../state/store";

export type Draft = {
  /** In milliseconds since 1970. */
  saved: number;
  /** The one that the user gave. */
  name?: string;
  state: Sketch;
  /** What it started from, and when. It takes the place of an older draft that still has that text. */
  origin?: { text: string; time: number };
};

export function parseDraft(json: string | null): Draft | null {
  try {
    const { version, saved, name, state, origin } = JSON.parse(json ?? "");
    if (version !== 1 || typeof state.text !== "string") return null;
    return {
      saved: Number(saved) || 0,
      name: typeof name === "string" ? name : undefined,
      state,
      origin: typeof origin?.text === "string" ? origin : undefined,
    };
  } catch {
    return null;
  }
}

export function printDraft({ saved, name, state, origin }: Draft): string {
  return JSON.stringify({ version: 1, saved, name, state, origin });
}
