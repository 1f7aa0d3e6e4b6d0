// Pan and zoom of one drawing. Moving only sets a transform; `onMove` is told once a frame.

import { select } from "d3-selection";
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import type { Rect } from "../generated/Rect";

const PADDING = 16;
/** Below this, code cannot be read. */
const LEGIBLE = 0.62;

export class Camera {
  /** Until the user moves it, the camera may choose for itself. */
  isMoved = false;
  private now: ZoomTransform = zoomIdentity;
  private readonly behaviour = zoom<SVGSVGElement, unknown>().scaleExtent([0.002, 4]);

  constructor(
    private readonly svg: SVGSVGElement,
    scene: SVGGElement,
    onMove: () => void,
  ) {
    let frame = 0;
    this.behaviour.on("zoom", ({ transform, sourceEvent }: D3ZoomEvent<SVGSVGElement, unknown>) => {
      this.now = transform;
      this.isMoved ||= Boolean(sourceEvent);
      scene.setAttribute("transform", transform.toString());
      cancelAnimationFrame(frame);
      if (sourceEvent) frame = requestAnimationFrame(onMove);
      else onMove();
    });
    this.behaviour.extent(() => [[0, 0], this.size]).clickDistance(4);
    select(svg).call(this.behaviour).on("dblclick.zoom", null);
  }

  get scale(): number {
    return this.now.k;
  }

  private get size(): [number, number] {
    const { width, height } = this.svg.getBoundingClientRect();
    return [width, height];
  }

  /** The part of the drawing on screen. */
  get visible(): Rect {
    const [[width, height], { x, y, k }] = [this.size, this.now];
    return { x: -x / k, y: -y / k, width: width / k, height: height / k };
  }

  private move(x: number, y: number, k: number): void {
    select(this.svg).call(this.behaviour.transform, zoomIdentity.translate(x, y).scale(k));
  }

  private scaleFor({ width, height }: Rect): number {
    const [across, down] = this.size;
    return Math.max(0.002, Math.min((across - PADDING) / width, (down - PADDING) / height));
  }

  private centre(on: Rect, k: number): void {
    const [across, down] = this.size;
    this.move(across / 2 - (on.x + on.width / 2) * k, down / 2 - (on.y + on.height / 2) * k, k);
  }

  fit(whole: Rect, largest: number): void {
    this.centre(whole, Math.min(largest, this.scaleFor(whole)));
  }

  /** Everything if that is legible. Otherwise `focus`, or the start of it, as small as is legible. */
  frame(whole: Rect, focus: Rect, start: Rect, largest: number): void {
    this.isMoved = false;
    if (this.scaleFor(whole) >= LEGIBLE) {
      this.fit(whole, largest);
      return;
    }
    const [across, down] = this.size;
    const k = Math.max(LEGIBLE, Math.min(0.85 * largest, this.scaleFor(focus), across / whole.width));
    const middle = [whole, focus, start].find(({ width }) => width * k <= across) ?? start;
    const height = down / k;
    const top = focus.height <= height ? focus.y + (focus.height - height) / 2 : start.y - PADDING;
    this.centre({ ...middle, y: Math.max(0, Math.min(top, whole.height - height)), height }, k);
  }

  /** Pans as little as it takes to have `target`, or its top left, on screen. */
  reveal(target: Rect): void {
    const [seen, { x, y, k }] = [this.visible, this.now];
    const shift = (from: number, size: number, seenFrom: number, seenSize: number): number =>
      Math.min(from - PADDING - seenFrom, Math.max(0, from + size + PADDING - seenFrom - seenSize));
    const [dx, dy] = [
      shift(target.x, target.width, seen.x, seen.width),
      shift(target.y, target.height, seen.y, seen.height),
    ];
    if (k < LEGIBLE / 2) this.centre(target, LEGIBLE);
    else if (dx || dy) this.move(x - dx * k, y - dy * k, k);
  }

  /** Shows `now` where `before` was. */
  follow(before: Rect, now: Rect): void {
    const { x, y, k } = this.now;
    this.move(x + (before.x - now.x) * k, y + (before.y - now.y) * k, k);
  }

  zoomBy(factor: number): void {
    this.isMoved = true;
    select(this.svg).call(this.behaviour.scaleBy, factor);
  }
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}

export function around(rects: Rect[]): Rect | undefined {
  const [first, ...rest] = rects;
  const join = (a: Rect, b: Rect): Rect => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    return {
      x,
      y,
      width: Math.max(a.x + a.width, b.x + b.width) - x,
      height: Math.max(a.y + a.height, b.y + b.height) - y,
    };
  };
  return first && rest.reduce(join, first);
}
