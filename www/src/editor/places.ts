// What the editor shows of the view. With Clang, the view is of another text, and its places have to be led back.

import type { Diagnostic as Marker } from "@codemirror/lint";
import { computed } from "@preact/signals";
import { outcome, usesClang } from "../clang/compile";
import { chosenLine, clangMarkers, selectLineAt } from "../clang/editing";
import type { Dialect } from "../generated/Dialect";
import { chosenRange, chosenSourceLine, inSource, mentions, selectAt } from "../state/selection";
import { text } from "../state/store";
import { answer, dialect, stage } from "../state/view";
import type { Highlight } from "./setup";

export const editorDialect = computed((): Dialect | null => {
  if (!usesClang.value) return dialect.value;
  return outcome.value?.language === "ir" ? "llvm" : "cpp";
});

/** Null while they would be about an older text. */
export const markers = computed((): Marker[] | null => {
  if (usesClang.value) return clangMarkers.value;
  if (answer.value?.text !== text.value) return null;

  const { survey, problem } = answer.value.view;
  const placed = problem && problem.code !== "usage" && text.value.trim() ? [problem] : [];
  return (survey.stages[stage.value]?.findings ?? placed).map(({ from, to, severity, message, code }) => ({
    from,
    to,
    severity: severity === "note" ? "info" : severity,
    message,
    source: code,
  }));
});

/** What the chosen op, block, step or finding stands for. */
export const chosenPlace = computed(() => (usesClang.value ? chosenLine.value : chosenRange.value));

export const highlights = computed((): Highlight[] => {
  const chosen: Highlight[] = chosenPlace.value ? [{ range: chosenPlace.value, kind: "chosen" }] : [];
  if (usesClang.value) return chosen;

  const { definitions = [], uses = [] } = mentions.value ?? {};
  return [
    ...definitions.map(({ op }): Highlight => ({ range: inSource(op), kind: "definition" })),
    ...uses.map(({ op }): Highlight => ({ range: inSource(op), kind: "use" })),
    ...chosen,
    ...(chosenSourceLine.value ? [{ range: chosenSourceLine.value, kind: "chosen" } as const] : []),
  ];
});

export function followCursor(offset: number): void {
  if (usesClang.peek()) selectLineAt(offset);
  else selectAt(offset);
}
