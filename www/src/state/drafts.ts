// Drafts: each text of the user's own has a slot in local storage. Opening anything else leaves the slot
// alone, and no tab writes to a slot that another has written to since.

import { signal } from "@preact/signals";
import type { State } from "../generated/State";
import { keys, read, write } from "./storage";
import type { Sketch } from "./store";

const PREFIX = "edgecase.draft.";
const MAX_DRAFTS = 30;

/** Format v1, in storage and in a shared file. */
export type Draft = { version: 1; saved: number; writer: string; state: Sketch };
/** Names a draft as one tab last wrote it. */
export type Claim = { id: string; writer: string };

const randomId = (): string => Math.random().toString(36).slice(2);
const me = randomId();

export function parseDraft(json: string | null): Draft | null {
  try {
    const draft = JSON.parse(json ?? "");
    return draft.version === 1 && typeof draft.state.text === "string" ? draft : null;
  } catch {
    return null;
  }
}

export function toDraft(state: State): string {
  return JSON.stringify({ version: 1, saved: Date.now(), writer: me, state } satisfies Draft);
}

function stored(): (Draft & { id: string })[] {
  const all = keys().flatMap((key) => {
    const draft = key.startsWith(PREFIX) ? parseDraft(read(key)) : null;
    return draft ? [{ ...draft, id: key.slice(PREFIX.length) }] : [];
  });
  return all.sort((a, b) => b.saved - a.saved);
}

/** The newest first. */
export const drafts = signal(stored());

export function reloadDrafts(): void {
  drafts.value = stored();
}

export function claimed(claim: Claim | null): Draft | null {
  const draft = claim && parseDraft(read(PREFIX + claim.id));
  return draft?.writer === claim?.writer ? draft : null;
}

/** Writes to the claimed slot, or else to a new one. Returns the new claim, or none if there is no room. */
export function saveDraft(claim: Claim | null, state: State): Claim | null {
  const id = claim && claimed(claim) ? claim.id : randomId();
  if (!write(PREFIX + id, toDraft(state))) return null;
  if (id !== claim?.id) {
    for (const old of stored().slice(MAX_DRAFTS)) write(PREFIX + old.id, null);
    reloadDrafts();
  }
  return { id, writer: me };
}
