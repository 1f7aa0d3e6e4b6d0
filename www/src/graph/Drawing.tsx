// The blocks and edges of a picture. The markup is the engine's, in which the user's text is escaped.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { excerpt } from "../engine/view";
import type { Picture } from "../generated/Picture";
import type { PictureBlock } from "../generated/PictureBlock";
import type { Rect } from "../generated/Rect";
import { FAR, overlaps } from "./camera";

/** A picture with no more blocks than this is drawn in full, also off screen. */
const SMALL = 40;
/** The sizes of a far block's name on screen, and the width of its letters for their size. */
const NAME = { largest: 14, smallest: 6, letter: 0.62 };

type Props = {
  picture: Picture;
  appendix: Uint8Array;
  seen: Rect;
  scale: number;
  classOf: (block: number) => string;
};

export function Drawing({ picture, appendix, seen, scale, classOf }: Props): JSX.Element {
  const near = {
    x: seen.x - seen.width / 4,
    y: seen.y - seen.height / 4,
    width: seen.width * 1.5,
    height: seen.height * 1.5,
  };
  const isNear = (rect: Rect): boolean => picture.blocks.length <= SMALL || overlaps(rect, near);
  const edges = picture.edges.filter(({ rect }) => isNear(rect));
  // Lit edges come last, to lie on top where edges share a stretch.
  const markup = edges
    .sort((a, b) => Number(a.is_lit) - Number(b.is_lit))
    .map(({ svg }) => excerpt(appendix, svg));

  const draw = ({ name, rect, svg, is_lit, is_folded, class: own }: PictureBlock, index: number) => {
    if (is_folded) return null;
    const shared = {
      class: `${own} ${classOf(index)}`,
      "data-block": name,
      "data-index": index,
      "data-lit": is_lit ? "" : undefined,
    };
    if (scale < FAR || !isNear(rect)) return <rect key={index} {...rect} {...shared} />;
    return (
      <Markup
        key={index}
        svg={excerpt(appendix, svg)}
        transform={`translate(${rect.x} ${rect.y})`}
        {...shared}
      />
    );
  };
  return (
    <>
      <Markup svg={markup.join("")} />
      {picture.blocks.map(draw)}
      <g class="names">
        {scale < FAR && picture.blocks.map((block) => isNear(block.rect) && farName(block, scale))}
      </g>
    </>
  );
}

/** As large as the block has room for. */
function farName({ name, rect, is_folded }: PictureBlock, scale: number): JSX.Element | null {
  const size = Math.min(
    NAME.largest / scale,
    rect.height * 0.9,
    rect.width / (NAME.letter * (name.length + 1)),
  );
  if (is_folded || size * scale < NAME.smallest) return null;
  return (
    <text key={name} x={rect.x + rect.width / 2} y={rect.y + rect.height / 2} font-size={size}>
      {name}
    </text>
  );
}

function Markup({ svg, ...attributes }: { svg: string; transform?: string }): JSX.Element {
  const group = useRef<SVGGElement>(null);
  useLayoutEffect(() => {
    if (group.current) group.current.innerHTML = svg;
  }, [svg]);
  return <g ref={group} {...attributes} />;
}
