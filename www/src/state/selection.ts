// What is chosen or hovered, as each pane needs it. All panes meet in the picture's blocks and ops.

import { computed, effect, signal } from "@preact/signals";
import type { Picture } from "../generated/Picture";
import type { PictureOp } from "../generated/PictureOp";
import { choose, goTo, look, selection, viewpoint } from "./store";
import { inspection, isLog, isStale, stage, step, survey } from "./view";

export type Range = readonly [from: number, to: number];
export type Spot = { block: number; op: number };

const picture = computed(() => (isStale.value ? null : (inspection.value?.picture ?? null)));

export const chosenBlock = computed(
  () => picture.value?.blocks.findIndex(({ name }) => name === selection.value.block) ?? -1,
);
export const currentStep = computed(() => inspection.value?.steps[(step.value ?? 0) - 1] ?? null);

/** The part of the pasted text that the chosen op, block, step or finding stands for. */
export const chosenRange = computed((): Range | null => {
  const block = picture.value?.blocks[chosenBlock.value];
  const op = block?.ops[selection.value.op ?? -1];
  const place =
    currentStep.value ?? (picture.value && inspection.value?.findings[viewpoint.value.finding ?? -1]);
  if (op) return [op[0], op[1]];
  return place ? [place.from, place.to] : (block?.source ?? null);
});

/** The line of source that the chosen op comes from, where the paste has it beside the IR. */
export const chosenSourceLine = computed(
  () => picture.value?.blocks[chosenBlock.value]?.ops[selection.value.op ?? -1]?.[4] ?? null,
);

export function unfold(names: string[]): void {
  const { unfolded } = viewpoint.peek();
  const more = names.filter((name) => !unfolded.includes(name));
  if (more.length > 0) look({ unfolded: [...unfolded, ...more] });
}

// However a block comes to be chosen, it is not left folded into its edge.
effect(() => {
  const block = picture.value?.blocks[chosenBlock.value];
  if (block?.is_folded) queueMicrotask(() => unfold([block.name]));
});

/** The key of the value under the pointer. */
export const hovered = signal<number | null>(null);

/** Where the hovered value is defined and used. */
export const mentions = computed(() => {
  const [key, shown] = [hovered.value, picture.value];
  if (key === null || !shown) return null;
  const where = (part: 2 | 3) =>
    shown.blocks.flatMap((block) =>
      block.ops.filter((op) => op[part].includes(key)).map((op) => ({ block, op })),
    );
  const definitions = where(2);
  const home = definitions[0]?.block ?? shown.blocks.find((block) => block.arguments.includes(key));
  return { name: nameOf(shown, key), home: home?.name, definitions, uses: where(3) };
});

export function nameOf(shown: Picture, key: number): string | undefined {
  return shown.values.find((value) => value[0] === key)?.[1];
}

/** The op with the smallest range around `offset`. */
export function spotAt(
  offset: number,
  rangeOf: (op: PictureOp, spot: Spot) => Range | null | undefined,
): Spot | null {
  let [best, size]: [Spot | null, number] = [null, Number.POSITIVE_INFINITY];
  for (const [block, { ops }] of picture.peek()?.blocks.entries() ?? []) {
    for (const [op, shown] of ops.entries()) {
      const range = rangeOf(shown, { block, op });
      if (range && range[0] <= offset && offset <= range[1] && range[1] - range[0] < size) {
        [best, size] = [{ block, op }, range[1] - range[0]];
      }
    }
  }
  return best;
}

export const inSource = (op: PictureOp): Range => [op[0], op[1]];

export function select(spot: Spot): void {
  look({ block: picture.peek()?.blocks[spot.block]?.name ?? null, op: spot.op });
}

/** Follows the editor's cursor, into another function if need be. */
export function selectAt(offset: number): void {
  const holds = ([from, to]: Range): boolean => from <= offset && offset <= to;
  const spot = spotAt(offset, inSource) ?? spotAt(offset, (op) => op[4]);
  const label = picture.peek()?.blocks.find(({ source }) => holds(source));
  // In C++ one function may lie within another, and the inner one starts later.
  const functions = survey.peek()?.functions.filter(({ source }) => source && holds(source)) ?? [];
  const around = functions.sort((a, b) => (b.source?.[0] ?? 0) - (a.source?.[0] ?? 0))[0];
  if (spot) select(spot);
  else if (around && around.name !== inspection.peek()?.function)
    choose({ function: around.name }, {}, "look");
  else if (label) look({ block: label.name, op: null });
}

/** The value called `name` in the op at `spot`. */
export function valueAt(spot: Spot | null, name: string): number | null {
  const shown = picture.peek();
  const op = spot && shown?.blocks[spot.block]?.ops[spot.op];
  const keys = op ? [...op[2], ...op[3]] : (shown?.blocks.flatMap((block) => block.arguments) ?? []);
  return keys.find((key) => shown && nameOf(shown, key) === name) ?? null;
}

/** Step 0 is the input. */
export function goToStep(step: number): void {
  const count = inspection.peek()?.steps.length ?? 0;
  if (count === 0) return;
  if (step > 0 || viewpoint.peek().analysis) goTo({ step: Math.max(1, Math.min(count, step)) });
  else goTo({ stage: 0 }, { both: false });
}

/** From the output, forwards starts again at the first step, and backwards at the last. */
export function stepBy(delta: 1 | -1): void {
  const { step, analysis } = viewpoint.peek();
  const asked = analysis ? null : viewpoint.peek().stage;
  const [count, ends] = [inspection.peek()?.steps.length ?? 0, inspection.peek()?.steps_after ?? []];
  // How many steps lie behind the stage that was chosen, unless it is the last.
  const taken = asked === 0 ? 0 : asked !== null && asked < ends.length ? ends[asked - 1] : undefined;

  if (step !== null && step + delta > count && count > 0)
    goTo({ stage: analysis ? stage.peek() : ends.length });
  else if (step !== null) goToStep(step + delta);
  else if (taken !== undefined) goToStep(delta > 0 ? taken + 1 : taken);
  else goToStep(delta > 0 ? 1 : count);
}

/** In a log, to the function's next stage that changed something. */
export function turnStage(way: 1 | -1): void {
  const stages = survey.peek()?.stages ?? [];
  const now = (viewpoint.peek().step === null ? viewpoint.peek().stage : null) ?? stage.peek();
  const counts = (index: number): boolean =>
    !isLog.peek() ||
    (stages[index]?.function === stages[now]?.function && stages[index]?.is_changed === true);
  for (let next = now + way; next in stages; next += way) {
    if (!counts(next)) continue;
    goToStage(next);
    return;
  }
}

/** The input has nothing before it, and so is shown alone. */
export function goToStage(stage: number): void {
  goTo({ stage }, stage === 0 && !isLog.peek() ? { both: false } : {});
}
