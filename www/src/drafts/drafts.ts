// All drafts, wherever they are. A draft waits in memory until the database has it. If the database
// fails, or the page closes first, the draft is put into local storage, which is written at once. Each
// visit moves what it finds there into the database, and so also the drafts of release 0.1.

import { signal } from "@preact/signals";
import type { Headline } from "../generated/Headline";
import { local } from "../state/storage";
import type { Sketch } from "../state/store";
import * as database from "./database";
import { type Draft, parseDraft, printDraft } from "./format";

const PREFIX = "edgecase.draft.";
/** Writing megabytes on every key would hold up the typing. */
const LONG_TEXT = { length: 100_000, pause: 500 };

export type Listed = database.Summary & { isUnsaved?: boolean };
/** `place` is missing until local storage has been tried. */
type Waiting = Draft & { place?: "local storage" | "nowhere" };

const waiting = new Map<string, Waiting>();
let isFlushing = false;
let hasAskedToPersist = false;
let lastSaved = 0;

/** Goes up when the list may have changed. */
export const revision = signal(0);
/** Whether the browser has refused to store some draft. */
export const hasUnsaved = signal(false);

export function startDrafts(): void {
  const found = local.keys().flatMap((key) => {
    const draft = key.startsWith(PREFIX) && parseDraft(local.read(key));
    return draft ? [{ id: key.slice(PREFIX.length), draft }] : [];
  });
  // The oldest first, so that each finds the one that it replaces.
  for (const { id, draft } of found.sort((a, b) => a.draft.saved - b.draft.saved)) {
    waiting.set(id, { ...draft, place: "local storage" });
  }
  void flush();

  addEventListener("pagehide", stash);
  addEventListener("visibilitychange", () => (document.hidden ? stash() : announce()));
  addEventListener("beforeunload", (event) => {
    stash();
    if (isAnyUnsaved()) event.preventDefault();
  });
}

/** The newest first. */
export async function listDrafts(): Promise<Listed[]> {
  // Taken first, since a draft may move into the database while that is read.
  const unstored = [...waiting];
  const stored = await database.list().catch(() => []);
  const all = new Map<string, Listed>(stored.map((summary) => [summary.id, summary]));
  for (const [id, draft] of unstored) {
    const name = draft.name ?? all.get(id)?.name;
    all.set(id, { ...database.summarize(id, draft), name, isUnsaved: draft.place === "nowhere" });
  }
  return [...all.values()].sort((a, b) => b.saved - a.saved);
}

export async function loadDraft(id: string): Promise<Sketch | null> {
  return waiting.get(id)?.state ?? (await database.load(id).catch(() => null)) ?? null;
}

/** If `startText` is the text of an older draft, this one takes its place. */
export function saveDraft(id: string, state: Sketch, startText?: string): void {
  const old = waiting.get(id);
  lastSaved = Math.max(Date.now(), lastSaved + 1);
  const origin = startText === undefined ? old?.origin : { text: startText, time: lastSaved };
  restoreDraft(id, { saved: lastSaved, name: old?.name, state, origin });
  askToPersist();
}

export function restoreDraft(id: string, draft: Waiting): void {
  waiting.set(id, draft);
  void flush();
}

export async function renameDraft(id: string, name: string): Promise<void> {
  const draft = waiting.get(id);
  if (draft) restoreDraft(id, { ...draft, name, place: undefined });
  else await database.amend(id, (summary) => ({ ...summary, name }));
  announce();
}

export async function removeDraft(id: string): Promise<void> {
  const wasWaiting = waiting.has(id);
  forget(id);
  await database.remove(id).catch((error) => {
    if (!wasWaiting) throw error;
  });
  // There may be room for others now.
  void flush();
}

/** Saves asking the engine again, while the draft stays as it is. */
export async function rememberHeadline({ id, saved }: Listed, headline: Headline | null): Promise<void> {
  await database.amend(id, (now) => (now.saved === saved ? { ...now, headline } : now)).catch(() => {});
}

/** Offers each waiting draft to the database once. */
async function flush(): Promise<void> {
  if (isFlushing) return;
  isFlushing = true;
  const tried = new Set<Waiting>();
  for (;;) {
    const next = [...waiting].find(([, draft]) => !tried.has(draft));
    if (!next) break;
    const [id, draft] = next;
    tried.add(draft);
    await store(id, draft);
    if (draft.state.text.length > LONG_TEXT.length) {
      await new Promise((wake) => setTimeout(wake, LONG_TEXT.pause));
    }
  }
  isFlushing = false;
  announce();
}

async function store(id: string, draft: Waiting): Promise<void> {
  try {
    await database.store(id, draft);
  } catch {
    stash();
    announce();
    return;
  }

  const now = waiting.get(id);
  if (now === draft) waiting.delete(id);
  else if (now && now.origin === draft.origin) now.origin = undefined;

  // Another tab may have left a newer copy there meanwhile.
  const copy = parseDraft(local.read(PREFIX + id));
  if (copy && copy.saved <= draft.saved) local.write(PREFIX + id, null);
}

/** Puts what is only in memory into local storage, as far as it fits. */
function stash(): void {
  for (const [id, draft] of waiting) {
    if (draft.place === "local storage") continue;
    const { origin } = draft;
    const replaced = [...waiting].find(
      ([, other]) => origin && other.saved < origin.time && other.state.text === origin.text,
    );
    draft.name ??= replaced?.[1].name;

    // A spare draft is better than a lost one.
    const fits = (draft: Draft): boolean => local.write(PREFIX + id, printDraft(draft));
    const isStashed = fits(draft) || fits({ ...draft, origin: undefined });
    draft.place = isStashed ? "local storage" : "nowhere";
    if (replaced && isStashed) forget(replaced[0]);
  }
}

/** Otherwise a browser that is short of space may clear the database. */
function askToPersist(): void {
  if (hasAskedToPersist) return;
  hasAskedToPersist = true;
  navigator.storage?.persist?.().catch(() => {});
}

function forget(id: string): void {
  waiting.delete(id);
  local.write(PREFIX + id, null);
}

function isAnyUnsaved(): boolean {
  return [...waiting.values()].some(({ place }) => place === "nowhere");
}

function announce(): void {
  hasUnsaved.value = isAnyUnsaved();
  revision.value++;
}
