// While the engine holds Clang's output, its places are not the editor's. These lead from one to the other.

import type { Diagnostic as Marker } from "@codemirror/lint";
import { computed } from "@preact/signals";
import type { Diagnostic } from "../generated/Diagnostic";
import type { WrittenFinding } from "../generated/WrittenFinding";
import {
  chosenBlock,
  chosenRange,
  chosenSourceLine,
  inSource,
  type Range,
  select,
  spotAt,
} from "../state/selection";
import { choose, text } from "../state/store";
import { answer, inspection, stage, survey } from "../state/view";
import { isOutputStale, outcome } from "./compile";

/** Places in an older text would be wrong. */
const isCurrent = computed(() => answer.value?.question.source === text.value && !isOutputStale.value);

/** None for a finding in a header, or in IR that has no source. */
export function writtenAt({ from }: Diagnostic): WrittenFinding | undefined {
  return answer.value?.view.written?.findings.find((written) => written.from === from);
}

/** Clang's diagnostics and our findings. Null until there are any for this very text. */
export const clangMarkers = computed((): Marker[] | null => {
  if (outcome.value?.job.text !== text.value) return null;
  const findings = isCurrent.value ? (survey.value?.stages[stage.value]?.findings ?? []) : [];
  const ours = findings.flatMap((finding): Marker[] => {
    const range = writtenAt(finding)?.range;
    if (!range) return [];
    const { severity, message, code } = finding;
    const from = range[0] + Math.max(0, text.value.slice(...range).search(/\S/));
    return [{ from, to: range[1], severity: severity === "note" ? "info" : severity, message, source: code }];
  });
  return [...outcome.value.diagnostics.map((said) => ({ ...said, source: "clang" })), ...ours];
});

/** The line that the chosen op, block, step or finding was compiled from. */
export const chosenLine = computed((): Range | null => {
  if (!isCurrent.value) return null;
  const blocks = inspection.value?.picture.blocks ?? [];
  const spot = chosenRange.value && spotAt(chosenRange.value[0], inSource);
  const ofPlace = spot && blocks[spot.block]?.ops[spot.op]?.[4];
  return chosenSourceLine.value ?? ofPlace ?? blocks[chosenBlock.value]?.ops.find((op) => op[4])?.[4] ?? null;
});

/** Follows the editor's cursor, into another function if need be. */
export function selectLineAt(offset: number): void {
  if (!isCurrent.peek()) return;
  const spot = spotAt(offset, (op) => op[4]);
  // A lambda lies within its function, and starts later.
  const functions = answer.peek()?.view.written?.functions ?? [];
  const around = functions.filter(([, [from, to]]) => from <= offset && offset <= to);
  const [name] = around.sort((a, b) => b[1][0] - a[1][0])[0] ?? [];
  if (spot) select(spot);
  else if (name && name !== inspection.peek()?.function) choose({ function: name }, {}, "look");
}
