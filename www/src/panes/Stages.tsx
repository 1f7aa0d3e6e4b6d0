// The input, each step of the passes, and the output of each, as one list. One row of it is on show.

import { computed } from "@preact/signals";
import { Fragment, type JSX } from "preact";
import { Message } from "../chrome/Message";
import type { Step } from "../generated/Step";
import { chosenRange, goToStage, goToStep, stepBy } from "../state/selection";
import { selection } from "../state/store";
import { inspection, isStale, stage, step, survey } from "../state/view";
import { isJudged, stageName } from "./Findings";
import { ErrorCount, SideBySide, useRowInView } from "./rows";
import { Slider } from "./Slider";

/** How many steps are listed on each side of the current one. */
const WINDOW = 100;
const SIGNS = { change: "changed", refusal: "refused", note: "noted", fault: "fault" };
const isStudy = computed(() => Boolean(inspection.value?.study));

export function Stages(): JSX.Element {
  return (
    <section class="stages" aria-label="Stages">
      <Stepper />
      <StageRow index={0} />
      <Steps />
      <StageRow index={(survey.value?.stages.length ?? 1) - 1} />
    </section>
  );
}

export function Stepper(): JSX.Element {
  const { steps = [], steps_after = [], study } = inspection.value ?? {};
  const count = steps.length;
  const isOutput = Boolean(study) || stage.value === steps_after.length;
  const taken = step.value ?? (isOutput ? count : (steps_after[stage.value - 1] ?? 0));
  return (
    <div class="bar stepper">
      {count > 0 && (
        <Slider unit="step" min={0} max={count} value={taken} moveBy={stepBy} moveTo={goToStep} />
      )}
      {!study && <SideBySide />}
    </div>
  );
}

function StageRow({ index }: { index: number }): JSX.Element {
  const { errors = 0, verdict = "" } = survey.value?.stages[index] ?? {};
  return (
    <button
      type="button"
      class="stage"
      aria-current={step.value === null && index === stage.value}
      onClick={() => goToStage(index)}
    >
      <span class="words">{stageName(index)}</span>{" "}
      {errors > 0 || isJudged(verdict) ? (
        <ErrorCount errors={errors} />
      ) : (
        <span class="count">no verdict</span>
      )}
    </button>
  );
}

export function Steps(): JSX.Element | null {
  const { steps = [], steps_after = [] } = inspection.value ?? {};
  // The steps that are about the chosen instruction stand out.
  const start = selection.value.op === null ? undefined : chosenRange.value?.[0];
  const centre = steps.find(({ from }) => from === start)?.number ?? step.value ?? 0;
  const list = useRowInView(steps.length, `[data-step="${centre}"]`);

  const first = Math.max(0, centre - WINDOW);
  const more = (number: number, label: string): JSX.Element => (
    <li>
      <button type="button" class="quiet" onClick={() => goToStep(number)}>
        {label}
      </button>
    </li>
  );
  const stagesAfter = (number: number): JSX.Element[] =>
    [...steps_after.slice(0, -1).entries()]
      .filter(([, taken]) => taken === number)
      .map(([pass]) => (
        <li key={`pass ${pass}`}>
          <StageRow index={pass + 1} />
        </li>
      ));

  if (!inspection.value) return null;
  return (
    <ul class={`list steps ${isStale.value ? "stale" : ""}`} ref={list}>
      {first > 0 ? more(first, "Earlier steps…") : stagesAfter(0)}
      {steps.length === 0 && <li class="clean">The pass had nothing to decide in this function.</li>}
      {steps.slice(first, first + 2 * WINDOW).map(({ number, kind, message, from }) => (
        <Fragment key={number}>
          <StepRow {...{ number, kind, message }} isRelated={from === start} />
          {stagesAfter(number)}
        </Fragment>
      ))}
      {first + 2 * WINDOW < steps.length && more(first + 2 * WINDOW + 1, "Later steps…")}
    </ul>
  );
}

type RowProps = Pick<Step, "number" | "kind" | "message"> & { isRelated: boolean };

/** It takes nothing that every edit changes, so most rows are not rendered again. */
function StepRow({ number, kind, message, isRelated }: RowProps): JSX.Element {
  return (
    <li data-step={number} class={isRelated ? "related" : ""}>
      <button type="button" aria-current={number === step.value} onClick={() => goToStep(number)}>
        <span class="place">{number}</span>
        <span class="words">
          {!isStudy.value && <span class={`badge ${kind}`}>{SIGNS[kind]}</span>} <Message text={message} />
        </span>
      </button>
    </li>
  );
}
