// The user's own functions first. Those of headers and libraries are folded until they are asked for.

import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { output } from "../clang/compile";
import type { FunctionSummary } from "../generated/FunctionSummary";
import { choose, ofThisText } from "../state/store";
import { answer, inspection, isLog, ownFindings, problem, survey } from "../state/view";
import { isConcealed } from "../teach/concealment";

const showsAll = ofThisText(false, "another text");
/** No function has this name. */
const UNFOLD = "\n";

/** A log of Clang's pipeline may be about one function, and then the others are known from its front end. */
const functions = computed(() => output.value?.functions ?? survey.value?.functions ?? []);

function isOwn({ name, is_library }: FunctionSummary): boolean {
  const written = output.value?.own ?? answer.value?.view.written?.functions.map(([name]) => name);
  return written?.length ? written.includes(name) : !is_library;
}

export function FunctionPicker(): JSX.Element | null {
  if (functions.value.length === 0) return null;
  const chosen = problem.value?.function || inspection.value?.function;
  const findings = isLog.value
    ? (survey.value?.stages.flatMap((each) => each.findings) ?? [])
    : ownFindings.value;
  const errors = findings.filter(({ severity }) => severity === "error" && !isConcealed.value);
  const faulty = new Set(errors.map((finding) => finding.function));

  const own = functions.value.filter(isOwn);
  const others = functions.value.filter((each) => !isOwn(each));
  const isListed = ({ name }: FunctionSummary): boolean =>
    showsAll.value || own.length === 0 || name === chosen || faulty.has(name);
  const folded = others.length - others.filter(isListed).length;

  const option = ({ name, title }: FunctionSummary): JSX.Element => (
    <option key={name} value={name}>
      {title.slice(0, 120)}
      {faulty.has(name) ? " (error)" : ""}
    </option>
  );
  const onChange = ({ currentTarget: menu }: { currentTarget: HTMLSelectElement }): void => {
    if (menu.value === UNFOLD) showsAll.value = true;
    else choose({ function: menu.value });
  };
  return (
    <select class="function" aria-label="Function" value={chosen} onChange={onChange}>
      {own.map(option)}
      {others.length > 0 && (
        <optgroup label="From headers and the compiler">
          {others.filter(isListed).map(option)}
          {folded > 0 && <option value={UNFOLD}>List {folded} more…</option>}
        </optgroup>
      )}
    </select>
  );
}
