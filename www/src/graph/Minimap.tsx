// The whole graph in small, with the part that is on screen. The keyboard has its own ways to move.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Picture } from "../generated/Picture";
import type { Rect } from "../generated/Rect";

type Props = { picture: Picture; seen: Rect; onPoint: (x: number, y: number) => void };

/** In pixels. A long or flat graph is stretched, so that it stays visible. */
const SIZE = { width: 72, height: 120, least: 28 };
/** The layout leaves about this much paper around the blocks. */
const MARGIN = 20;

export function Minimap({ picture, seen, onPoint }: Props): JSX.Element | null {
  const { width, height, blocks } = picture;
  const isAllSeen =
    Math.max(seen.x, seen.y, width - seen.x - seen.width, height - seen.y - seen.height) <= MARGIN;
  const [plain, lit] = useMemo(() => {
    const outline = ({ x, y, width, height }: Rect): string => `M${x} ${y}h${width}v${height}h${-width}z`;
    const drawn = blocks.filter(({ is_folded }) => !is_folded);
    return [drawn, drawn.filter(({ is_lit }) => is_lit)].map((some) =>
      some.map(({ rect }) => outline(rect)).join(""),
    );
  }, [blocks]);
  if (isAllSeen || seen.width === 0) return null;

  const scale = Math.min(SIZE.width / width, SIZE.height / height);
  const point = (event: PointerEvent): void => {
    const self = event.currentTarget as SVGSVGElement;
    if (event.type === "pointerdown") self.setPointerCapture(event.pointerId);
    if (!self.hasPointerCapture(event.pointerId)) return;
    const box = self.getBoundingClientRect();
    onPoint(
      ((event.clientX - box.left) / box.width) * width,
      ((event.clientY - box.top) / box.height) * height,
    );
  };
  return (
    <svg
      class={`minimap ${picture.is_fault ? "of-fault" : ""}`}
      aria-hidden="true"
      width={Math.max(SIZE.least, width * scale)}
      height={Math.max(SIZE.least, height * scale)}
      viewBox={`0 0 ${width} ${height}`}
      preserveAspectRatio="none"
      onPointerDown={point}
      onPointerMove={point}
    >
      <path d={plain} />
      <path class="on-path" d={lit} />
      <rect {...seen} />
    </svg>
  );
}
