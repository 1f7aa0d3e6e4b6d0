import { Compartment } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { computed, effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { CopyButton } from "../chrome/Dialog";
import { outputLanguageOf } from "../editor/languages";
import { basics, highlight, readOnly, scrollTo } from "../editor/setup";
import { difference } from "../engine/difference";
import { excerpt } from "../engine/view";
import { chosenBlock, currentStep, inSource, select, spotAt } from "../state/selection";
import { selection } from "../state/store";
import { dialect, inspection, isStale } from "../state/view";

const language = new Compartment();
const outputText = computed(() => {
  const shown = inspection.value;
  return shown?.output ? excerpt(shown.appendix, shown.output.text) : "";
});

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
      if (outputText.value !== shown.text) {
        view.dispatch({
          // Replacing no more than that keeps the scroll position.
          changes: difference(shown.text, outputText.value),
          effects: language.reconfigure(outputLanguageOf(dialect.peek())),
        });
      }
      if (name !== shown.name) scrollTo(view, output.start, "start");
      shown = { text: outputText.value, name };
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
        <CopyButton text={outputText.value} label="Copy" />
      </span>
    </div>
  );
}
