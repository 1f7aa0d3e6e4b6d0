// What a teacher makes in the page: a lesson, or an exercise.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Dialog } from "../chrome/Dialog";
import { Tabs } from "../chrome/Tabs";
import { ExerciseForm } from "./ExerciseForm";
import { LessonForm } from "./LessonForm";

const kind = signal<"lesson" | "exercise">("lesson");

export function Teach(): JSX.Element {
  return (
    <Dialog title="Teach" class="teach">
      <Tabs
        label="What to make"
        tabs={[
          ["lesson", "Your lesson"],
          ["exercise", "Homework"],
        ]}
        chosen={kind.value}
        onChoose={(chosen) => {
          kind.value = chosen;
        }}
      />
      {kind.value === "lesson" ? <LessonForm /> : <ExerciseForm />}
    </Dialog>
  );
}
