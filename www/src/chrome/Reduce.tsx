// Shrinks the text in a worker of its own, so that it can be stopped at any moment.

import { computed, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { draftId } from "../drafts/autosave";
import { Engine, messageOf } from "../engine/engine";
import type { Progress } from "../generated/Progress";
import type { Question } from "../generated/Question";
import { Notice } from "../panes/Notices";
import { choose, open, paste, state, toSketch, viewpoint } from "../state/store";
import { subjectText } from "../state/subject";
import { notice, showDialog } from "../state/ui";
import { answer, effectiveOptions, inspection, isLog, isStale, ownFindings } from "../state/view";
import { CopyButton, Dialog } from "./Dialog";

const SLICE_MS = 150;

/** The finding that is lit, or else the first, if it is one that a smaller text can have. */
export const reducible = computed(() => {
  const { findings = [], lit } = (isStale.value ? null : inspection.value) ?? {};
  const { problem, stage = 0, survey } = answer.value?.view ?? {};
  const listed = survey?.stages[stage] ? ownFindings.value : problem?.code === "syntax" ? [problem] : [];
  const finding = findings[lit ?? -1] ?? listed.find(({ severity }) => severity !== "note");
  // What has moved needs the whole log, and a verifier's words are only quoted.
  const isOwn = finding?.severity === "error" || finding?.code === "miscompile" || !isLog.value;
  return finding && isOwn && finding.severity !== "note" && finding.code !== "verifier" ? finding : null;
});

/** With the options that bring the finding out. */
function task(): { code: string; asked: Question } {
  const finding = reducible.peek();
  const options = { ...effectiveOptions.peek(), function: finding?.function || null };
  return { code: finding?.code ?? "", asked: { options, viewpoint: viewpoint.peek() } };
}

export function Reduce(): JSX.Element {
  const [{ code, asked }, worker] = useMemo(() => [task(), new Engine()] as const, []);
  const [progress, failure, isRunning] = [
    useSignal<Progress | null>(null),
    useSignal<string | null>(null),
    useSignal(true),
  ];
  const stop = (): void => {
    isRunning.value = false;
    worker.stop();
  };
  useEffect(() => {
    const run = async (): Promise<void> => {
      await worker.ask(subjectText.peek(), "startReducing", asked, code);
      while (isRunning.peek() && !progress.peek()?.is_done)
        progress.value = await worker.call("reduce", SLICE_MS);
    };
    const fail = (error: unknown): void => {
      if (isRunning.peek()) failure.value = messageOf(error);
    };
    void run().catch(fail).finally(stop);
    return stop;
  }, []);

  const use = (): void => {
    const old = state.peek();
    const oldDraft = draftId();
    paste(progress.value?.best ?? old.text);
    choose({ passes: asked.options.passes, bugs: asked.options.bugs }, {}, "look");
    const undo = (): void => open(toSketch(old), oldDraft ?? undefined);
    notice.value = { text: "The text has been reduced", action: { label: "Undo", run: undo } };
    showDialog(null);
  };
  const { best = "", tries = 0, lines, is_done } = progress.value ?? {};
  const verdict = isRunning.value ? "Reducing…" : is_done ? "Done." : "Stopped.";
  if (failure.value && !best) {
    return (
      <Dialog title="Reduce">
        <Notice tone="error" text={`This cannot be reduced: ${failure.value}`} />
      </Dialog>
    );
  }
  return (
    <Dialog title="Reduce">
      <p role="status">
        <b>{verdict}</b> {lines && `${lines[0]} lines are now ${lines[1]}, after ${tries} tries. `}
        The finding <code>{code}</code> stays, and no new error appears.
      </p>
      {failure.value && <Notice tone="error" text={failure.value} />}
      <textarea
        class="preview"
        readOnly
        wrap="off"
        aria-label="The smallest text so far"
        value={best.slice(0, 50_000)}
      />
      <div class="bar">
        <button type="button" disabled={!isRunning.value} onClick={stop}>
          Stop
        </button>
        <span class="gap" />
        <CopyButton text={best} label="Copy" />
        <button type="button" class="primary" disabled={!best} onClick={use}>
          Use this text
        </button>
      </div>
    </Dialog>
  );
}
