import { Compartment } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { CopyButton } from "../chrome/Dialog";
import { outputLanguageOf } from "../editor/languages";
import { basics, highlight, readOnly, scrollTo } from "../editor/setup";
import { chosenBlock, currentStep, inSource, select, spotAt } from "../state/selection";
import { selection } from "../state/store";
import { dialect, inspection, isStale } from "../state/view";

const language = new Compartment();

/** The whole module at the stage or step on show. */
export function OutputPane(): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const onCursor = EditorView.updateListener.of(({ transactions, state }) => {
      if (!transactions.some((transaction) => transaction.isUserEvent("select"))) return;
      const spot = spotAt(
        state.selection.main.head,
        (_, { block, op }) => inspection.peek()?.output?.ops[block]?.[op],
      );
      if (spot) queueMicrotask(() => select(spot));
    });
    const view = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [basics("Output"), readOnly, language.of([]), onCursor],
    });
    let shown = { text: "", name: "" };
    const stop = effect(() => {
      const { output, function: name = "", findings, lit } = inspection.value ?? {};
      if (!output) return;
      if (output.text !== shown.text) {
        view.dispatch({
          changes: difference(shown.text, output.text),
          effects: language.reconfigure(outputLanguageOf(dialect.peek())),
        });
      }
      if (name !== shown.name) scrollTo(view, output.start, "start");
      shown = { text: output.text, name };
      const place = currentStep.value ?? findings?.[lit ?? -1];
      const chosen = { block: chosenBlock.value, op: selection.value.op ?? 0 };
      const spot = chosen.block >= 0 && !currentStep.value ? chosen : place && spotAt(place.from, inSource);
      const range = spot && output.ops[spot.block]?.[spot.op];
      highlight(view, range ? [{ range, kind: "chosen" }] : []);
      if (range && !view.hasFocus) scrollTo(view, range[0]);
    });
    return () => {
      stop();
      view.destroy();
    };
  }, []);
  return (
    <div class={`pane ${isStale.value ? "stale" : ""}`}>
      {inspection.value?.output?.is_renumbered && (
        <p class="aside">Renumbered, so that LLVM reads it. The graph keeps the numbers of the steps.</p>
      )}
      <div class="code" ref={parent} />
      <span class="corner">
        <CopyButton text={inspection.value?.output?.text ?? ""} label="Copy" />
      </span>
    </div>
  );
}

/** Replacing only from the first difference on keeps the scroll position. */
function difference(old: string, now: string): { from: number; to: number; insert: string } {
  let from = 0;
  while (from < old.length && old[from] === now[from]) from++;
  return { from, to: old.length, insert: now.slice(from) };
}
