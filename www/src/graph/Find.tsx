// The search for blocks.

import type { JSX } from "preact";
import type { Picture } from "../generated/Picture";
import { chosenBlock } from "../state/selection";
import { look, ofThisText } from "../state/store";
import { zoom } from "./Canvas";

const query = ofThisText("", "another text");

/** A block's name, without the signs that its label or a mention of it has. */
function bareName(words: string): string {
  return words.toLowerCase().replace(/^(label\s+)?[%^]?"?|"?:?$/g, "");
}

/** The block of just that name, and then those that hold the words. */
export function matches({ blocks }: Picture): number[] {
  const wanted = query.value.trim().toLowerCase();
  if (!wanted) return [];
  const name = bareName(wanted);
  const named = blocks.flatMap((block, index) => (bareName(block.name) === name ? [index] : []));
  const holding = blocks.flatMap(({ text }, index) => (text.toLowerCase().includes(wanted) ? [index] : []));
  return [...new Set([...named, ...holding])];
}

/** The query that Enter was last pressed for. */
let followed = "";

export function Find({ picture }: { picture: Picture }): JSX.Element {
  const found = matches(picture);
  const next = (way: 1 | -1): void => {
    const now = followed === query.value ? found.indexOf(chosenBlock.value) : -1;
    const block = picture.blocks[found.at(now < 0 ? Math.min(way, 0) : (now + way) % found.length) ?? -1];
    followed = query.value;
    if (!block) return;
    look({ block: block.name, op: null });
    zoom("chosen");
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter") next(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape" && event.key !== "ArrowDown") return;
    event.preventDefault();
    if (event.key === "Escape") query.value = "";
    [...document.querySelectorAll<SVGElement>(".graph-pane .graph")].at(-1)?.focus();
  };

  return (
    <span class="find">
      {query.value && <output>{found.length === 1 ? "1 block" : `${found.length} blocks`}</output>}
      <input
        id="graph-search"
        type="search"
        placeholder="Find  /"
        aria-label="Find in graph"
        value={query.value}
        onInput={({ currentTarget }) => {
          query.value = currentTarget.value;
        }}
        onKeyDown={onKeyDown}
      />
    </span>
  );
}
