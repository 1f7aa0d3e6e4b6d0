import type { JSX } from "preact";
import { Tabs } from "../chrome/Tabs";
import { look, selection } from "../state/store";
import { showDialog } from "../state/ui";
import { inspection, isLog, ownFindings, stage, survey } from "../state/view";
import { Findings } from "./Findings";
import { LogStages, LogTools } from "./LogStages";
import { ErrorCount } from "./Stages";
import { Stepper, Steps } from "./Steps";

export function Lists(): JSX.Element {
  const errors = survey.value?.stages[stage.value]?.errors ?? 0;
  const count = inspection.value?.steps.length ?? 0;
  // A log is first of all its stages.
  const showsSecond = selection.value.steps !== isLog.value;
  const hasFault = ownFindings.value.some(({ severity }) => severity !== "note");
  return (
    <section class="lists" aria-label="Findings and steps">
      <div class="bar">
        <Tabs
          label="Lists"
          tabs={[
            ["findings", <>Findings {errors > 0 && <ErrorCount errors={errors} />}</>],
            ["steps", isLog.value ? "Stages" : <>Steps {count > 0 && <span class="count">{count}</span>}</>],
          ]}
          chosen={showsSecond ? "steps" : "findings"}
          onChoose={(list) => look({ steps: (list === "steps") !== isLog.value })}
        />
        {hasFault && !showsSecond && (
          <button
            type="button"
            class="reduce"
            title="Shrink the text while the chosen finding stays"
            onClick={() => showDialog("reduce")}
          >
            Reduce
          </button>
        )}
        {isLog.value ? <LogTools /> : count > 0 && <Stepper count={count} />}
      </div>
      {!showsSecond ? <Findings /> : isLog.value ? <LogStages /> : <Steps />}
    </section>
  );
}
