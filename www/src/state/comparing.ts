// Has the engine compare what the view waits for, a slice at a time, once the graph is painted.

import { effect } from "@preact/signals";
import { engine, messageOf } from "../engine/engine";
import { ofThisText } from "./store";
import { subjectText as text } from "./subject";
import { answer, isBusy, retry } from "./view";

const SLICE_MS = 100;

/** Why the comparisons of this text have stopped. */
export const comparingFailure = ofThisText<string | null>(null, "any edit");

export function compareInTheBackground(): void {
  effect(() => {
    const shown = answer.value;
    if (!shown?.view.comparing || shown.text !== text.value) return;
    if (isBusy.value || comparingFailure.value) return;

    const compare = async (): Promise<void> => {
      try {
        await engine.ask(shown.text, "compare", shown.question, SLICE_MS);
        if (shown.text === text.peek()) retry();
      } catch (error) {
        if (shown.text === text.peek()) comparingFailure.value = messageOf(error);
      }
    };
    // The worker does not hold up the paint, but it does share the cores.
    const timer = setTimeout(compare, 20);
    return () => clearTimeout(timer);
  });
}
