import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import type { Diagnostic } from "../generated/Diagnostic";
import { choose, look, text, viewpoint } from "../state/store";
import { isPresenting, isRevealed, phonePane, pointedAt } from "../state/ui";
import { inspection, isOnShow, problem, stage, survey } from "../state/view";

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
  const { stages, functions } = survey.value;
  const shown = stages[stage.value];
  const findings = shown?.findings ?? (problem.value ? [problem.value] : []);
  const titles = new Map(functions.length > 1 ? functions.map(({ name, title }) => [name, title]) : []);
  const counts = new Map<string, number>();
  const listed = findings.filter(({ severity }) => severity === "error").length;
  return (
    <ul class="list" {...{ tabindex: findings.length ? undefined : 0 }}>
      {shown?.errors === 0 && shown.verdict && <Verdict sentences={shown.verdict} />}
      {findings.map((finding) => {
        const home = `${finding.snippet} ${finding.function}`;
        const index = counts.get(home) ?? 0;
        counts.set(home, index + 1);
        const title = isOnShow(finding) ? titles.get(finding.function) : `Snippet ${finding.snippet},`;
        return <Finding key={`${home} ${index}`} finding={finding} index={index} title={title} />;
      })}
      {shown && shown.errors > listed && (
        <li class="clean">And {shown.errors - listed} more errors, which the edgecase command lists.</li>
      )}
    </ul>
  );
}

/** The words are the engine's, which knows what was judged. The first of them are the answer. */
function Verdict({ sentences }: { sentences: string }): JSX.Element {
  const [, answer = "", rest = ""] = /^([^.:]*.?)(.*)/s.exec(sentences) ?? [];
  return (
    <li class={`clean ${isJudged(sentences) ? "judged" : ""}`}>
      <b>{answer}</b>
      <Message text={rest} />
    </li>
  );
}

export function isJudged(verdict: string): boolean {
  return verdict.startsWith("No errors");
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
  const isHere = isOnShow(finding) && finding.function === inspection.value?.function;
  const show = (): void => {
    const then = { finding: index, step: null, block: null, op: null };
    if (isHere) look(then);
    else if (finding.function && isOnShow(finding)) choose({ function: finding.function }, then);
    else if (finding.function) choose({ snippet: finding.snippet, function: finding.function }, then);

    // What could not be read has no graph.
    const isOnlyText = !finding.function || code === "syntax";
    phonePane.value = isOnlyText ? "editor" : "result";
    if (isOnlyText) pointedAt.value = { offset: finding.from };
  };
  return (
    <li data-finding={code}>
      <button
        type="button"
        aria-current={isHere && viewpoint.value.step === null && index === inspection.value?.lit}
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
