// A place in a row of steps: a button for each way, and a slider.

import type { JSX } from "preact";
import { IconButton } from "./rows";

type Props = {
  /** What is stepped through, in lower case. */
  unit: string;
  min: number;
  max: number;
  value: number;
  moveBy: (delta: -1 | 1) => void;
  moveTo: (value: number) => void;
};

export function Slider({ unit, moveBy, moveTo, ...range }: Props): JSX.Element {
  return (
    <>
      <span class="group">
        <IconButton label={`Previous ${unit}`} sign="‹" run={() => moveBy(-1)} />
        <IconButton label={`Next ${unit}`} sign="›" run={() => moveBy(1)} />
      </span>
      <input
        type="range"
        aria-label={unit.charAt(0).toUpperCase() + unit.slice(1)}
        {...range}
        onInput={({ currentTarget }) => moveTo(currentTarget.valueAsNumber)}
      />
    </>
  );
}
