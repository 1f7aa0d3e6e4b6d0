// Decides which draft the text belongs to, and saves each change there.
//
// A tab only writes to drafts that it began. To go on with another, it begins a new one, which takes the
// place of the old if that is still unchanged. So two tabs never overwrite each other.

import { isExample } from "../examples";
import { type Change, type State, state, toSketch } from "../state/store";
import { removeDraft, saveDraft } from "./drafts";

/** A key takes away no more than this many UTF-16 units. */
const ONE_CHARACTER = 2;

const begunHere = new Set<string>();
/** None while the text is blank, or is an example or a link that has not been edited. */
let id: string | null = null;
let previous = state.peek();
/** The edits in a row that have added nothing, and whether the text before them has a draft to itself. */
let deletion: { start: State; removed: number; isSetAside: boolean } | null = null;

export function draftId(): string | null {
  return id;
}

/** The text stays in the editor, and becomes a draft again if it is edited. */
export function leaveDraft(): void {
  id = null;
}

export function autosave(change: Change): void {
  const before = previous;
  const now = state.peek();
  previous = now;

  switch (change.kind) {
    case "open":
      id = change.draft ?? null;
      deletion = null;
      break;
    case "paste":
      deletion = null;
      begin(now, now.text);
      break;
    case "edit":
      followEdit(before, now, change.removed);
      break;
    case "choice":
    case "look":
      if (id) goOn(now, now.text);
  }
}

/** Deleting or typing over most of a text starts another, in however many steps it is done. */
function followEdit(before: State, now: State, removed: number): void {
  const run = deletion ?? { start: before, removed: 0, isSetAside: false };
  run.removed += removed;
  const hasAdded = now.text.length > before.text.length - removed;
  deletion = hasAdded ? null : run;

  const isMostGone = isBlank(now) || run.removed > run.start.text.length / 2;
  if (isMostGone && run.removed > ONE_CHARACTER && !run.isSetAside) {
    if (id && begunHere.has(id)) saveDraft(id, toSketch(run.start));
    run.isSetAside = true;
    beginAfterEdit(now, hasAdded ? now.text : undefined);
  } else if (isBlank(now)) {
    // What was left is a last character, or a piece of the text that has been set aside.
    if (id && begunHere.has(id)) void removeDraft(id).catch(() => {});
    id = null;
  } else if (isBlank(before)) {
    beginAfterEdit(now, now.text);
  } else {
    const isUndone = run.isSetAside && now.text === run.start.text;
    if (id && isUndone) saveDraft(id, toSketch(now), now.text);
    else goOn(now, before.text);
  }
}

/** Undo may lead back to an example, which is no draft. */
function beginAfterEdit(now: State, origin?: string): void {
  if (isExample(now.text)) id = null;
  else begin(now, origin);
}

function goOn(now: State, origin: string): void {
  if (id && begunHere.has(id)) saveDraft(id, toSketch(now));
  else begin(now, origin);
}

function begin(now: State, origin?: string): void {
  id = isBlank(now) ? null : crypto.getRandomValues(new Uint32Array(2)).join("-");
  if (!id) return;
  begunHere.add(id);
  saveDraft(id, toSketch(now), origin);
}

function isBlank({ text }: State): boolean {
  return !/\S/.test(text);
}
