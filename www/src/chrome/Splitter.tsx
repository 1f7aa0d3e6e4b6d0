import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { local } from "../state/storage";

type Props = { name: string; label: string; initial: number };

/** Sets the CSS variable `--NAME` to the share of its parent that lies before it. */
export function Splitter({ name, label, initial }: Props): JSX.Element {
  const key = `edgecase.${name}`;
  const percent = useSignal(Math.min(60, Number(local.read(key)) || initial));
  useLayoutEffect(() => document.documentElement.style.setProperty(`--${name}`, `${percent.value}%`));
  const set = (value: number): void => {
    percent.value = Math.round(Math.max(12, Math.min(60, value)) * 10) / 10;
    local.write(key, String(percent.value));
  };
  const onPointerMove = (event: PointerEvent): void => {
    const self = event.currentTarget as HTMLElement;
    const box = self.parentElement?.getBoundingClientRect();
    if (!box || !self.hasPointerCapture(event.pointerId)) return;
    set((100 * (event.clientX - box.left)) / box.width);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const way = ["ArrowLeft", "ArrowRight"].indexOf(event.key);
    if (way < 0) return;
    event.preventDefault();
    set(percent.value + (way ? 3 : -3));
  };
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={percent.value}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
    />
  );
}
