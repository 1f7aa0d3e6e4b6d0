// What stays on show from one view to the next, while the user types.

import type { Question } from "../generated/Question";
import type { View } from "../generated/View";

/** Whether both ask for the function that is `shown`, and for the same analysis of it. */
export function asksTheSame(one: Question, other: Question, shown: string | undefined): boolean {
  const key = ({ options, viewpoint }: Question): string =>
    JSON.stringify([{ ...options, function: options.function ?? shown }, viewpoint.analysis]);
  return key(one) === key(other);
}

/** The function of the view `before` an edit, if the one `after` leaves it only because it is broken or renamed. */
export function functionToKeep(before: View, after: View): string | null {
  const name = before.inspection?.function ?? before.problem?.function;
  const [old, now] = [before.survey.functions, after.survey.functions];
  if (!after.inspection || before.snippet !== after.snippet || old.length !== now.length) return null;

  const kept = now[old.findIndex((each) => each.name === name)]?.name ?? null;
  const isRenamed = now.every((each) => each.name !== name);
  const isBroken = after.survey.stages[0]?.findings.some(
    (it) => ["syntax", "limit"].includes(it.code) && it.function === name,
  );
  return kept !== after.inspection.function && (isRenamed || isBroken) ? kept : null;
}
