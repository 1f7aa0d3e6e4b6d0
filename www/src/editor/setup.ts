// What the editor, the output and the diff have in common.

import { syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import { StyleModule } from "style-mod";
import type { Range } from "../state/selection";

// CodeMirror writes a <style> element, which the content policy forbids, unless its root has no head.
// So it gets a stand-in for the document that only adopts style sheets.
const mount = StyleModule.mount;
const sheets = {
  defaultView: window,
  get adoptedStyleSheets(): CSSStyleSheet[] {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(all: CSSStyleSheet[]) {
    document.adoptedStyleSheets = all;
  },
};
StyleModule.mount = (_root, modules) => mount(sheets as unknown as Document, modules);

const classes = tagHighlighter([
  { tag: tags.keyword, class: "code-opcode" },
  { tag: tags.variableName, class: "code-value" },
  { tag: tags.labelName, class: "code-block" },
  { tag: tags.macroName, class: "code-symbol" },
  { tag: tags.typeName, class: "code-type" },
  { tag: [tags.string, tags.number], class: "code-literal" },
  { tag: tags.comment, class: "code-comment" },
]);

export type Highlight = { range: Range; kind: "chosen" | "definition" | "use" };

const setHighlights = StateEffect.define<Highlight[]>();

const highlights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, { changes, effects, newDoc }) {
    const marks = effects.find((effect) => effect.is(setHighlights))?.value as Highlight[] | undefined;
    if (!marks) return old.map(changes);
    // Only the first line of each, since an op may hold whole regions.
    const inside = marks.filter(({ range }) => range[0] < range[1] && range[1] <= newDoc.length);
    const ranges = inside.map(({ range: [from, to], kind }) => ({
      from,
      to: Math.min(to, newDoc.lineAt(from).to),
      kind,
    }));
    const marked = ranges.filter(({ from, to }) => from < to);
    return Decoration.set(
      marked.map(({ from, to, kind }) => Decoration.mark({ class: `is-${kind}` }).range(from, to)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function highlight(view: EditorView, marks: Highlight[]): void {
  view.dispatch({ effects: setHighlights.of(marks) });
}

export function scrollTo(view: EditorView, offset: number, y: "nearest" | "start" = "nearest"): void {
  const line = view.state.doc.lineAt(Math.min(offset, view.state.doc.length));
  view.dispatch({ effects: EditorView.scrollIntoView(line.from, { y, yMargin: 40 }) });
}

export function basics(label: string): Extension {
  return [
    lineNumbers(),
    syntaxHighlighting(classes),
    highlights,
    search({ top: true }),
    keymap.of(searchKeymap),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}

export const readOnly: Extension = EditorState.readOnly.of(true);
