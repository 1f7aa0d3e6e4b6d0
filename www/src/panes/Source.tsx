import type { JSX } from "preact";
import { TextActions } from "../chrome/TextActions";
import { Compiler } from "../clang/Compiler";
import { outcome, usesClang } from "../clang/compile";
import { Editor } from "../editor/Editor";
import { editorDialect } from "../editor/places";
import type { Dialect } from "../generated/Dialect";
import { choose, options, text } from "../state/store";
import { phonePane } from "../state/ui";
import { isLog, problem, stage, survey } from "../state/view";
import { exercise } from "../teach/exercises";
import { Notice, problemText } from "./Notices";

export const DIALECTS: Record<Dialect, string> = {
  llvm: "LLVM IR",
  mir: "MIR",
  cir: "ClangIR",
  sil: "SIL",
  cpp: "C++",
};

const MAX_LISTED = 20;

function nameOf(dialect: Dialect): string {
  return outcome.value?.language === "c" ? "C" : DIALECTS[dialect];
}

/** The editor, under what the text is read as. */
export function Source(): JSX.Element {
  const forced = options.value.dialect;
  return (
    <section class="source" aria-label="Input">
      <div class="bar">
        <select
          class="plain"
          aria-label="Read the text as"
          value={forced ?? ""}
          onChange={({ currentTarget }) =>
            choose({ dialect: (currentTarget.value || null) as Dialect | null })
          }
        >
          <option value="">
            {editorDialect.value && !forced ? nameOf(editorDialect.value) : "Any language"}
          </option>
          {Object.entries(DIALECTS).map(([name, title]) => (
            <option key={name} value={name}>
              As {title}
            </option>
          ))}
        </select>
        <span class="gap" />
        <TextActions />
      </div>
      {!usesClang.value && !exercise.value && <SnippetPicker />}
      <Editor />
      <Problem />
      {!exercise.value && <Compiler />}
    </section>
  );
}

/** On a phone, the result and its message are out of sight while one types. */
function Problem(): JSX.Element | null {
  if (!problem.value || usesClang.value || phonePane.value !== "editor" || text.value.trim() === "")
    return null;
  return (
    <div class="phone-only">
      <Notice tone="error" text={problemText(problem.value)} />
    </div>
  );
}

function SnippetPicker(): JSX.Element | null {
  const { snippets = [], stages, has_log, options } = survey.value ?? {};
  if (snippets.length < 2 && !has_log) return null;
  // A log's dumps are in its list of stages.
  if (isLog.value && snippets.length > MAX_LISTED) return null;
  const onChange = ({ currentTarget: { value } }: { currentTarget: HTMLSelectElement }): void => {
    // A `RUN:` line picks the pass.
    const passes = snippets[Number(value) - 1]?.passes;
    const asked = passes?.length ? { passes, bugs: [] } : {};
    if (value) choose({ snippet: Number(value), function: null, ...asked }, { stage: null, compares: false });
    else choose({ snippet: null, function: null, passes: [], bugs: [] }, { stage: null, compares: true });
  };
  const errors = stages?.[stage.value]?.findings.filter(({ severity }) => severity === "error");
  const faulty = new Set(errors?.map(({ snippet }) => snippet));
  return (
    <select class="snippet" aria-label="Snippet" value={options?.snippet ?? ""} onChange={onChange}>
      {snippets.map(({ dialect, line }, index) => (
        <option key={line} value={index + 1}>
          Snippet {index + 1} of {snippets.length}: {DIALECTS[dialect]}, line {line}
          {faulty.has(index + 1) ? " (error)" : ""}
        </option>
      ))}
      {has_log && <option value="">All listings, as stages</option>}
    </select>
  );
}
