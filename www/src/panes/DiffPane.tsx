import { Change, MergeView } from "@codemirror/merge";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { outputLanguageOf } from "../editor/languages";
import { basics, readOnly } from "../editor/setup";
import { dialect, inspection, isBusy, isLog, isStale } from "../state/view";

/** The chosen function before and after. The engine finds the changes, since it knows what is mere renumbering. */
export function DiffPane(): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const diff = inspection.value?.diff;
  useEffect(() => {
    if (!diff || !parent.current) return;
    const side = (doc: string, label: string) => ({
      doc,
      extensions: [basics(label), readOnly, outputLanguageOf(dialect.peek())],
    });
    const view = new MergeView({
      parent: parent.current,
      a: side(diff.before, "Before"),
      b: side(diff.after, "After"),
      highlightChanges: false,
      collapseUnchanged: diff.changes.length ? { margin: 6, minSize: 12 } : undefined,
      diffConfig: { override: () => diff.changes.map((change) => new Change(...change)) },
    });
    return () => view.destroy();
  }, [diff]);
  return (
    <div class={`pane ${isStale.value ? "stale" : ""}`}>
      {!diff && !isBusy.value && (
        <p class="empty">
          {isLog.value
            ? "There is no earlier stage to compare this one with."
            : "Choose a pass to see what it changes."}
        </p>
      )}
      {diff?.changes.length === 0 && (
        <p class="aside">Nothing changed in this function.{!isLog.value && " The steps say why."}</p>
      )}
      <div class="code diff" ref={parent} />
    </div>
  );
}
