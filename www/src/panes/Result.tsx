import type { JSX } from "preact";
import { GraphPane } from "../graph/GraphPane";
import { viewpoint } from "../state/store";
import { inspection, isBusy, isStale } from "../state/view";
import { DiffPane } from "./DiffPane";
import { Notices } from "./Notices";
import { OutputPane } from "./OutputPane";
import { RunPane } from "./RunPane";
import { TracePane } from "./TracePane";

export function Result(): JSX.Element {
  const { trace, runs, diff, output } = inspection.value ?? {};
  const wanted = inspection.value ? viewpoint.value.tab : null;
  // What is left of the last text that could be read has only the tab that was open then.
  const isLacking = isStale.value && wanted && !{ graph: true, output, diff, run: trace ?? runs }[wanted];
  const tab = isLacking ? null : wanted;
  return (
    <section class="result" aria-label="Result">
      <Progress />
      <Notices />
      {/* The graph stays, so that it keeps its camera. */}
      <div class="pane" hidden={tab !== "graph"}>
        {!trace && <GraphPane />}
      </div>
      {isLacking && <p class="empty">There is no {wanted} while the text cannot be read.</p>}
      {tab === "output" && <OutputPane />}
      {tab === "diff" && <DiffPane />}
      {tab === "run" && (trace ? <TracePane trace={trace} /> : <RunPane />)}
    </section>
  );
}

function Progress(): JSX.Element {
  return <div class={`progress ${isBusy.value ? "busy" : ""}`} />;
}
