// What the engine is asked about: the editor's text, or what Clang has made of it.

import { computed } from "@preact/signals";
import { output, usesClang } from "../clang/compile";
import { engine } from "../engine/engine";
import type { Question } from "../generated/Question";
import { options, question, type State, text, toSketch, viewpoint } from "./store";

/** Empty until Clang has made something. */
export const subjectText = computed(() => (usesClang.value ? (output.value?.text ?? "") : text.value));

const logged = computed(() => output.value?.only ?? null);
/** A dialect that the user has named is that of the editor's text. */
const outputOptions = computed(() => ({
  ...options.value,
  dialect: null,
  function: logged.value ?? options.value.function,
}));

export const subjectQuestion = computed((): Question => {
  if (!usesClang.value) return question.value;
  return { options: outputOptions.value, viewpoint: viewpoint.value, source: output.value?.job.text };
});

/** The fragment of a link. It holds the editor's text, which must not displace Clang's output in the engine. */
export function linkTo(state: State): Promise<string> {
  const { text, selection, ...question } = state;
  if (selection.clang) return engine.call("encodeLink", toSketch(state));
  return engine.ask(text, "link", question, selection);
}
