// Guided lessons: each stop sets the view on an example, and says what to look at.

import data from "../../examples/lessons.json";
import { examples } from "./examples";
import type { Bug } from "./generated/Bug";
import type { OnScreen } from "./generated/OnScreen";
import type { Options } from "./generated/Options";
import { openAt } from "./state/address";
import { goTo, ofThisText } from "./state/store";
import { inspection, settled } from "./state/view";

/** `step` is a part of the step's words, which outlasts its number. */
type Stop = { say: string; options?: Partial<Options>; sight?: Partial<OnScreen>; step?: string };
export type Lesson = {
  bug: Bug;
  title: string;
  example: string;
  report: { name: string; url: string };
  stops: Stop[];
};

export const lessons = data as Lesson[];
export const lesson = ofThisText<{ guide: Lesson; stop: number } | null>(null, "any edit");

export async function startLesson(guide: Lesson, stop = 0): Promise<void> {
  const [found, example] = [guide.stops[stop], examples.find(({ name }) => name === guide.example)];
  if (!found || !example) return;
  const here = { guide, stop };
  openAt(`#lesson=${guide.bug}`, { text: example.text, options: found.options, sight: found.sight });
  lesson.value = here;
  await settled();
  const step = inspection.peek()?.steps.find(({ message }) => found.step && message.includes(found.step));
  if (step && lesson.peek() === here) goTo({ step: step.number });
}

export function turnLesson(delta: 1 | -1): void {
  const now = lesson.peek();
  if (now) void startLesson(now.guide, now.stop + delta);
}
