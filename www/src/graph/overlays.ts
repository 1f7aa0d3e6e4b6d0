// The classes that the selection, the search and the overlays give to blocks.

import { computed, effect, signal } from "@preact/signals";
import { engine } from "../engine/engine";
import type { Picture } from "../generated/Picture";
import { selection } from "../state/store";
import { subjectQuestion as question, subjectText as text } from "../state/subject";
import { inspection } from "../state/view";
import { matches } from "./Find";

const alive = signal(new Set<number>());
const lifeOf = computed(() => (selection.value.overlay === "life" ? selection.value.value : null));

effect(() => {
  alive.value = new Set();
  if (lifeOf.value === null || !inspection.value) return;
  let isCurrent = true;
  const show = (blocks: Uint32Array): void => {
    if (isCurrent) alive.value = new Set(blocks);
  };
  // A text that does not parse has no life to show, and the view says why.
  engine.ask(text.peek(), "life", question.peek(), selection.peek()).then(show, () => {});
  return () => {
    isCurrent = false;
  };
});

/** `isMain` is false for the picture beside the one on show. */
export function classifier(picture: Picture, chosen: number, isMain: boolean): (block: number) => string {
  const [found, tint] = [new Set(matches(picture)), tinter(picture, chosen, isMain)];
  const isHeader = (block: number): boolean =>
    selection.value.overlay === "loops" && picture.blocks[block]?.loop_header === block;
  return (block) =>
    [
      block === chosen && "chosen",
      found.has(block) && "found",
      isHeader(block) && "header",
      tint(block) && `tint-${tint(block)}`,
    ]
      .filter(Boolean)
      .join(" ");
}

/** The overlay's tint of each block: 1 to 3, or 0 for none. */
export function tinter({ blocks }: Picture, chosen: number, isMain: boolean): (block: number) => number {
  switch (selection.value.overlay) {
    case "loops":
      return (block) => Math.min(blocks[block]?.loop_depth ?? 0, 3);
    case "dominators": {
      const above = new Set<number>();
      for (let at = blocks[chosen]?.dominator; at != null; at = blocks[at]?.dominator) above.add(at);

      const children = new Map<number | null, number[]>();
      for (const [index, { dominator }] of blocks.entries()) {
        if (!children.get(dominator)?.push(index)) children.set(dominator, [index]);
      }
      const below = new Set(children.get(chosen));
      for (const block of below) for (const child of children.get(block) ?? []) below.add(child);
      return (block) => (above.has(block) ? 2 : Number(below.has(block)));
    }
    case "life":
      return (block) => Number(isMain && alive.value.has(block));
    default:
      return () => 0;
  }
}

/** Each tint with its meaning, or else what to do to get any. */
export const legend = computed((): [tint: string, meaning: string][] => {
  const { overlay, block, value } = selection.value;
  if (overlay === "loops")
    return [
      ["tint-1", "in a loop"],
      ["tint-2", "in two"],
      ["tint-3", "deeper; headers have a dashed frame"],
    ];
  if (overlay === "dominators") {
    return block
      ? [
          ["tint-2", `dominates \`${block}\``],
          ["tint-1", "is dominated by it"],
        ]
      : [["", "Choose a block to see its dominators"]];
  }
  if (overlay === "life")
    return value ? [["tint-1", `\`${value}\` is alive`]] : [["", "Click a value to see where it is alive"]];
  return [];
});
