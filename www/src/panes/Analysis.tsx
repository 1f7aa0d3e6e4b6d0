// An analysis of the function on show, step by step.

import type { JSX } from "preact";
import type { Analysis } from "../generated/Analysis";
import type { Order } from "../generated/Order";
import { goTo, look, viewpoint } from "../state/store";
import { dialect, inspection, stage, step } from "../state/view";
import { Notice } from "./Notices";
import { PassState } from "./PassState";
import { Stepper, Steps } from "./Stages";

const ANALYSES: Record<Analysis, string> = {
  dominators: "dominators",
  liveness: "liveness",
  "reaching-stores": "reaching stores",
  constants: "constant propagation",
};
const IN_ANY_DIALECT = ["dominators", "liveness"];
const ORDERS: Record<Order, string> = {
  "reverse-postorder": "reverse postorder",
  postorder: "postorder",
  text: "as written",
};

export function AnalysisPicker(): JSX.Element | null {
  const { analysis } = viewpoint.value;
  if (!inspection.value) return null;
  const fits = (name: string): boolean =>
    dialect.value === "llvm" || IN_ANY_DIALECT.includes(name) || name === analysis;
  const pick = (chosen: Analysis | null): void =>
    look({ analysis: chosen, order: null, step: null, stage: stage.peek(), finding: null });
  return (
    <select
      aria-label="Analysis"
      value={analysis ?? ""}
      onChange={({ currentTarget }) => pick((currentTarget.value || null) as Analysis | null)}
    >
      <option value="">No analysis</option>
      {Object.entries(ANALYSES)
        .filter(([name]) => fits(name))
        .map(([name, title]) => (
          <option key={name} value={name}>
            Step {title}
          </option>
        ))}
    </select>
  );
}

export function AnalysisSteps(): JSX.Element | null {
  const { study, panel } = inspection.value ?? {};
  if (!study) return null;
  if (study.problem) return <Notice tone="warning" text={`This is not analyzed: ${study.problem}`} />;
  return (
    <section class="stages analysis" aria-label="Steps of the analysis">
      {study.visits && <Worklist count={study.visits[0]} order={study.visits[1]} />}
      <Stepper />
      {panel && <PassState {...panel} />}
      <Steps />
      <button
        type="button"
        class="stage"
        aria-current={step.value === null}
        onClick={() => goTo({ stage: stage.peek() })}
      >
        The result
      </button>
    </section>
  );
}

function Worklist({ count, order }: { count: number; order: Order }): JSX.Element {
  return (
    <div class="bar order">
      <select
        aria-label="Order of the worklist"
        value={order}
        onChange={({ currentTarget }) => look({ order: currentTarget.value as Order, step: null })}
      >
        {Object.entries(ORDERS).map(([name, title]) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
      <output>
        takes <b>{count}</b> {count === 1 ? "visit" : "visits"}
      </output>
    </div>
  );
}
