// The blocks and edges of a picture. The markup is the engine's, in which the user's text is escaped.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Picture } from "../generated/Picture";
import type { Rect } from "../generated/Rect";
import { overlaps } from "./camera";

/** A picture with no more blocks than this is always drawn in full. */
const SMALL = 40;
/** Code smaller than this is not worth drawing. */
const MIN_SCALE = 0.25;

type Props = { picture: Picture; seen: Rect; scale: number; classOf: (block: number) => string };

export function Drawing({ picture, seen, scale, classOf }: Props): JSX.Element {
  const isSmall = picture.blocks.length <= SMALL;
  const near = {
    x: seen.x - seen.width / 4,
    y: seen.y - seen.height / 4,
    width: seen.width * 1.5,
    height: seen.height * 1.5,
  };
  const edges = picture.edges.filter(({ rect }) => isSmall || overlaps(rect, near));
  // Lit edges come last, to lie on top where edges share a stretch.
  const markup = edges.sort((a, b) => Number(a.is_lit) - Number(b.is_lit)).map(({ svg }) => svg);
  return (
    <>
      <Markup svg={markup.join("")} />
      {picture.blocks.map(({ name, rect, svg, is_lit, class: own }, index) => {
        const shared = {
          class: `${own} ${classOf(index)}`,
          "data-block": name,
          "data-index": index,
          "data-lit": is_lit ? "" : undefined,
        };
        return isSmall || (scale >= MIN_SCALE && overlaps(rect, near)) ? (
          <Markup key={name} svg={svg} transform={`translate(${rect.x} ${rect.y})`} {...shared} />
        ) : (
          <rect key={name} {...rect} {...shared} />
        );
      })}
    </>
  );
}

function Markup({ svg, ...attributes }: { svg: string; transform?: string }): JSX.Element {
  const group = useRef<SVGGElement>(null);
  useLayoutEffect(() => {
    if (group.current) group.current.innerHTML = svg;
  }, [svg]);
  return <g ref={group} {...attributes} />;
}
