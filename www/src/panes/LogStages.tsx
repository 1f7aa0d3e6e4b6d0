// The stages of the chosen function in a pass log.

import type { JSX } from "preact";
import { shareTwoStages } from "../chrome/Share";
import { engine } from "../engine/engine";
import type { StageSummary } from "../generated/StageSummary";
import { goToStage, selectAt, turnStage } from "../state/selection";
import { ofThisText, selection } from "../state/store";
import { subjectQuestion as question, subjectText as text } from "../state/subject";
import { isEmbedded, notice } from "../state/ui";
import { settled, stage, survey } from "../state/view";
import { ErrorCount, IconButton, SideBySide, useRowInView } from "./rows";

const SHORT = { proved: "proved", "no-difference-found": "none found", "not-compared": "not compared" };

const filter = ofThisText("", "another text");
const showsUnchanged = ofThisText(false, "another text");

export function LogStages(): JSX.Element {
  const { stages = [], unchecked = 0 } = survey.value ?? {};
  const own = [...stages.entries()]
    .filter(([, each]) => each.function === stages[stage.value]?.function)
    .map(([index, each], place) => ({ ...each, index, number: place + 1 }));
  const unchanged = own.filter(({ is_changed }) => !is_changed).length;

  const isShort = stages.length <= 2;

  const wanted = filter.value.trim().toLowerCase();
  const listed = own.filter(({ index, pass, is_changed }) => {
    const isCurrent = index === stage.value;
    return pass.toLowerCase().includes(wanted) && (is_changed || isCurrent || showsUnchanged.value);
  });
  const list = useRowInView(`${stage.value} ${listed.length}`);

  return (
    <section class={`stages log ${isShort ? "short" : ""}`} aria-label="Stages">
      <div class="bar stepper">
        <span class="group">
          <IconButton label="Previous change" sign="‹" run={() => turnStage(-1)} />
          <IconButton label="Next change" sign="›" run={() => turnStage(1)} />
        </span>
        <span class="gap" />
        <SideBySide />
      </div>
      {(!isShort || unchanged > 0) && <Filter unchanged={unchanged} />}
      <ul class="list" ref={list}>
        {listed.length === 0 && <li class="clean">No stage in the list has that name.</li>}
        {listed.map(({ index, number, ...each }) => (
          <li key={index} data-stage={each.pass} class={each.is_changed ? "" : "unchanged"}>
            <button type="button" aria-current={index === stage.value} onClick={() => goToStage(index)}>
              <span class="place">{number}</span>
              <span class="words" title={each.pass}>
                {each.pass}
                {each.is_fragment && <span class="quiet"> (in part)</span>}
              </span>
              {index < stages.length - unchecked ? <Verdict {...each} /> : <span class="count">…</span>}
            </button>
          </li>
        ))}
      </ul>
      <div class="bar log-actions">
        {unchecked > 0 && <output>{unchecked} stages to check…</output>}
        {selection.value.op !== null && (
          <button type="button" onClick={followInstruction}>
            Next stage that touches it
          </button>
        )}
        {own[0]?.index !== stage.value && !isEmbedded && !isShort && (
          <button type="button" onClick={shareTwoStages}>
            Share these two stages
          </button>
        )}
      </div>
    </section>
  );
}

function Filter({ unchanged }: { unchanged: number }): JSX.Element {
  return (
    <div class="bar filter">
      <input
        type="search"
        aria-label="Filter the stages"
        placeholder="Filter by pass"
        value={filter.value}
        onInput={({ currentTarget }) => {
          filter.value = currentTarget.value;
        }}
      />
      {unchanged > 0 && (
        <label>
          <input
            type="checkbox"
            checked={showsUnchanged.value}
            onChange={() => {
              showsUnchanged.value = !showsUnchanged.value;
            }}
          />
          {unchanged} unchanged
        </label>
      )}
    </div>
  );
}

function Verdict({ is_changed, errors, findings, comparison }: StageSummary): JSX.Element {
  if (comparison?.verdict === "differs")
    return <span class={`count ${errors ? "bad" : "warning"}`}>differs</span>;
  if (!is_changed) return <span class="count">no change</span>;
  if (errors > 0) return <ErrorCount errors={errors} />;
  if (findings.some(({ severity }) => severity === "warning"))
    return <span class="count warning">warning</span>;
  if (comparison) {
    return (
      <span class="count" title={comparison.reason}>
        {SHORT[comparison.verdict]}
      </span>
    );
  }
  if (findings.some(({ code }) => code === "not-checked")) return <span class="count">partly checked</span>;
  return <ErrorCount errors={0} />;
}

async function followInstruction(): Promise<void> {
  const touched = await engine
    .ask(text.peek(), "nextTouch", question.peek(), selection.peek())
    .catch(() => null);
  notice.value = { text: "No later stage touches that instruction" };
  if (!touched) return;
  notice.value = {
    text: `\`${survey.peek()?.stages[touched.stage]?.pass}\` ${touched.how} that instruction`,
  };
  goToStage(touched.stage);
  await settled();
  if (touched.how !== "removed") selectAt(touched.from);
}
