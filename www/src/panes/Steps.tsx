import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Message } from "../chrome/Message";
import { chosenRange, goToStep, stepBy } from "../state/selection";
import { selection, viewpoint } from "../state/store";
import { inspection, survey } from "../state/view";

/** How many steps are listed on each side of the current one. */
const WINDOW = 100;
const SIGNS = { change: "changed", refusal: "refused", note: "noted", fault: "fault" };

export function Stepper({ count }: { count: number }): JSX.Element {
  const { step } = viewpoint.value;
  const button = (label: string, sign: string, onClick: () => void): JSX.Element => (
    <button type="button" aria-label={label} title={label} onClick={onClick}>
      {sign}
    </button>
  );
  return (
    <span class="stepper">
      <span class="group">
        {button("First step", "«", () => goToStep(1))}
        {button("Previous step", "‹", () => stepBy(-1))}
        {button("Next step", "›", () => stepBy(1))}
        {button("Last step", "»", () => goToStep(count))}
      </span>
      <input
        type="range"
        aria-label="Step"
        min={0}
        max={count}
        value={step ?? count}
        onInput={({ currentTarget }) => goToStep(currentTarget.valueAsNumber)}
      />
      <output>
        {step === null ? "–" : Math.min(step, count)}/{count}
      </output>
    </span>
  );
}

export function Steps(): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  const steps = inspection.value?.steps ?? [];
  const { step } = viewpoint.value;
  // The steps that are about the chosen instruction stand out.
  const start = selection.value.op === null ? undefined : chosenRange.value?.[0];
  const centre =
    (start === undefined ? undefined : steps.find(({ from }) => from === start)?.number) ?? step ?? 0;
  useEffect(
    () => list.current?.querySelector(`[data-step="${centre}"]`)?.scrollIntoView({ block: "nearest" }),
    [centre],
  );
  if (steps.length === 0) {
    return (
      <p class="empty">
        {survey.value?.options.passes.length
          ? "The pass had nothing to decide in this function."
          : "Choose a pass to see its decisions."}
      </p>
    );
  }
  const first = Math.max(0, centre - WINDOW);
  const more = (number: number, label: string): JSX.Element => (
    <li>
      <button type="button" class="quiet" onClick={() => goToStep(number)}>
        {label}
      </button>
    </li>
  );
  return (
    <ul class="list steps" ref={list}>
      {first > 0 && more(first, "Earlier steps…")}
      {steps.slice(first, first + 2 * WINDOW).map(({ number, kind, message, from }) => (
        <li key={number} data-step={number} class={from === start ? "related" : ""}>
          <button type="button" aria-current={number === step} onClick={() => goToStep(number)}>
            <span class="place">{number}</span>
            <span class={`badge ${kind}`}>{SIGNS[kind]}</span>
            <span class="words">
              <Message text={message} />
            </span>
          </button>
        </li>
      ))}
      {first + 2 * WINDOW < steps.length && more(first + 2 * WINDOW + 1, "Later steps…")}
    </ul>
  );
}
