import { Change, MergeView, unifiedMergeView } from "@codemirror/merge";
import { EditorView } from "@codemirror/view";
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { outputLanguageOf } from "../editor/languages";
import { basics, readOnly } from "../editor/setup";
import type { Diff } from "../generated/Diff";
import { goToStage } from "../state/selection";
import { dialect, inspection, isBusy, isLog, isStale, stage, step, survey } from "../state/view";
import { Action } from "./Notices";

/** With less room, the old lines stand above the new. */
const TWO_COLUMNS = 900;

/** The chosen function before and after. The engine finds the changes, since it knows what is mere renumbering. */
export function DiffPane(): JSX.Element {
  const [pane, parent] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const isWide = useSignal(false);
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(() => {
      isWide.value = (pane.current?.clientWidth ?? 0) >= TWO_COLUMNS;
    });
    if (pane.current) resizes.observe(pane.current);
    return () => resizes.disconnect();
  }, []);

  const diff = inspection.value?.diff;
  useEffect(() => {
    const view = diff && parent.current && draw(diff, parent.current, isWide.value);
    return () => view?.destroy();
    // Another answer with the same two texts, such as a verdict, must leave the reader's place alone.
  }, [diff?.before, diff?.after, isWide.value]);

  return (
    <div class={`pane ${isStale.value ? "stale" : ""}`} ref={pane}>
      {diff ? (
        <Caption isSame={diff.changes.length === 0} />
      ) : (
        !isBusy.value && <p class="empty">{whyNone()}</p>
      )}
      <div class="code diff" ref={parent} />
    </div>
  );
}

function draw(diff: Diff, parent: HTMLElement, isWide: boolean): MergeView | EditorView {
  const extensions = (label: string) => [
    basics(label),
    readOnly,
    EditorView.lineWrapping,
    outputLanguageOf(dialect.peek()),
  ];
  const shared = {
    collapseUnchanged: diff.changes.length ? { margin: 6, minSize: 12 } : undefined,
    diffConfig: { override: () => diff.changes.map((change) => new Change(...change)) },
  };
  if (isWide) {
    const side = (doc: string, label: string) => ({ doc, extensions: extensions(label) });
    return new MergeView({ parent, a: side(diff.before, "Before"), b: side(diff.after, "After"), ...shared });
  }
  const old = unifiedMergeView({ original: diff.before, mergeControls: false, ...shared });
  return new EditorView({ parent, doc: diff.after, extensions: [extensions("Diff"), old] });
}

function whyNone(): string {
  return isLog.value
    ? "There is no earlier stage to compare this one with."
    : "Choose a pass to see what it changes.";
}

/** Whose changes these are. */
function Caption({ isSame }: { isSame: boolean }): JSX.Element {
  const pass = survey.value?.stages[isLog.value ? stage.value : Math.max(1, stage.value)]?.pass;
  const who = step.value === null ? pass : `Step ${step.value} alone`;
  return (
    <p class="aside">
      <span>{isSame ? `${who} changed nothing in this function.` : `${who} made these changes.`}</span>
      {step.value !== null && <Action label="Show the whole pass" run={() => goToStage(stage.value)} />}
    </p>
  );
}
