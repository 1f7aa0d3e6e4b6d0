// Keeps the address bar, the history and the draft in step with the state.

import { batch, effect, signal } from "@preact/signals";
import { engine, messageOf } from "../engine/engine";
import { examples, sketchOf } from "../examples";
import type { State } from "../generated/State";
import { lesson, lessons, startLesson } from "../lessons";
import { type Claim, claimed, drafts, saveDraft } from "./drafts";
import { type Change, current, open, type Sketch, state } from "./store";
import { complain, isEmbedded } from "./ui";
import { settled } from "./view";

/** Browsers refuse addresses of about twice this length. */
const MAX_ADDRESS = 1 << 20;
/** Browsers also limit how often the history may be written. */
const [BURST, BURST_MS, PAUSE_MS] = [50, 10_000, 300];

/** The draft that the text is saved in; none while it is not the user's own. */
let claim: Claim | null = null;
let isOwn = false;
/** A state that the address already leads to. */
let addressed: State | null = null;
let wantsEntry = false;
let writes: number[] = [];

/** The fragment that leads to the state, once it is known. */
export const fragment = signal<string | null>(null);

export function followAddress(): void {
  const draft = claimed(history.state);
  if (draft) {
    open(draft.state);
    [claim, isOwn] = [history.state, true];
  } else {
    void openAddress();
  }
  addEventListener("popstate", () => {
    // The draft has moved on since this entry was made.
    history.replaceState(null, "");
    // An address that is still being worked out must not replace the one that the user went to.
    addressed = state.peek();
    void openAddress();
  });
  let isRestoring = draft !== null;
  effect(() => {
    if (!current.value) return;
    if (!isRestoring) record(current.value.change);
    isRestoring = false;
    const now = current.value.state;
    if (now === addressed) return;
    fragment.value = null;
    writes = writes.filter((time) => time > Date.now() - BURST_MS);
    const timer = setTimeout(() => writeAddress(now), writes.length < BURST ? 0 : PAUSE_MS);
    return () => clearTimeout(timer);
  });
  addEventListener("pagehide", save);
}

/** Opens a state whose address is `short`, or is in the address bar already. */
export function openAt(sketch: Sketch, short?: string): void {
  if (short && short !== location.hash && !isEmbedded) history.pushState(null, "", short);
  batch(() => {
    open(sketch);
    addressed = state.peek();
    fragment.value = location.hash || null;
  });
}

async function openAddress(): Promise<void> {
  const [hash, names] = [location.hash, new URLSearchParams(location.hash.slice(1))];
  const example = examples.find(({ name }) => name === names.get("example"));
  const guide = lessons.find(({ bug }) => bug === names.get("lesson"));
  lesson.value = null;
  if (example) return openAt(sketchOf(example));
  if (guide) return startLesson(guide);
  if (names.has("example") || names.has("lesson")) {
    complain(`There is no example or lesson called \`${names.get("example") ?? names.get("lesson")}\`.`);
  } else if (hash.length > 1) {
    try {
      const linked = await engine.call("decode", hash);
      return hash === location.hash ? openAt(linked) : undefined;
    } catch (error) {
      complain(`The link did not open: ${messageOf(error)}.`);
    }
  }
  if (current.peek() && hash.length > 1) return;
  const [draft, first] = [
    isEmbedded ? undefined : drafts.peek()[0],
    examples.find(({ bugs }) => bugs.length > 0),
  ];
  openAt(draft?.state ?? (first ? sketchOf(first) : { text: "" }));
  fragment.value = null;
}

let saving = 0;

function record(change: Change): void {
  if (change === "open" || change === "paste") claim = null;
  if (change !== "choice" && change !== "look") isOwn = change !== "open";
  wantsEntry = state.peek() !== addressed && (wantsEntry || (change !== "edit" && change !== "look"));
  clearTimeout(saving);
  // Writing megabytes on every key would hold up the typing.
  if (state.peek().text.length < 100_000) save();
  else saving = setTimeout(save, 500);
}

function save(): void {
  if (!isOwn || isEmbedded || state.peek().text.trim() === "") return;
  const old = claim;
  claim = saveDraft(claim, state.peek());
  if (!claim) {
    isOwn = false;
    complain("The browser has no room for this draft. Use Share to keep it as a file.");
  }
  if (claim?.id !== old?.id || claim?.writer !== old?.writer) setEntry(location.href);
}

function setEntry(address: string): void {
  if (wantsEntry && !isEmbedded) history.pushState(claim, "", address);
  else history.replaceState(claim, "", address);
  wantsEntry = false;
}

async function writeAddress(now: State): Promise<void> {
  // The view goes first, except where the link takes no time and should be there when the view is.
  if (now.text.length > 20_000) await settled();
  const hash = now === state.peek() ? await engine.call("encode", now).catch(() => "") : "";
  if (now !== state.peek() || now === addressed) return;
  writes.push(Date.now());
  setEntry(location.pathname + location.search + (hash.length < MAX_ADDRESS ? hash : ""));
  fragment.value = hash || null;
}
