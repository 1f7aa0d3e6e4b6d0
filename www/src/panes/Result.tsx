import type { JSX } from "preact";
import { Tabs } from "../chrome/Tabs";
import type { Tab } from "../generated/Tab";
import { GraphPane } from "../graph/GraphPane";
import { choose, look, viewpoint } from "../state/store";
import { inspection, isBusy, isLog, ownFindings, problem, survey } from "../state/view";
import { DiffPane } from "./DiffPane";
import { Notices } from "./Notices";
import { OutputPane } from "./OutputPane";
import { RunPane } from "./RunPane";
import { Stages } from "./Stages";

export const TABS: [Tab, string][] = [
  ["graph", "Graph"],
  ["output", "Output"],
  ["diff", "Diff"],
  ["run", "Run"],
];

export function Result(): JSX.Element {
  const { tab } = viewpoint.value;
  return (
    <section class="result" aria-label="Result">
      <div class="bar">
        <Tabs label="Result" tabs={TABS} chosen={tab} onChoose={(tab) => look({ tab })} />
        <FunctionPicker />
        <span class="gap" />
        <Stages />
      </div>
      <Progress />
      <Notices />
      {/* The graph stays, so that it keeps its camera. */}
      <div class="pane" hidden={tab !== "graph"}>
        <GraphPane />
      </div>
      {tab === "output" && <OutputPane />}
      {tab === "diff" && <DiffPane />}
      {tab === "run" && <RunPane />}
    </section>
  );
}

function Progress(): JSX.Element {
  return <div class={`progress ${isBusy.value ? "busy" : ""}`} />;
}

function FunctionPicker(): JSX.Element | null {
  const { functions = [], stages = [] } = survey.value ?? {};
  if (functions.length === 0) return null;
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
          {faulty.has(name) ? " (error)" : ""}
        </option>
      ))}
    </select>
  );
}
