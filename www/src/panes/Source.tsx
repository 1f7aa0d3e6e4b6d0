import type { JSX } from "preact";
import { TextActions } from "../chrome/TextActions";
import { Editor } from "../editor/Editor";
import type { Dialect } from "../generated/Dialect";
import { choose, options } from "../state/store";
import { showDialog } from "../state/ui";
import { dialect, isLog, stage, survey } from "../state/view";

export const DIALECTS: Record<Dialect, string> = {
  llvm: "LLVM IR",
  mir: "MIR",
  cir: "ClangIR",
  sil: "SIL",
  cpp: "C++",
};

const MAX_LISTED = 20;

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
            {dialect.value && !forced ? DIALECTS[dialect.value] : "Tell from the text"}
          </option>
          {Object.entries(DIALECTS).map(([name, title]) => (
            <option key={name} value={name}>
              Read as {title}
            </option>
          ))}
        </select>
        <SnippetPicker />
        <span class="gap" />
        {survey.value?.llc && (
          <button type="button" onClick={() => showDialog("llc")}>
            Get its MIR
          </button>
        )}
        <TextActions />
      </div>
      <Editor />
    </section>
  );
}

function SnippetPicker(): JSX.Element | null {
  const { snippets = [], stages, has_log, options } = survey.value ?? {};
  if (snippets.length < 2 && !has_log) return null;
  const onChange = ({ currentTarget: { value } }: { currentTarget: HTMLSelectElement }): void => {
    if (value) choose({ snippet: Number(value), function: null }, { stage: null, compares: false });
    else choose({ snippet: null, function: null, passes: [], bugs: [] }, { stage: null, compares: true });
  };
  // A log's dumps are in its list of stages.
  const listed = isLog.value && snippets.length > MAX_LISTED ? [] : snippets;
  const errors = stages?.[stage.value]?.findings.filter(({ severity }) => severity === "error");
  const faulty = new Set(errors?.map(({ snippet }) => snippet));
  return (
    <select class="snippet" aria-label="Snippet" value={options?.snippet ?? ""} onChange={onChange}>
      {listed.map(({ dialect, line }, index) => (
        <option key={line} value={index + 1}>
          Snippet {index + 1} of {snippets.length}: {DIALECTS[dialect]}, line {line}
          {faulty.has(index + 1) ? " (error)" : ""}
        </option>
      ))}
      {has_log && <option value="">All listings, as stages</option>}
    </select>
  );
}
