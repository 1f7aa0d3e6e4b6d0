// The stages of the chosen function in a pass log.

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Message } from "../chrome/Message";
import { engine } from "../engine/engine";
import { selectAt } from "../state/selection";
import { question, selection, text } from "../state/store";
import { notice } from "../state/ui";
import { settled, stage, survey } from "../state/view";
import { ErrorCount, goToStage, turnStage } from "./Stages";

export function LogStages(): JSX.Element {
  const list = useRef<HTMLUListElement>(null);
  const stages = survey.value?.stages ?? [];
  const own = [...stages.entries()].filter(([, each]) => each.function === stages[stage.value]?.function);
  useEffect(
    () => list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    [stage.value],
  );
  return (
    <ul class="list steps" ref={list}>
      {own.map(([index, { pass, is_changed, is_fragment, errors, findings }], place) => {
        const first = findings.find(({ severity }) => severity === (errors ? "error" : "warning"));
        return (
          <li key={index} data-stage={pass} class={is_changed ? "" : "unchanged"}>
            <button type="button" aria-current={index === stage.value} onClick={() => goToStage(index)}>
              <span class="place">{place + 1}</span>
              <span class="words">
                {pass}
                {is_fragment && " (one loop)"}
                {!is_changed && ", no change"}
                {first && is_changed && (
                  <small>
                    <Message text={first.message} />
                  </small>
                )}
              </span>
              {errors > 0 ? (
                <ErrorCount errors={errors} />
              ) : (
                first && <span class="count warning">warning</span>
              )}
            </button>
          </li>
        );
      })}
    </ul>
  );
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

export function LogTools(): JSX.Element {
  const unchecked = survey.value?.unchecked ?? 0;
  return (
    <span class="stepper">
      {unchecked > 0 && <output>{unchecked} stages to check…</output>}
      <button
        type="button"
        disabled={selection.value.op === null}
        title="Choose an instruction first"
        onClick={followInstruction}
      >
        Next stage that touches it
      </button>
      <span class="group">
        <button
          type="button"
          aria-label="Previous change"
          title="Previous change"
          onClick={() => turnStage(-1)}
        >
          ‹
        </button>
        <button type="button" aria-label="Next change" title="Next change" onClick={() => turnStage(1)}>
          ›
        </button>
      </span>
    </span>
  );
}
