// In an exercise, the editor leaves `@src` alone.

import { type ChangeSpec, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { exercise } from "./exercises";

function fixedLength({ doc }: EditorState): number {
  const source = exercise.peek()?.source ?? "";
  return doc.sliceString(0, source.length) === source ? source.length : 0;
}

/** Whatever is typed or pasted over it goes below it. */
const keep = EditorState.transactionFilter.of((transaction) => {
  const length = fixedLength(transaction.startState);
  const isByHand = ["input", "delete", "move"].some((event) => transaction.isUserEvent(event));
  if (length === 0 || !isByHand || !transaction.changes.touchesRange(0, length - 1)) return transaction;

  const changes: ChangeSpec[] = [];
  transaction.changes.iterChanges((from, to, _start, _end, insert) => {
    const start = Math.max(from, length);
    if (to > length) changes.push({ from: start, to, insert });
  });
  const clipped = transaction.startState.changes(changes);
  const anchor = clipped.mapPos(transaction.startState.selection.main.to, 1);
  return { changes: clipped, selection: { anchor }, userEvent: "input" };
});

const shade = EditorView.decorations.compute(["doc"], (state) => {
  const count = state.doc.lineAt(fixedLength(state)).number - 1;
  const lines = Array.from({ length: count }, (_, index) => state.doc.line(index + 1).from);
  return Decoration.set(lines.map((from) => Decoration.line({ class: "is-fixed" }).range(from)));
});

export const fixedSource: Extension = [keep, shade];
