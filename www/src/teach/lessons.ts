// Guided lessons: each stop sets the view on a text, and says what to look at. The lesson and its stop are
// part of the state, so a link, a reload and Back all keep them.

import { computed } from "@preact/signals";
import data from "../../../examples/lessons.json";
import { examples } from "../examples";
import type { Bug } from "../generated/Bug";
import type { Lesson } from "../generated/Lesson";
import type { OnScreen } from "../generated/OnScreen";
import type { Options } from "../generated/Options";
import type { Tour } from "../generated/Tour";
import { keepAddress, openAt } from "../state/address";
import { generation, goTo, open, type Sketch, selection } from "../state/store";
import { inspection, settled } from "../state/view";

type Stop = {
  say: string;
  conceals?: boolean;
  /** The blocks that it speaks of, if they are not those that are lit. */
  frame?: string[];
  /** A part of the step's words, which outlasts its number. */
  step?: string;
};
type Entry = {
  name: string;
  title: string;
  /** One sentence. */
  about: string;
  bug?: Bug;
  report?: { name: string; url: string };
  example: string;
  stops: (Stop & { example?: string; options?: Partial<Options>; sight?: Partial<OnScreen> })[];
};
export type Guide = Pick<Entry, "title" | "report"> & { stops: (Stop & { state: Sketch })[] };

export const lessons = (data as Entry[]).map((entry) => {
  const stops = entry.stops.map(({ example = entry.example, options, sight, ...stop }) => {
    const text = examples.find(({ name }) => name === example)?.text ?? "";
    return { ...stop, state: { text, options, sight } };
  });
  return { ...entry, stops };
});

const tour = computed(() => selection.value.tour);

/** A saved file may hold anything. */
export function isLesson(value: Lesson | null | undefined): value is Lesson {
  if (typeof value?.title !== "string" || !Array.isArray(value.stops)) return false;
  return value.stops.every((stop) => typeof stop?.say === "string" && typeof stop.state?.text === "string");
}

function guideOf({ name, own }: Tour): Guide | undefined {
  if (!isLesson(own)) return lessons.find((guide) => guide.name === name);
  return { title: own.title, stops: own.stops.map(({ say, conceals, state }) => ({ say, conceals, state })) };
}

export const lesson = computed(() => {
  const guide = tour.value && guideOf(tour.value);
  const stop = guide?.stops[tour.value?.stop ?? 0];
  return guide && stop && tour.value ? { ...tour.value, guide, number: tour.value.stop, stop } : null;
});

/** The state at one stop, with the whole lesson in it. */
export function sketchAt(place: Tour): Sketch | undefined {
  const state = guideOf(place)?.stops[place.stop]?.state;
  return state && { ...state, sight: { ...state.sight, tour: place } };
}

export function startLesson(name: string, stop = 0): Promise<void> {
  return visit({ name, own: null, stop });
}

export async function visit(place: Tour): Promise<void> {
  const sketch = sketchAt(place);
  if (!sketch) return;
  if (place.own) return open(sketch);
  openAt(`#lesson=${place.name}${place.stop > 0 ? `&stop=${place.stop + 1}` : ""}`, sketch);

  const [words, opened] = [lesson.peek()?.stop.step, generation.peek()];
  if (!words) return;
  await settled();
  const step = inspection.peek()?.steps.find(({ message }) => message.includes(words));
  if (!step || opened !== generation.peek()) return;
  goTo({ step: step.number });
  keepAddress();
}

export function turnLesson(delta: 1 | -1): void {
  const now = tour.peek();
  if (now) void visit({ ...now, stop: now.stop + delta });
}
