// The lesson that the teacher is writing. It is kept in local storage, and all tabs share it.

import { signal } from "@preact/signals";
import type { Lesson } from "../generated/Lesson";
import type { Stop } from "../generated/Stop";
import { local } from "../state/storage";
import { state } from "../state/store";
import { isLesson } from "./lessons";

const KEY = "edgecase.lesson";

export const authored = signal(load());
export const isStored = signal(true);

addEventListener("storage", ({ key }) => {
  if (key === KEY && isStored.peek()) authored.value = load();
});

function load(): Lesson {
  try {
    const { version, lesson } = JSON.parse(local.read(KEY) ?? "");
    if (version === 1 && isLesson(lesson)) return lesson;
  } catch {
    // There is none yet.
  }
  return { title: "", stops: [] };
}

export function revise(patch: Partial<Lesson>): void {
  authored.value = { ...authored.peek(), ...patch };
  isStored.value = local.write(KEY, JSON.stringify({ version: 1, lesson: authored.peek() }));
}

export function reviseStop(index: number, patch: Partial<Stop>): void {
  revise({ stops: authored.peek().stops.map((stop, at) => (at === index ? { ...stop, ...patch } : stop)) });
}

/** Takes `count` stops out at `index`, and puts `stops` in their place. */
export function spliceStops(index: number, count: number, ...stops: Stop[]): void {
  revise({ stops: authored.peek().stops.toSpliced(index, count, ...stops) });
}

export function addViewAsStop(): void {
  const { text, options, viewpoint, selection } = state.peek();
  const sight = { ...viewpoint, ...selection, tour: null, note: null };
  spliceStops(authored.peek().stops.length, 0, { say: "", conceals: false, state: { text, options, sight } });
}
