// Homework: a fixed `@src`, under which the student writes `@tgt`.

import { computed, effect } from "@preact/signals";
import data from "../../../examples/exercises.json";
import { engine, messageOf } from "../engine/engine";
import type { Exercise } from "../generated/Exercise";
import type { Mark } from "../generated/Mark";
import { ofThisText, type Sketch, selection, text } from "../state/store";
import { isBusy } from "../state/view";

export const exercises = data.map(({ name, title, source, ...rest }) => ({
  name,
  title,
  exercise: { ...rest, source: `${source.join("\n")}\n` } satisfies Exercise,
}));

/** The one that the text answers. A saved file may hold anything. */
export const exercise = computed(() => {
  const given = selection.value.exercise;
  const isWhole = typeof given?.source === "string" && typeof given.task === "string";
  return isWhole && Array.isArray(given.forbidden) ? given : null;
});

/** The definition of one function in tidy LLVM IR. */
export function definitionOf(name: "src" | "tgt"): RegExp {
  return new RegExp(`^[ \\t]*define [^\\n]*@${name}\\(.*?^[ \\t]*\\}[ \\t]*\\n?`, "ms");
}

/** The answer starts as a copy of `@src`. */
export function sketchOf(exercise: Exercise): Sketch {
  const copy = definitionOf("src").exec(exercise.source)?.[0].replace("@src(", "@tgt(") ?? "";
  return { text: `${exercise.source}\n${copy}`, sight: { exercise } };
}

/** Of the text as it is. A string says why there is none. */
export const mark = ofThisText<Mark | string | null>(null, "any edit");

export function markInTheBackground(): void {
  effect(() => {
    const [task, answer] = [exercise.value, text.value];
    if (!task || mark.value || isBusy.value) return;
    const keep = (outcome: Mark | string): void => {
      if (answer === text.peek() && task === exercise.peek()) mark.value = outcome;
    };
    const ask = (): Promise<void> =>
      engine.ask(answer, "mark", task).then(keep, (error) => keep(messageOf(error)));
    // After the graph has been asked for.
    const timer = setTimeout(ask, 60);
    return () => clearTimeout(timer);
  });
}
