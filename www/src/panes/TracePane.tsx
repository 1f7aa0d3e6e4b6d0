// A function of LLVM IR, run on the user's arguments. The graph shows its path and its values.

import type { JSX } from "preact";
import { Message, sentence } from "../chrome/Message";
import type { Trace } from "../generated/Trace";
import { Graphs } from "../graph/Graphs";
import { choose, look, viewpoint } from "../state/store";
import { inspection, survey } from "../state/view";
import { Action, Notice } from "./Notices";
import { ending, Printed } from "./RunPane";
import { Slider } from "./Slider";

export function stepAlong(delta: number): void {
  const { run, taken = 0 } = inspection.peek()?.trace ?? {};
  const count = run?.execution.path.length ?? 0;
  const now = Math.min(viewpoint.peek().taken ?? taken, count);
  // From the end, forwards starts again.
  const next = now === count && delta > 0 ? 1 : Math.max(1, now + delta);
  look({ taken: next >= count ? null : next });
}

export function TracePane({ trace }: { trace: Trace }): JSX.Element | null {
  if (!inspection.value) return null;
  const { run, problem } = trace;
  const hasWords =
    run && (run.lines.length > 0 || run.execution.findings.length > 0 || run.execution.error_output);
  return (
    <div class="graph-pane trace">
      <Arguments trace={trace} />
      {problem ? <Notice tone="error" text={problem} /> : <Position trace={trace} />}
      <Graphs pictures={[{ picture: inspection.value.picture }]} subject="run" />
      {hasWords && (
        <section class="said" aria-label="What it printed" {...{ tabindex: 0 }}>
          <Printed run={run} isTerse />
        </section>
      )}
    </div>
  );
}

function Arguments({ trace: { parameters, run } }: { trace: Trace }): JSX.Element {
  const typed = viewpoint.value.arguments;
  const type = (index: number, value: string): void =>
    look({ arguments: parameters.map((_, at) => (at === index ? value : (typed[at] ?? ""))), taken: null });
  const hasOtherMain =
    inspection.value?.function !== "main" && survey.value?.functions.some(({ name }) => name === "main");
  return (
    <div class="bar arguments">
      {parameters.map(([name, type_], index) => (
        <label key={name} title="A number, undef, poison, null, &quot;text&quot; or [i32 1, 2]">
          <code>
            <span class="quiet">{type_}</span> {name}
          </code>
          <input
            type="text"
            spellcheck={false}
            autocapitalize="off"
            placeholder={run?.execution.arguments[index]?.value}
            value={typed[index] ?? ""}
            onInput={({ currentTarget }) => type(index, currentTarget.value)}
          />
        </label>
      ))}
      {run && (
        <output>
          <Message text={sentence(ending(run, "it"))} />
        </output>
      )}
      <span class="gap" />
      {hasOtherMain && <Action label="Run main" run={() => choose({ function: "main" })} />}
    </div>
  );
}

function Position({ trace: { run, taken } }: { trace: Trace }): JSX.Element | null {
  const { path = [], is_path_cut } = run?.execution ?? {};
  const { block, name, value } = path[taken - 1] ?? {};
  if (!block) return null;
  return (
    <div class="bar stepper">
      <Slider
        unit="instruction"
        min={1}
        max={path.length}
        value={taken}
        moveBy={stepAlong}
        moveTo={(taken) => look({ taken })}
      />
      <span class="position">
        {taken} of {is_path_cut && "the first "}
        {path.length}, in <code>{block}</code>
        {name && value && <Message text={`: \`${name} = ${value}\``} />}
      </span>
    </div>
  );
}
