// The tall list beside the graph. It is there only while it has something to say.

import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { BugSwitches } from "../chrome/PassPicker";
import { inspection, isLog, survey } from "../state/view";
import { ExerciseBar } from "../teach/ExerciseBar";
import { exercise } from "../teach/exercises";
import { LessonBar } from "../teach/LessonBar";
import { lesson } from "../teach/lessons";
import { AnalysisSteps } from "./Analysis";
import { LogStages } from "./LogStages";
import { PassState } from "./PassState";
import { Stages } from "./Stages";

export const hasStages = computed(() => {
  if (inspection.value?.study) return true;
  return !exercise.value && (isLog.value || (survey.value?.stages.length ?? 0) > 1);
});

export function Side(): JSX.Element | null {
  if (!hasStages.value && !lesson.value && !exercise.value) return null;
  const { panel, study } = inspection.value ?? {};
  return (
    <aside class="side" aria-label="Stages and steps">
      <LessonBar />
      <ExerciseBar />
      <BugSwitches />
      {hasStages.value && (study ? <AnalysisSteps /> : isLog.value ? <LogStages /> : <Stages />)}
      {panel && !study && <PassState {...panel} />}
    </aside>
  );
}
