// The findings of the stage on show, under a heading that names it.

import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import { reducible } from "../chrome/Reduce";
import { usesClang } from "../clang/compile";
import { writtenAt } from "../clang/editing";
import type { Diagnostic } from "../generated/Diagnostic";
import { choose, goTo, text } from "../state/store";
import { isRevealed, pointedAt, showDialog, showEditor } from "../state/ui";
import { inspection, isLog, isOnShow, isStale, problem, stage, step, survey } from "../state/view";
import { isConcealed } from "../teach/concealment";
import { ErrorCount, useRowInView } from "./rows";

export function stageName(index: number): string {
  const { stages = [] } = survey.value ?? {};
  const pass = stages[index]?.pass ?? "";
  if (isLog.value) return `Stage: ${pass}`;
  return index === 0 ? `Before ${stages[1]?.pass ?? ""}` : `After ${pass}`;
}

export function Findings(): JSX.Element | null {
  const { stages = [], functions = [] } = survey.value ?? {};
  const shown = stages[stage.value];
  const placed = problem.value && !usesClang.value && problem.value.code !== "usage" ? [problem.value] : [];
  const findings = shown?.findings ?? placed;
  const list = useRowInView(`${inspection.value?.function} ${inspection.value?.lit} ${stage.value}`);
  if (text.value.trim() === "" || (findings.length === 0 && !shown?.verdict)) return null;
  if (isConcealed.value) return <Reveal />;

  const titles = new Map(functions.length > 1 ? functions.map(({ name, title }) => [name, title]) : []);
  const counts = new Map<string, number>();
  const listed = findings.filter(({ severity }) => severity === "error").length;
  const errors = shown?.errors ?? listed;
  return (
    <section class="findings" aria-label="Findings">
      {(findings.length > 0 || stages.length > 1) && <Heading errors={errors} />}
      <ul class="list" ref={list} {...{ tabindex: findings.length ? undefined : 0 }}>
        {errors === 0 && shown?.verdict && <Verdict sentences={shown.verdict} />}
        {findings.map((finding) => {
          const home = `${finding.snippet} ${finding.function}`;
          const index = counts.get(home) ?? 0;
          counts.set(home, index + 1);
          const title = isOnShow(finding) ? titles.get(finding.function) : `Snippet ${finding.snippet},`;
          return <Finding key={`${home} ${index}`} finding={finding} index={index} title={title} />;
        })}
        {errors > listed && (
          <li class="clean">And {errors - listed} more errors, which the edgecase command lists.</li>
        )}
      </ul>
    </section>
  );
}

function Reveal(): JSX.Element {
  const reveal = (): void => {
    isRevealed.value = true;
  };
  return (
    <p class="empty reveal">
      <button type="button" onClick={reveal}>
        Reveal the findings <kbd>r</kbd>
      </button>
    </p>
  );
}

function Heading({ errors }: { errors: number }): JSX.Element {
  const hasStages = (survey.value?.stages.length ?? 0) > 1;
  return (
    <div class="bar">
      <h2>{hasStages ? stageName(stage.value) : "Findings"}</h2>
      {errors > 0 && <ErrorCount errors={errors} />}
      {step.value !== null && !inspection.value?.study && (
        <span class="quiet">The graph is at step {step.value}.</span>
      )}
      <span class="gap" />
      {reducible.value && (
        <button
          type="button"
          class="reduce"
          title="Shrink the text while the chosen finding stays"
          onClick={() => showDialog("reduce")}
        >
          Reduce
        </button>
      )}
    </div>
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
  const written = writtenAt(finding);
  const isHere = isOnShow(finding) && finding.function === inspection.value?.function;
  const show = (): void => {
    const then = { finding: index, block: null, op: null, analysis: null };
    if (isHere) goTo({ stage: stage.peek() }, then);
    else if (finding.function) {
      const where = isOnShow(finding) ? {} : { snippet: finding.snippet };
      choose({ ...where, function: finding.function }, { ...then, stage: stage.peek() });
    }

    // What could not be read has no graph.
    if (finding.function && code !== "syntax") return;
    showEditor();
    pointedAt.value = { offset: finding.from };
  };
  return (
    <li data-finding={code}>
      <button
        type="button"
        aria-current={isHere && !isStale.value && step.value === null && index === inspection.value?.lit}
        onClick={show}
      >
        <span class="words">
          <span class={`badge ${severity}`} title={severity}>
            <span class="unseen">{severity} </span>
            {code === "verifier" ? "the compiler says" : code}
          </span>{" "}
          <Message text={message} />
          <span class="where">
            <small>{path.length > 1 && path.join(" → ")}</small>
            <span class="place">
              {title} {usesClang.value ? written && `line ${written.line}` : `${line}:${column}`}
            </span>
          </span>
        </span>
      </button>
    </li>
  );
}
