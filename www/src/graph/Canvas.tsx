// One picture with its camera, and what pointer and keys do in it.

import { signal, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Picture } from "../generated/Picture";
import { hovered, nameOf, unfold } from "../state/selection";
import { look, selection, viewpoint } from "../state/store";
import { isPresenting, pointedAt } from "../state/ui";
import { inspection, isLog, step } from "../state/view";
import { lesson } from "../teach/lessons";
import { around, Camera, ON_A_DESK, ON_A_PROJECTOR } from "./camera";
import { Drawing } from "./Drawing";
import { Minimap } from "./Minimap";
import { classifier } from "./overlays";
import { walk } from "./walk";

/** The last order to every canvas: fit, zoom by a factor, or go to the chosen block. */
const order = signal<{ zoom: number | "fit" | "chosen" } | null>(null);

export function zoom(by: number | "fit" | "chosen"): void {
  order.value = { zoom: by };
}

type Props = {
  picture: Picture;
  /** It has the picture's markup. */
  appendix: Uint8Array;
  /** The picture on show, in which the selection has its names. */
  main: Picture;
  /** Changes when there is something else to look at, not just another version of it. */
  subject: string;
  label: string;
};

export function Canvas({ picture, appendix, main, subject, label }: Props): JSX.Element {
  const [svg, scene, camera] = [useRef<SVGSVGElement>(null), useRef<SVGGElement>(null), useRef<Camera>(null)];
  const viewport = useSignal({ seen: { x: 0, y: 0, width: 0, height: 0 }, scale: 1 });
  const isMain = picture === main;
  const chosenKey = main.blocks.find(({ name }) => name === selection.value.block)?.key;
  const chosen = picture.blocks.findIndex(({ key }) => key === chosenKey);
  const latest = useRef({ picture, subject: "", chosenKey, lit: "" });
  const scales = isPresenting.value ? ON_A_PROJECTOR : ON_A_DESK;

  const frame = useRef(() => {});
  frame.current = () => {
    // What a lesson speaks of, or the lit path, or what has changed if that is the point, or else the entry.
    const drawn = picture.blocks.filter(({ is_folded }) => !is_folded);
    const lit = drawn.filter((block) => block.is_lit || block.key === chosenKey);
    const compares = isLog.peek() || step.peek() || viewpoint.peek().both;
    const changed = compares ? drawn.filter(({ is_changed }) => is_changed) : [];
    const named = drawn.filter(({ name }) => lesson.peek()?.stop.frame?.includes(name));
    const blocks = [named, lit, changed].find(({ length }) => length > 0) ?? drawn.slice(0, 1);
    const focus = blocks.map(({ rect }) => rect);
    const [all, first] = [around(focus), focus.toSorted((a, b) => a.y - b.y)[0]];
    if (all && first) camera.current?.frame({ x: 0, y: 0, ...picture }, all, first, scales);
  };

  useLayoutEffect(() => {
    if (!svg.current || !scene.current) return;
    const onMove = (): void => {
      viewport.value = { seen: made.visible, scale: made.scale };
    };
    const made = new Camera(svg.current, scene.current, onMove);
    camera.current = made;
    const resizes = new ResizeObserver(() => (made.isMoved ? onMove() : frame.current()));
    resizes.observe(svg.current);
    return () => resizes.disconnect();
  }, []);

  useLayoutEffect(() => {
    const [was, now] = [latest.current, picture.blocks[chosen]];
    const before = was.picture.blocks.find(({ key }) => key === chosenKey);
    const litBlocks = picture.blocks.filter((block) => block.is_lit);
    // Of a run, the block where it stands.
    const trace = inspection.peek()?.trace;
    const standsIn = trace?.run?.execution.path[trace.taken - 1]?.block;
    const lit = standsIn ?? litBlocks.map(({ key }) => key).join();
    latest.current = { picture, subject, chosenKey, lit };
    if (was.subject !== subject) frame.current();
    else if (was.picture !== picture && before && now) camera.current?.follow(before.rect, now.rect);
    else if (was.picture !== picture && !camera.current?.isMoved) frame.current();
    else if (was.chosenKey !== chosenKey && now) camera.current?.reveal(now.rect);
    // A step or a finding that the user has asked for is brought on screen, whatever is chosen.
    const path = around(
      litBlocks.filter(({ name }) => !standsIn || name === standsIn).map(({ rect }) => rect),
    );
    const { finding, taken } = viewpoint.peek();
    const isAskedFor = finding !== null || taken !== null || step.peek();
    if (path && was.lit !== lit && isAskedFor && !lesson.peek()?.stop.frame) camera.current?.reveal(path);
  }, [picture, subject, chosenKey]);

  const lastOrder = useRef(order.value);
  useLayoutEffect(() => {
    if (!camera.current || !order.value || order.value === lastOrder.current) return;
    if (order.value.zoom === "fit") camera.current.fit({ x: 0, y: 0, ...picture }, scales.largest);
    else if (order.value.zoom !== "chosen") camera.current.zoomBy(order.value.zoom);
    else if (picture.blocks[chosen]) camera.current.reveal(picture.blocks[chosen].rect);
    camera.current.isMoved = true;
  }, [order.value]);

  // The engine's markup is not Preact's to patch, so these classes are set by hand.
  useLayoutEffect(() => {
    const value = hovered.value ?? picture.values.find(([, name]) => name === selection.value.value)?.[0];
    const marked =
      scene.current?.querySelectorAll(
        `[data-value="${value}"], .chosen > [data-op="${isMain ? selection.value.op : ""}"]`,
      ) ?? [];
    for (const element of marked) element.classList.add("picked");
    return () => {
      for (const element of marked) element.classList.remove("picked");
    };
  });

  const choose = (index: number, op: number | null = null, value: string | null = null): void => {
    const block = main.blocks.find(({ key }) => key === picture.blocks[index]?.key);
    look({ block: block?.name ?? null, op: isMain ? op : null, value });
  };

  const onClick = ({ target }: MouseEvent): void => {
    const [index, value] = [numberAt(target, "index") ?? -1, numberAt(target, "value")];
    const name = picture.blocks[index]?.name;
    const [op, via] = [numberAt(target, "op"), numberAt(target, "via")];
    const chain = picture.edges.find((edge) => edge.via[0] === via)?.via;
    if (chain) unfold(chain.flatMap((block) => picture.blocks[block]?.name ?? []));
    else if (name && (target as Element).closest(".fold")) unfold([name]);
    else choose(index, op, value === null ? null : nameOf(picture, value));

    const line = (target as Element).closest(".source-line") && picture.blocks[index]?.ops[op ?? -1]?.[4];
    if (line) pointedAt.value = { offset: line[0] };
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const block = picture.blocks[chosen];
    const { op } = selection.value;
    const { unfolded } = viewpoint.value;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.shiftKey && block && /^Arrow(Up|Down)/.test(event.key)) {
      const next = Math.max(
        0,
        Math.min(block.ops.length - 1, (op ?? -1) + (event.key === "ArrowDown" ? 1 : -1)),
      );
      const [, , results = [], operands = []] = block.ops[next] ?? [];
      choose(chosen, next, nameOf(picture, results[0] ?? operands[0] ?? -1));
    } else if (/^Arrow(Up|Down)/.test(event.key) || (block && /^Arrow/.test(event.key))) {
      choose(walk(picture, chosen, event.key) ?? chosen);
    } else if (event.key === "Enter" && block) {
      look({
        unfolded: unfolded.includes(block.name)
          ? unfolded.filter((name) => name !== block.name)
          : [...unfolded, block.name],
      });
    } else if (event.key === "Escape" && block) {
      choose(-1);
    } else {
      return;
    }
    event.preventDefault();
  };

  const onPointer = (event: PointerEvent): void => {
    hovered.value = event.type === "pointerover" ? numberAt(event.target, "value") : null;
  };

  return (
    <>
      <svg
        ref={svg}
        class={`graph ${picture.is_fault ? "fault" : ""}`}
        role="application"
        aria-label={`${label}, ${picture.blocks.length} ${picture.blocks.length === 1 ? "block" : "blocks"}. The arrow keys walk along edges.`}
        {...{ tabindex: 0, onClick, onKeyDown, onPointerOver: onPointer, onPointerLeave: onPointer }}
      >
        <g ref={scene}>
          <Drawing
            picture={picture}
            appendix={appendix}
            {...viewport.value}
            classOf={classifier(picture, chosen, isMain)}
          />
        </g>
      </svg>
      <Minimap
        picture={picture}
        seen={viewport.value.seen}
        onPoint={(x, y) => camera.current?.lookAt(x, y)}
      />
    </>
  );
}

/** The number in `data-NAME` at or around `target`. */
function numberAt(target: EventTarget | null, name: string): number | null {
  const found = (target as Element).closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
  return found ? Number(found) : null;
}
