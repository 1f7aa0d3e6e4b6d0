import type { JSX } from "preact";
import { GraphPane } from "../graph/GraphPane";
import { viewpoint } from "../state/store";
import { inspection, isBusy } from "../state/view";
import { DiffPane } from "./DiffPane";
import { Notices } from "./Notices";
import { OutputPane } from "./OutputPane";
import { RunPane } from "./RunPane";
import { TracePane } from "./TracePane";

export function Result(): JSX.Element {
  const tab = inspection.value ? viewpoint.value.tab : null;
  const trace = inspection.value?.trace;
  return (
    <section class="result" aria-label="Result">
      <Progress />
      <Notices />
      {/* The graph stays, so that it keeps its camera. */}
      <div class="pane" hidden={tab !== "graph"}>
        {!trace && <GraphPane />}
      </div>
      {tab === "output" && <OutputPane />}
      {tab === "diff" && <DiffPane />}
      {tab === "run" && (trace ? <TracePane trace={trace} /> : <RunPane />)}
    </section>
  );
}

function Progress(): JSX.Element {
  return <div class={`progress ${isBusy.value ? "busy" : ""}`} />;
}
