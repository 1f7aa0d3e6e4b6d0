// What is looked at, and how: the tab, the function and the pass.

import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { PassPicker } from "../chrome/PassPicker";
import { Tabs } from "../chrome/Tabs";
import type { Dialect } from "../generated/Dialect";
import type { Tab } from "../generated/Tab";
import { choose, look, options, viewpoint } from "../state/store";
import { isPresenting, isRevealed, showsEditor, toggleEditor } from "../state/ui";
import { dialect, inspection, isLog, ownFindings, problem, survey } from "../state/view";

const TABS: [Tab, string][] = [
  ["graph", "Graph"],
  ["output", "Output"],
  ["diff", "Diff"],
  ["run", "Run"],
];
const RUNNABLE: (Dialect | null)[] = ["cpp", "cir", "llvm"];

/** Those that have something to show. */
const tabs = computed(() => {
  const hasPass = options.value.passes.length > 0;
  const applies: Record<Tab, boolean> = {
    graph: true,
    output: hasPass || isLog.value || dialect.value === "cpp",
    diff: hasPass || isLog.value,
    run: RUNNABLE.includes(dialect.value),
  };
  return TABS.filter(([tab]) => applies[tab] || tab === viewpoint.value.tab);
});

/** By its place among all tabs. */
export function chooseTab(index: number): void {
  const found = tabs.peek().find((tab) => tab === TABS[index]);
  if (found) look({ tab: found[0] });
}

export function Toolbar(): JSX.Element {
  const label = showsEditor.value ? "Hide the editor" : "Show the editor";
  return (
    <div class="bar toolbar">
      <button
        type="button"
        class="plain icon fold-editor"
        aria-label={label}
        title={label}
        onClick={toggleEditor}
      >
        {showsEditor.value ? "«" : "»"}
      </button>
      <Tabs label="Result" tabs={tabs.value} chosen={viewpoint.value.tab} onChoose={(tab) => look({ tab })} />
      <FunctionPicker />
      <span class="gap" />
      <PassPicker />
    </div>
  );
}

function FunctionPicker(): JSX.Element | null {
  const { functions = [], stages = [] } = survey.value ?? {};
  if (functions.length === 0) return null;
  const isConcealed = isPresenting.value && !isRevealed.value;
  const findings = isLog.value ? stages.flatMap((each) => each.findings) : ownFindings.value;
  const faulty = new Set(
    findings.flatMap((finding) => (finding.severity === "error" ? [finding.function] : [])),
  );
  return (
    <select
      class="function"
      aria-label="Function"
      value={problem.value?.function || inspection.value?.function}
      onChange={({ currentTarget }) => choose({ function: currentTarget.value })}
    >
      {functions.map(({ name, title }) => (
        <option key={name} value={name}>
          {title.slice(0, 120)}
          {faulty.has(name) && !isConcealed ? " (error)" : ""}
        </option>
      ))}
    </select>
  );
}
