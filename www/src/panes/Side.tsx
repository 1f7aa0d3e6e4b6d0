// The tall list beside the graph. It is there only while it has something to say.

import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { LessonBar } from "../chrome/LessonBar";
import { Message } from "../chrome/Message";
import { BugSwitches } from "../chrome/PassPicker";
import type { Panel } from "../generated/Panel";
import { lesson } from "../lessons";
import { inspection, isLog, survey } from "../state/view";
import { LogStages } from "./LogStages";
import { Stages } from "./Stages";

export const hasStages = computed(() => isLog.value || (survey.value?.stages.length ?? 0) > 1);

export function Side(): JSX.Element | null {
  if (!hasStages.value && !lesson.value) return null;
  const panel = inspection.value?.panel;
  return (
    <aside class="side" aria-label="Stages and steps">
      <LessonBar />
      <BugSwitches />
      {hasStages.value && (isLog.value ? <LogStages /> : <Stages />)}
      {panel && <PassState {...panel} />}
    </aside>
  );
}

/** The pass's own state at a step, such as its worklist. */
function PassState({ title, rows }: Panel): JSX.Element {
  return (
    <section class="pass-state" aria-label={title}>
      <h2>
        <Message text={title} />
      </h2>
      <ol {...{ tabindex: 0 }}>
        {rows.map(({ label, text, tone }, index) => (
          <li key={`${index} ${label}`} class={tone}>
            <b>{label}</b>
            <code>{text.replaceAll("`", "")}</code>
          </li>
        ))}
      </ol>
    </section>
  );
}
