// Whether the stage on show does only what the one before it may do.

import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import type { Comparing } from "../generated/Comparing";
import type { Verdict } from "../generated/Verdict";
import { comparingFailure } from "../state/comparing";
import { answer, inspection, isStale } from "../state/view";
import { isConcealed } from "../teach/concealment";

const VERDICTS: Record<Verdict, string> = {
  proved: "Proved",
  differs: "Differs",
  "no-difference-found": "No difference found",
  "not-compared": "Not compared",
};

export function Comparison(): JSX.Element | null {
  const { comparison = null, findings = [] } = inspection.value ?? {};
  const comparing = answer.value?.view.comparing;
  if (isStale.value || (!comparison && !comparing)) return null;
  if (isConcealed.value) return null;

  // A difference is spelled out among the findings, just below.
  const isListed = findings.some(({ code }) => code === "miscompile");
  const reason = isListed ? "on the input below, which both versions have been run on" : comparison?.reason;
  return (
    <section class="comparison" aria-label="Comparison" aria-live="polite">
      {comparison && (
        <p data-verdict={comparison.verdict}>
          <b>{VERDICTS[comparison.verdict]}</b> <Message text={`${reason}.`} />
        </p>
      )}
      {comparing && <Progress {...comparing} />}
    </section>
  );
}

function Progress({ done, total }: Comparing): JSX.Element {
  if (comparingFailure.value) return <p class="quiet">Comparing has stopped: {comparingFailure.value}.</p>;
  const words = total > 1 ? `Compared ${done} of ${total} changes` : "Comparing";
  return (
    <label class="quiet" aria-live="off">
      {words} <progress max={total} {...(total > 1 && { value: done })} />
    </label>
  );
}
