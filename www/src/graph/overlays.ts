// The classes that the selection, the search and the overlays give to blocks.

import { computed, effect, signal } from "@preact/signals";
import { engine } from "../engine/engine";
import type { Picture } from "../generated/Picture";
import { question, selection, text } from "../state/store";
import { inspection } from "../state/view";

export const query = signal("");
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

export function matches(picture: Picture): number[] {
  const wanted = query.value.toLowerCase();
  return wanted
    ? picture.blocks.flatMap(({ text }, index) => (text.toLowerCase().includes(wanted) ? [index] : []))
    : [];
}

/** `isMain` is false for the picture beside the one on show. */
export function classifier(picture: Picture, chosen: number, isMain: boolean): (block: number) => string {
  const [found, tint] = [new Set(matches(picture)), tinter(picture, chosen, isMain)];
  return (block) => `${block === chosen ? "chosen" : ""} ${found.has(block) ? "found" : ""} ${tint(block)}`;
}

function tinter({ blocks }: Picture, chosen: number, isMain: boolean): (block: number) => string {
  switch (selection.value.overlay) {
    case "loops":
      return (block) => {
        const { loop_depth = 0, loop_header } = blocks[block] ?? {};
        return loop_depth ? `tint-${Math.min(loop_depth, 3)} ${loop_header === block ? "header" : ""}` : "";
      };
    case "dominators": {
      const [above, below] = [new Set<number>(), new Set([chosen])];
      for (let at = blocks[chosen]?.dominator; at != null; at = blocks[at]?.dominator) above.add(at);
      // A block's dominator lies above it.
      const downwards = [...blocks.entries()].sort(([, a], [, b]) => a.rect.y - b.rect.y);
      for (const [index, { dominator }] of downwards)
        if (dominator !== null && below.has(dominator)) below.add(index);
      return (block) => (above.has(block) ? "tint-2" : below.has(block) && block !== chosen ? "tint-1" : "");
    }
    case "life":
      return (block) => (isMain && alive.value.has(block) ? "tint-1" : "");
    default:
      return () => "";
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
