import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { read, write } from "../state/storage";

type Props = { name: string; label: string; axis: "x" | "y"; initial: number };

/** Sets the CSS variable `--NAME` to the share of its parent that lies before it. */
export function Splitter({ name, label, axis, initial }: Props): JSX.Element {
  const key = `edgecase.${name}`;
  const percent = useSignal(Number(read(key)) || initial);
  useLayoutEffect(() => document.documentElement.style.setProperty(`--${name}`, `${percent.value}%`));
  const set = (value: number): void => {
    percent.value = Math.round(Math.max(12, Math.min(88, value)) * 10) / 10;
    write(key, String(percent.value));
  };
  const onPointerMove = (event: PointerEvent): void => {
    const self = event.currentTarget as HTMLElement;
    const box = self.parentElement?.getBoundingClientRect();
    if (!box || !self.hasPointerCapture(event.pointerId)) return;
    set(
      100 * (axis === "x" ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height),
    );
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const way = (axis === "x" ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (way < 0) return;
    event.preventDefault();
    set(percent.value + (way ? 3 : -3));
  };
  return (
    <hr
      class={`splitter ${axis}`}
      tabIndex={0}
      aria-label={label}
      aria-orientation={axis === "x" ? "vertical" : "horizontal"}
      aria-valuenow={percent.value}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  );
}
