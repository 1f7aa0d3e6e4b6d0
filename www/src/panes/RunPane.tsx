// What the program prints before and after the pass, and the lives of its objects.

import type { JSX } from "preact";
import { Message, sentence } from "../chrome/Message";
import { usesClang } from "../clang/compile";
import type { Run } from "../generated/Run";
import { inspection, isStale } from "../state/view";
import { Timeline } from "./Timeline";

const SPOKEN: Record<string, string> = { removed: "only before the pass", added: "only after the pass" };

export function RunPane(): JSX.Element | null {
  const { sides = [], problem } = inspection.value?.runs ?? {};
  if (problem) {
    return (
      <p class="empty">
        <Message text={sentence(problem)} />
      </p>
    );
  }
  const titles = sides.length > 1 ? ["Before the pass", "After the pass"] : ["Run"];
  const isSame = sides.every(({ lines }) => lines.every(({ mark }) => !mark));
  return (
    <div class={`runs ${isStale.value ? "stale" : ""}`} {...{ tabindex: 0 }}>
      {sides.map((run, index) => (
        <section key={titles[index]} aria-label={titles[index]}>
          <h2>
            {titles[index]}
            <small>
              {ending(run)}
              {index > 0 && (isSame ? ", with the same output" : ", with different output")}
            </small>
          </h2>
          <Printed run={run} />
          <Timeline events={run.execution.timeline} />
        </section>
      ))}
    </div>
  );
}

/** `subject` is what the function is called in the clause. */
export function ending({ execution }: Run, subject = execution.function): string {
  const { ending, result, has_called_exit } = execution;
  if (ending.kind !== "exited") return `${subject} did not return`;
  if (has_called_exit) return `${subject} ended the program with exit(${ending.status})`;
  return result === null ? `${subject} returned` : `${subject} returned ${result}`;
}

export function Printed({
  run: { lines, execution },
  isTerse,
}: {
  run: Run;
  isTerse?: boolean;
}): JSX.Element {
  return (
    <div>
      {lines.length === 0 && !isTerse && <p class="quiet">Nothing is printed.</p>}
      <ol class="printed">
        {lines.map(({ text, is_call, mark }, index) => (
          <li
            key={`${index} ${text}`}
            class={`${mark} ${is_call ? "call" : ""}`}
            title={SPOKEN[mark] ?? (is_call ? "a call to a function without a body" : undefined)}
          >
            {text}
          </li>
        ))}
      </ol>
      {execution.error_output && <pre class="notice">{execution.error_output.slice(0, 10_000)}</pre>}
      {execution.findings.map(({ severity, message, line }) => (
        <p key={`${line} ${message}`} class={`notice ${severity}`}>
          <span>
            <Message text={sentence(usesClang.value ? message : `line ${line}: ${message}`)} />
          </span>
        </p>
      ))}
    </div>
  );
}
