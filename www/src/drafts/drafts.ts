// All drafts, wherever they are. A draft waits in memory until the database has it. If the database
// fails, or the page closes first, the draft is put into local storage, which is written at once. Each
// visit moves what it finds there into the database, and so also the drafts of release 0.1.

import { signal } from "@preact/signals";
import type { Headline } from "../generated/Headline";
import * as local from "../state/storage";
import type { Sketch } from "../state/store";
import * as database from "./database";
import { type Draft, parseDraft, printDraft } from "./format";

const PREFIX = "edgecase.draft.";
/** Writing megabytes on every key would hold up the typing. */
const LONG_TEXT = { length: 100_000, pause: 500 };

export type Listed = database.Summary & { isUnsaved?: boolean };
/** `origin` is the text that a new draft started from. `place` is missing until one has been tried. */
type Waiting = Draft & { origin?: string; place?: "local storage" | "nowhere" };

const waiting = new Map<string, Waiting>();
let isFlushing = false;
let lastSaved = 0;

/** Goes up when the list may have changed. */
export const revision = signal(0);
/** Whether the browser has refused to store some draft. */
export const hasUnsaved = signal(false);

export function startDrafts(): void {
  for (const key of local.keys().filter((key) => key.startsWith(PREFIX))) {
    const draft = parseDraft(local.read(key));
    if (draft) waiting.set(key.slice(PREFIX.length), { ...draft, place: "local storage" });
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

/** If `origin` is the text of an older draft, this one takes its place. */
export function saveDraft(id: string, state: Sketch, origin?: string): void {
  const old = waiting.get(id);
  lastSaved = Math.max(Date.now(), lastSaved + 1);
  restoreDraft(id, { saved: lastSaved, name: old?.name, state, origin: origin ?? old?.origin });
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
    await database.store(id, draft, draft.origin);
  } catch {
    stash();
    announce();
    return;
  }

  const now = waiting.get(id);
  if (now === draft) waiting.delete(id);
  else if (now) now.origin = now.origin === draft.origin ? undefined : now.origin;

  // Another tab may have left a newer copy there meanwhile.
  const copy = parseDraft(local.read(PREFIX + id));
  if (copy && copy.saved <= draft.saved) local.write(PREFIX + id, null);

  // Otherwise a browser that is short of space may clear the database.
  if (draft.origin !== undefined) navigator.storage?.persist?.().catch(() => {});
}

/** Puts what is only in memory into local storage, as far as it fits. */
function stash(): void {
  for (const [id, draft] of waiting) {
    if (draft.place === "local storage") continue;
    const replaced = [...waiting].find(
      ([, other]) => other.saved < draft.saved && other.state.text === draft.origin,
    );
    draft.name ??= replaced?.[1].name;

    draft.place = local.write(PREFIX + id, printDraft(draft)) ? "local storage" : "nowhere";
    if (replaced && draft.place === "local storage") forget(replaced[0]);
  }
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
