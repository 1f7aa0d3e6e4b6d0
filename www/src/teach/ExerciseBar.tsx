// The task, and how the answer does.

import type { JSX } from "preact";
import { Message, sentence } from "../chrome/Message";
import type { Exercise } from "../generated/Exercise";
import type { Mark } from "../generated/Mark";
import { showDialog } from "../state/ui";
import { exercise, mark } from "./exercises";

export function ExerciseBar(): JSX.Element | null {
  if (!exercise.value) return null;
  return (
    <section class="lesson exercise" aria-label="Exercise">
      <h2>Exercise</h2>
      <p>
        <Message text={exercise.value.task} />
      </p>
      <p class="quiet">
        <Message text={rules(exercise.value)} />
      </p>
      <div aria-live="polite">
        <Outcome />
      </div>
      <div class="bar turns">
        <button type="button" onClick={() => showDialog("share")}>
          Hand in
        </button>
        <small>Your answer is a link.</small>
      </div>
    </section>
  );
}

function rules({ max_instructions: most, forbidden }: Exercise): string {
  const limits = [
    ...(most === null
      ? []
      : [`at most ${most} ${most === 1 ? "instruction" : "instructions"} besides \`ret\``]),
    ...(forbidden.length > 0 ? [`no ${forbidden.map((name) => `\`${name}\``).join(", ")}`] : []),
  ];
  return `Edit \`@tgt\`${limits.length > 0 ? `, with ${limits.join(", and ")}` : ""}. Only a proof counts.`;
}

function Outcome(): JSX.Element {
  if (!mark.value) return <p class="mark quiet">Marking…</p>;
  if (typeof mark.value === "string") return <p class="mark">This cannot be marked: {mark.value}.</p>;
  const { solved } = mark.value;
  return (
    <p class="mark" data-solved={String(solved)}>
      <b>{solved ? "Solved." : "Not solved."}</b> <Message text={words(mark.value)} />
    </p>
  );
}

function words({ verdict, reason, breaches, instructions }: Mark): string {
  const limit = breaches.join(", and ");
  if (verdict === "proved")
    return limit ? `It is proved, but ${limit}.` : "It is proved, and within the limits.";
  const why = verdict === "differs" ? `It is wrong ${reason}` : `There is no proof: ${reason}`;
  const size = limit ? ` Also, ${limit}.` : instructions > 0 ? " It is within the limits." : "";
  return sentence(why) + size;
}
