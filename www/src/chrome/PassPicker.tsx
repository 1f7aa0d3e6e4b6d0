import type { JSX } from "preact";
import type { Bug } from "../generated/Bug";
import type { Pass } from "../generated/Pass";
import { choose, options } from "../state/store";
import { answer, dialect, inspection, isLog, survey } from "../state/view";
import { exercise } from "../teach/exercises";
import { lesson, lessons } from "../teach/lessons";

const PIPELINE = "definite-init,sil-combine";

function bugsOf(passes: Pass[]): Bug[] {
  return survey.value?.passes.filter(({ pass }) => passes.includes(pass)).map(({ bug }) => bug) ?? [];
}

export function toggleBugs(): void {
  if (options.peek().passes.length === 0) return;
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

/** Offers the passes that read the text on show. */
export function PassPicker(): JSX.Element | null {
  const { passes } = options.value;
  const fitting = survey.value?.passes.filter(({ reads }) => dialect.value && reads.includes(dialect.value));
  const names: string[] = fitting?.map(({ pass }) => pass) ?? [];
  if (PIPELINE.split(",").every((pass) => names.includes(pass))) names.push(PIPELINE);
  const choices = [...new Set([...names, passes.join()])].filter(Boolean);
  if (choices.length === 0 || exercise.value) return null;

  return (
    <label class="pass">
      <span>Pass</span>
      <select
        aria-label="Pass"
        value={passes.join()}
        onChange={({ currentTarget }) =>
          choosePasses(currentTarget.value.split(",").filter(Boolean) as Pass[])
        }
      >
        <option value="">none</option>
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {choice.replaceAll(",", ", then ")}
          </option>
        ))}
      </select>
    </label>
  );
}

/** One for each pass that runs, with whose bug it is. */
export function BugSwitches(): JSX.Element {
  const { bugs } = options.value;
  const own = bugsOf(survey.value?.options.passes ?? []);
  const toggle = (bug: Bug): void =>
    choose({ bugs: own.filter((other) => bugs.includes(other) !== (other === bug)) });
  return (
    <>
      {own.map((bug) => {
        const guide = lessons.find((guide) => guide.bug === bug);
        return (
          <div key={bug} class="bug">
            <label title={`--bug ${bug}`}>
              <input type="checkbox" checked={bugs.includes(bug)} onChange={() => toggle(bug)} />
              {own.length > 1 ? `Put ${bug} back` : "Put the bug back"}
            </label>
            {guide && lesson.value?.name !== guide.name && (
              <p>
                From {guide.report?.name}. <a href={`#lesson=${guide.name}`}>Its lesson</a>
              </p>
            )}
          </div>
        );
      })}
    </>
  );
}
