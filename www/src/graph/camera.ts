// Pan and zoom of one drawing. Moving only sets a transform; `onMove` is told once a frame.

import { select } from "d3-selection";
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import type { Rect } from "../generated/Rect";

const PADDING = 16;
/** Code has 12 px at this scale, and opens no smaller. */
const LEGIBLE = 1;
/** Further out, code cannot be read, and a block shows only its name. */
export const FAR = 0.55;
/** The pixels of one line, for a wheel that counts in lines. */
const LINE = 16;

/** The range in which a camera chooses for itself. On a projector, code has 14 px or more. */
export type Scales = { smallest: number; largest: number };
export const ON_A_DESK: Scales = { smallest: LEGIBLE, largest: 1.15 };
export const ON_A_PROJECTOR: Scales = { smallest: 1.17, largest: 1.8 };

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
    // The wheel scrolls. With Ctrl it zooms, and so does a pinch, which comes as that.
    const zooms = (event: WheelEvent): boolean => event.ctrlKey || event.metaKey;
    this.behaviour
      .filter((event) => (event.type === "wheel" ? zooms(event) : !event.button))
      .wheelDelta(
        ({ deltaY, deltaMode }: WheelEvent) =>
          -Math.max(-25, Math.min(25, deltaY * (deltaMode ? LINE : 1))) / 100,
      );
    select(svg).call(this.behaviour).on("dblclick.zoom", null);
    svg.addEventListener("wheel", (event) => zooms(event) || this.scroll(event), { passive: false });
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

  private scroll(event: WheelEvent): void {
    event.preventDefault();
    const [unit, { x, y, k }] = [event.deltaMode ? LINE : 1, this.now];
    this.isMoved = true;
    this.move(x - event.deltaX * unit, y - event.deltaY * unit, k);
  }

  lookAt(x: number, y: number): void {
    this.isMoved = true;
    this.centre({ x, y, width: 0, height: 0 }, this.now.k);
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

  /** Everything if that is legible. Otherwise `focus`, or the start of it, at the smallest legible size. */
  frame(whole: Rect, focus: Rect, start: Rect, { smallest, largest }: Scales): void {
    this.isMoved = false;
    if (this.scaleFor(whole) >= smallest) {
      this.fit(whole, largest);
      return;
    }
    const [across, down] = this.size;
    const k = smallest;
    // Of a block that is too wide, its lines' starts.
    const leftPart = { ...start, x: start.x - PADDING / 2, width: across / k };
    const middle = [whole, focus, start].find(({ width }) => width * k <= across) ?? leftPart;
    const height = down / k;
    // The entry stays in the picture if there is room for it.
    const fitting = focus.y + focus.height + PADDING <= height ? 0 : focus.y + (focus.height - height) / 2;
    const top = focus.height <= height ? fitting : start.y - PADDING;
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
    if (k < FAR) {
      const [across, down] = this.size;
      this.centre(
        { ...target, width: Math.min(target.width, across), height: Math.min(target.height, down) },
        LEGIBLE,
      );
    } else if (dx || dy) this.move(x - dx * k, y - dy * k, k);
  }

  /** Shows `now` where `before` was. */
  follow(before: Rect, now: Rect): void {
    const { x, y, k } = this.now;
    this.isMoved = true;
    const [dx, dy] = [before.x - now.x, before.y - now.y];
    if (dx || dy) this.move(x + dx * k, y + dy * k, k);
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
