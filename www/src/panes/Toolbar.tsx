// What is looked at, and how: the tab, the function and the pass.

import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { PassPicker } from "../chrome/PassPicker";
import { Tabs } from "../chrome/Tabs";
import type { Dialect } from "../generated/Dialect";
import type { Tab } from "../generated/Tab";
import { look, options, viewpoint } from "../state/store";
import { showsEditor, toggleEditor } from "../state/ui";
import { dialect, isLog } from "../state/view";
import { FunctionPicker } from "./FunctionPicker";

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
