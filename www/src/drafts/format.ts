// Draft format v1, as JSON in a shared file or in local storage.

import type { Sketch } from "../state/store";

/** `saved` is in milliseconds since 1970. `name` is the one that the user gave. */
export type Draft = { saved: number; name?: string; state: Sketch };

export function parseDraft(json: string | null): Draft | null {
  try {
    const { version, saved, name, state } = JSON.parse(json ?? "");
    if (version !== 1 || typeof state.text !== "string") return null;
    return { saved: Number(saved) || 0, name: typeof name === "string" ? name : undefined, state };
  } catch {
    return null;
  }
}

export function printDraft({ saved, name, state }: Draft): string {
  return JSON.stringify({ version: 1, saved, name, state });
}
