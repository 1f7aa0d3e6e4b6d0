import type { JSX } from "preact";
import type { Bug } from "../generated/Bug";
import type { Pass } from "../generated/Pass";
import { choose, options } from "../state/store";
import { answer, inspection, isLog, survey } from "../state/view";

const PIPELINE = "definite-init,sil-combine";

function bugsOf(passes: Pass[]): Bug[] {
  return survey.value?.passes.filter(({ pass }) => passes.includes(pass)).map(({ bug }) => bug) ?? [];
}

export function toggleBugs(): void {
  choose({ bugs: options.peek().bugs.length ? [] : bugsOf(options.peek().passes) });
}

export function choosePasses(passes: Pass[]): void {
  const bugs = options.peek().bugs.filter((bug) => bugsOf(passes).includes(bug));
  // In a log, the pass runs on the dump on show.
  const dump = isLog.peek()
    ? { snippet: answer.peek()?.view.snippet, function: inspection.peek()?.function }
    : {};
  choose({ passes, bugs, ...dump }, { stage: null, compares: false });
}

export function PassPicker(): JSX.Element {
  const { passes, bugs } = options.value;
  const choices = new Set([...(survey.value?.passes.map(({ pass }) => pass) ?? []), PIPELINE, passes.join()]);
  const own = bugsOf(passes);
  return (
    <>
      <label>
        Pass{" "}
        <select
          aria-label="Pass"
          value={passes.join()}
          onChange={({ currentTarget }) =>
            choosePasses(currentTarget.value.split(",").filter(Boolean) as Pass[])
          }
        >
          <option value="">none</option>
          {[...choices].filter(Boolean).map((choice) => (
            <option key={choice} value={choice}>
              {choice.replaceAll(",", ", then ")}
            </option>
          ))}
        </select>
      </label>
      {(own.length ? own : [null]).map((bug) => (
        <label
          key={own.length > 1 ? bug : "only"}
          class="switch"
          title={bug ? `--bug ${bug}` : "Choose a pass first"}
        >
          <input
            type="checkbox"
            disabled={!bug}
            checked={bug !== null && bugs.includes(bug)}
            onChange={() => choose({ bugs: own.filter((other) => bugs.includes(other) !== (other === bug)) })}
          />
          {own.length > 1 ? `Put ${bug} back` : "Put the bug back"}
        </label>
      ))}
    </>
  );
}
