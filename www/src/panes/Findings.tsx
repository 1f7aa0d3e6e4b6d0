import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import type { Diagnostic } from "../generated/Diagnostic";
import { choose, look, sight, text } from "../state/store";
import { isPresenting, isRevealed, phonePane } from "../state/ui";
import { inspection, problem, stage, survey } from "../state/view";

export function Findings(): JSX.Element | null {
  if (isPresenting.value && !isRevealed.value) {
    const reveal = (): void => {
      isRevealed.value = true;
    };
    return (
      <p class="empty">
        <button type="button" onClick={reveal}>
          Reveal the findings <kbd>r</kbd>
        </button>
      </p>
    );
  }
  if (!survey.value || text.value.trim() === "") return null;
  const { stages, checked, functions } = survey.value;
  const shown = stages[stage.value];
  const findings = shown?.findings ?? (problem.value ? [problem.value] : []);
  const titles = new Map(functions.length > 1 ? functions.map(({ name, title }) => [name, title]) : []);
  const counts = new Map<string, number>();
  const listed = findings.filter(({ severity }) => severity === "error").length;
  return (
    <ul class="list" {...{ tabindex: findings.length ? undefined : 0 }}>
      {shown?.errors === 0 && (
        <li class="clean">
          <b>No errors.</b> Checked: {checked.join(", ")}.
        </li>
      )}
      {findings.map((finding) => {
        const index = counts.get(finding.function) ?? 0;
        counts.set(finding.function, index + 1);
        return (
          <Finding
            key={`${finding.function} ${index}`}
            finding={finding}
            index={index}
            title={titles.get(finding.function)}
          />
        );
      })}
      {shown && shown.errors > listed && (
        <li class="clean">And {shown.errors - listed} more errors, which the edgecase command lists.</li>
      )}
    </ul>
  );
}

/** `index` counts within the finding's function. */
function Finding({
  finding,
  index,
  title,
}: {
  finding: Diagnostic;
  index: number;
  title?: string;
}): JSX.Element {
  const { code, severity, message, path, line, column } = finding;
  const isHere = finding.function === inspection.value?.function;
  const show = (): void => {
    const then = { finding: index, step: null, block: null, op: null };
    if (isHere) look(then);
    else if (finding.function) choose({ function: finding.function }, then);
    phonePane.value = "result";
  };
  return (
    <li data-finding={code}>
      <button
        type="button"
        aria-current={isHere && sight.value.step === null && index === inspection.value?.lit}
        onClick={show}
      >
        <span class={`badge ${severity}`} title={severity}>
          <span class="unseen">{severity} </span>
          {code}
        </span>
        <span class="words">
          <Message text={message} />
          {path.length > 1 && <small>{path.join(" → ")}</small>}
        </span>
        <span class="place">
          {title} {line}:{column}
        </span>
      </button>
    </li>
  );
}
