// From the address bar and the history to the state. `address.ts` is the way back.

import { listDrafts, loadDraft } from "../drafts/drafts";
import { engine, LoadError, messageOf } from "../engine/engine";
import { examples, sketchOf } from "../examples";
import { exercises, sketchOf as sketchOfExercise } from "../teach/exercises";
import { lessons, startLesson } from "../teach/lessons";
import { type Entry, fragment, keepAddress, openDraftHere, openHere, renewAddress } from "./address";
import { session } from "./storage";
import { current, open, type Sketch, text } from "./store";
import { complain, isEmbedded, notice, showDialog } from "./ui";

const LAST_ENTRY = "edgecase.entry";

/** Counts navigations, so that a slow one does not land on top of a later one. */
let navigations = 0;

export function followAddress(): void {
  if (!isEmbedded) carryEntryOverReload();
  addEventListener("popstate", navigate);
  void navigate();
}

/** If a link is written while a reload is on its way, Chromium loads the older link, and drops the entry. */
function carryEntryOverReload(): void {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const last = session.read(LAST_ENTRY);
  if (load?.type === "reload" && last) history.replaceState(JSON.parse(last), "");

  session.write(LAST_ENTRY, null);
  addEventListener("pagehide", () => session.write(LAST_ENTRY, JSON.stringify(history.state)));
}

async function navigate(): Promise<void> {
  if (location.hash === "#drafts" && !isEmbedded) return showDrafts();
  navigations++;
  keepAddress();

  const entry: Entry | null = history.state;
  if (entry && (await openEntry(entry))) return;
  if (location.hash.length <= 1) return openLatest();

  const names = new URLSearchParams(location.hash.slice(1));
  const name = names.get("example") ?? names.get("lesson") ?? names.get("exercise");
  if (name === null) return openLink(location.hash);

  const example = examples.find((example) => example.name === names.get("example"));
  const guide = lessons.find((guide) => guide.name === names.get("lesson"));
  const homework = exercises.find((each) => each.name === names.get("exercise"));
  const stop = Number(names.get("stop")) - 1;
  if (example) return openHere(sketchOf(example));
  if (guide) return startLesson(guide.name, stop in guide.stops ? stop : 0);
  if (homework) return openHere(sketchOfExercise(homework.exercise));
  return refuse(`There is no example, lesson or exercise called \`${name}\`.`);
}

/** Starts a wait. What it returns says whether the user has since gone elsewhere, or changed the text. */
function watch(): () => boolean {
  const navigation = navigations;
  const before = text.peek();
  return () => navigation !== navigations || text.peek() !== before;
}

async function showDrafts(): Promise<void> {
  showDialog("drafts");
  if (!current.peek()) await openLatest();
  renewAddress();
}

/** The draft's text as it is now, seen as it was in this entry. False if there is no such draft any more. */
async function openEntry({ id, ...seen }: Entry): Promise<boolean> {
  const hasMovedOn = watch();
  const draft = await loadDraft(id);
  if (hasMovedOn()) return true;
  if (draft) openDraftHere(id, { ...draft, ...seen });
  return draft !== null;
}

/** The newest draft, or else an example. */
async function openLatest(): Promise<void> {
  const hasMovedOn = watch();
  const [newest] = isEmbedded ? [] : await listDrafts();
  const draft = newest && (await loadDraft(newest.id));
  if (hasMovedOn()) return;
  if (draft) return openDraftHere(newest.id, draft);

  const example = examples.find(({ name }) => name === lessons[0]?.example);
  openHere(example ? sketchOf(example) : { text: "" });
  fragment.value = null;
}

async function openLink(hash: string): Promise<void> {
  const hasMovedOn = watch();
  const isFirst = !current.peek();
  let linked: Sketch;
  try {
    linked = await engine.call("decodeLink", hash);
  } catch (error) {
    const message = `The link did not open: ${messageOf(error)}.`;
    return error instanceof LoadError ? offer(message, "Try again", () => openLink(hash)) : refuse(message);
  }

  if (!hasMovedOn()) {
    if (hash === location.hash) openHere(linked);
    else open(linked);
  } else if (isFirst) {
    // The user began to type while the engine was on its way.
    offer("The link that you came by is ready.", "Open it", () => open(linked));
  }
}

function offer(text: string, label: string, action: () => void): void {
  const run = (): void => {
    notice.value = null;
    action();
  };
  notice.value = { text, action: { label, run } };
}

async function refuse(message: string): Promise<void> {
  if (!current.peek()) await openLatest();
  complain(message);
}
