// What is chosen or hovered, as each pane needs it. All panes meet in the picture's blocks and ops.

import { computed, signal } from "@preact/signals";
import type { Picture } from "../generated/Picture";
import type { PictureOp } from "../generated/PictureOp";
import { choose, look, selection, viewpoint } from "./store";
import { inspection, isStale, survey } from "./view";

export type Range = readonly [from: number, to: number];
export type Spot = { block: number; op: number };

const picture = computed(() => (isStale.value ? null : (inspection.value?.picture ?? null)));

export const chosenBlock = computed(
  () => picture.value?.blocks.findIndex(({ name }) => name === selection.value.block) ?? -1,
);
export const currentStep = computed(() => inspection.value?.steps[(viewpoint.value.step ?? 0) - 1] ?? null);

/** The part of the pasted text that the chosen op, block, step or finding stands for. */
export const chosenRange = computed((): Range | null => {
  const block = picture.value?.blocks[chosenBlock.value];
  const op = block?.ops[selection.value.op ?? -1];
  const place =
    currentStep.value ?? (picture.value && inspection.value?.findings[viewpoint.value.finding ?? -1]);
  if (op) return [op[0], op[1]];
  return place ? [place.from, place.to] : (block?.source ?? null);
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
  const spot = spotAt(offset, inSource);
  const label = picture.peek()?.blocks.find(({ source }) => holds(source));
  const around = survey.peek()?.functions.filter(({ source }) => source && holds(source)) ?? [];
  if (spot) select(spot);
  else if (label) look({ block: label.name, op: null });
  else if (around[0] && !around.some(({ name }) => name === inspection.peek()?.function)) {
    choose({ function: around[0].name }, {}, "look");
  }
}

/** The value called `name` in the op at `spot`. */
export function valueAt(spot: Spot | null, name: string): number | null {
  const shown = picture.peek();
  const op = spot && shown?.blocks[spot.block]?.ops[spot.op];
  const keys = op ? [...op[2], ...op[3]] : (shown?.blocks.flatMap((block) => block.arguments) ?? []);
  return keys.find((key) => shown && nameOf(shown, key) === name) ?? null;
}

export function goToStep(step: number): void {
  const count = inspection.peek()?.steps.length ?? 0;
  if (count > 0) look({ step: Math.max(0, Math.min(count, step)), steps: true, finding: null, op: null });
}

/** From the output, forwards starts at the first step, and backwards at the last. */
export function stepBy(delta: 1 | -1): void {
  const now = viewpoint.peek().step;
  goToStep(now === null ? (delta > 0 ? 1 : Number.POSITIVE_INFINITY) : now + delta);
}
