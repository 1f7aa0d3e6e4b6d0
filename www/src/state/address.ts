// From the state to the address bar and the history. `navigation.ts` is the way back.

import { batch, signal } from "@preact/signals";
import { draftId } from "../drafts/autosave";
import { type Change, open, type Sketch, type State, state, toSketch } from "./store";
import { linkTo } from "./subject";
import { isEmbedded } from "./ui";
import { painted, settled } from "./view";

/** Browsers refuse addresses of about twice this length. */
const MAX_ADDRESS = 1 << 20;
/** Browsers also limit how often the history may be written. */
const BURST = { writes: 50, milliseconds: 10_000, pause: 300 };
/** The link to a longer text is made after its view. */
const LONG_TEXT = 20_000;

/** What an entry of the history knows of a draft. It is written at once, whereas a link takes time. */
export type Entry = { id: string } & Omit<Sketch, "text">;

/** The fragment that leads to the state, once it is known. */
export const fragment = signal<string | null>(null);

/** A state that needs no new address. */
let addressed: State | null = null;
let recentWrites: number[] = [];
let timer = 0;

/** Opens what the address bar already leads to. */
export function openHere(sketch: Sketch): void {
  batch(() => {
    open(sketch);
    keepAddress();
    fragment.value = location.hash || null;
  });
}

/** Opens what has a short address, such as an example. */
export function openAt(short: string, sketch: Sketch): void {
  if (short === location.hash || isEmbedded) history.replaceState(null, "", short);
  else history.pushState(null, "", short);
  openHere(sketch);
}

/** Opens a draft without adding to the history. Its link is made anew, since its text may have moved on. */
export function openDraftHere(id: string, sketch: Sketch): void {
  batch(() => {
    open(sketch, id);
    keepAddress();
  });
  renewAddress();
}

/** Drops a link that is still being made, which would replace the address that the user went to. */
export function keepAddress(): void {
  addressed = state.peek();
}

export function renewAddress(): void {
  addressed = null;
  updateAddress({ kind: "look" });
}

export function updateAddress({ kind }: Change): void {
  const now = state.peek();
  if (now === addressed) return;
  fragment.value = null;

  recentWrites = recentWrites.filter((time) => time > Date.now() - BURST.milliseconds);
  const isBursting = recentWrites.length >= BURST.writes;
  const isNewEntry = kind !== "edit" && kind !== "look" && !isEmbedded && !isBursting;
  if (isNewEntry) write("pushState", location.href);
  else if (draftId() !== (history.state?.id ?? null)) write("replaceState", location.href);

  clearTimeout(timer);
  timer = setTimeout(() => writeLink(now, kind === "edit"), isBursting ? BURST.pause : 0);
}

async function writeLink(now: State, isEdit: boolean): Promise<void> {
  const isOutdated = (): boolean => now !== state.peek() || now === addressed;
  // Neither making the link nor writing it should hold up the paint of an edit.
  if (isEdit || now.text.length > LONG_TEXT) await settled();
  if (isOutdated()) return;

  const hash = await linkTo(now).catch(() => "");
  if (isEdit) await painted();
  if (isOutdated()) return;

  write("replaceState", location.pathname + location.search + (hash.length < MAX_ADDRESS ? hash : ""));
  fragment.value = hash || null;
}

function write(how: "pushState" | "replaceState", address: string): void {
  const id = draftId();
  const { options, sight } = toSketch(state.peek());
  history[how](id ? ({ id, options, sight } satisfies Entry) : null, "", address);
  recentWrites.push(Date.now());
}
