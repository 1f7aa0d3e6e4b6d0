import type { JSX } from "preact";
import { look, viewpoint } from "../state/store";
import { dialect, isLog, stage, survey } from "../state/view";
import { isJudged } from "./Findings";

export function goToStage(stage: number): void {
  look({ stage, step: null, finding: null, op: null });
}

/** In a log, to the function's next stage that changed something. */
export function turnStage(way: 1 | -1): void {
  const [stages, now] = [survey.peek()?.stages ?? [], viewpoint.peek().stage ?? stage.peek()];
  const counts = (index: number): boolean =>
    !isLog.peek() ||
    (stages[index]?.function === stages[now]?.function && stages[index]?.is_changed === true);
  for (let next = now + way; next in stages; next += way) {
    if (!counts(next)) continue;
    goToStage(next);
    return;
  }
}

export function ErrorCount({ errors }: { errors: number }): JSX.Element {
  return (
    <span class={`count ${errors ? "bad" : ""}`} title={errors === 1 ? "1 error" : `${errors} errors`}>
      {errors}
      <span class="unseen"> {errors === 1 ? "error" : "errors"}</span>
    </span>
  );
}

function NoVerdict(): JSX.Element {
  return (
    <span class="count" title="No verdict">
      ?<span class="unseen"> no verdict</span>
    </span>
  );
}

/** The input and the output of each pass, each with its count of errors. */
export function Stages(): JSX.Element | null {
  const { stages = [] } = survey.value ?? {};
  if (stages.length < 2) return null;
  const { both, step, tab } = viewpoint.value;
  const nameOf = (index: number): string => {
    if (index === 0) return dialect.value === "cpp" ? "Before (our CIR)" : "Before";
    return stages.length > 2 ? `After ${stages[index]?.pass}` : "After";
  };
  return (
    <span class="group stages">
      {(isLog.value ? [] : stages).map(({ errors, verdict }, index) => (
        <button
          key={nameOf(index)}
          type="button"
          aria-pressed={!both && step === null && index === stage.value}
          onClick={() => look({ stage: index, step: null, finding: null, both: false })}
        >
          {nameOf(index)} {errors > 0 || isJudged(verdict) ? <ErrorCount errors={errors} /> : <NoVerdict />}
        </button>
      ))}
      <button
        type="button"
        aria-pressed={both}
        disabled={tab !== "graph"}
        onClick={() => look({ both: !both })}
      >
        {isLog.value ? "Beside the stage before" : "Both"}
      </button>
    </span>
  );
}
