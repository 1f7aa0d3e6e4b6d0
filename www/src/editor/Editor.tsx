import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, Transaction } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, placeholder, type ViewUpdate } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { chosenSourceLine, hovered, inSource, spotAt, valueAt } from "../state/selection";
import { current, edit, generation, paste, text } from "../state/store";
import { pointedAt } from "../state/ui";
import { answer, inspection, isLog, isStale } from "../state/view";
import { fixedSource } from "../teach/fixedSource";
import { languageOf } from "./languages";
import { chosenPlace, editorDialect, followCursor, highlights, markers } from "./places";
import { basics, highlight, scrollTo } from "./setup";

const fromState = Annotation.define<true>();
const language = new Compartment();
/** What the editor holds, so that its own changes are not written back into it. */
let held = "";

export function Editor(): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        lintGutter(),
        basics("Reproducer"),
        history(),
        bracketMatching(),
        highlightSpecialChars(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        placeholder("Paste LLVM IR, MIR, ClangIR, Swift SIL, C or C++, a whole bug report, or a pass log."),
        language.of([]),
        fixedSource,
        EditorView.updateListener.of(report),
        EditorView.domEventHandlers({ pointermove: hover, pointerleave: hover, beforeinput: typeOver }),
      ],
    });
    const followers = [
      followText,
      followLanguage,
      followFindings,
      followSelection,
      followListing,
      followScroll,
      followPointing,
    ];
    const stops = followers.map((follow) => effect(() => follow(view)));
    return () => {
      for (const stop of stops) stop();
      view.destroy();
    };
  }, []);
  return <div class="code" ref={parent} />;
}

function report(update: ViewUpdate): void {
  if (update.transactions.some((transaction) => transaction.annotation(fromState))) return;
  if (update.docChanged) {
    const now = update.state.doc.toString();
    held = now;
    // Not from here: the state's followers update this editor too.
    queueMicrotask(() => (isPaste(update) ? paste(now) : edit(now, removedBy(update))));
  } else if (update.transactions.some((transaction) => transaction.isUserEvent("select"))) {
    const { head, empty } = update.state.selection.main;
    if (empty) queueMicrotask(() => followCursor(head));
  }
}

/** Whether a whole other text has been put in place of the old one. */
function isPaste({ changes, startState, transactions }: ViewUpdate): boolean {
  if (transactions.some((change) => change.isUserEvent("undo") || change.isUserEvent("redo"))) return false;
  let isWhole = false;
  changes.iterChanges((from, to, _start, _end, inserted) => {
    isWhole ||= from === 0 && to === startState.doc.length && inserted.length > 20;
  });
  return isWhole;
}

function removedBy({ changes, startState, transactions }: ViewUpdate): number {
  let removed = 0;
  changes.iterChangedRanges((from, to) => {
    removed += to - from;
  });
  // Of typing over a selection, the editor may report only the part that differs.
  const { from, to } = startState.selection.main;
  const isTyped = transactions.some((change) => change.isUserEvent("input.type"));
  return isTyped && removed > 0 ? Math.max(removed, to - from) : removed;
}

/** Left to itself, Chromium gives the new text the style of the old, which the content policy forbids. */
function typeOver({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

function hover(event: MouseEvent, view: EditorView): void {
  const name =
    event.type === "pointermove" &&
    event.target instanceof HTMLElement &&
    event.target.closest(".code-value")?.textContent;
  const offset = name ? view.posAtCoords(event) : null;
  hovered.value = name && offset !== null ? valueAt(spotAt(offset, inSource), name) : null;
}

/** A text that is opened is an edit like any other, so undo brings the old one back. */
function followText(view: EditorView): void {
  if (text.value === held) return;
  const isFirst = held === "";
  held = text.value;
  const changes = { from: 0, to: view.state.doc.length, insert: held };
  view.dispatch({
    changes,
    selection: { anchor: 0 },
    annotations: [fromState.of(true), isolateHistory.of("full"), Transaction.addToHistory.of(!isFirst)],
  });
  if (generation.peek() > 1) scrollTo(view, 0);
}

function followLanguage(view: EditorView): void {
  view.dispatch({ effects: language.reconfigure(languageOf(editorDialect.value)) });
}

function followFindings(view: EditorView): void {
  // Until there are new ones, the editor moves those that it has along.
  if (!markers.value || text.value !== held) return;
  const onOneLine = markers.value.map((marker) => {
    const line = view.state.doc.lineAt(Math.min(marker.from, held.length));
    return { ...marker, from: Math.min(marker.from, line.to), to: Math.min(marker.to, line.to) };
  });
  view.dispatch(setDiagnostics(view.state, onOneLine));
}

function followSelection(view: EditorView): void {
  highlight(view, highlights.value);
}

let listing = "";

/** In a report, a log or a long module, the function on show is brought on screen. */
function followListing(view: EditorView): void {
  const [now, shown] = [answer.value, inspection.value];
  if (now?.text !== held || !shown || isStale.value) return;
  const key = [now.generation, now.view.snippet, shown.function, isLog.value && now.view.stage].join();
  if (key === listing) return;
  listing = key;
  const start = now.view.survey.functions.find(({ name }) => name === shown.function)?.source?.[0];
  const offset = shown.findings[shown.lit ?? -1]?.from ?? start ?? shown.picture.blocks[0]?.source[0] ?? 0;
  const { top } = view.lineBlockAt(Math.min(offset, held.length));
  const { scrollTop, clientHeight } = view.scrollDOM;
  // On a phone the editor may be hidden, and have no height yet.
  const isSeen = scrollTop <= top && top < scrollTop + (clientHeight || innerHeight) * 0.8;
  if (!isSeen && (!view.hasFocus || current.peek()?.change.kind === "paste")) scrollTo(view, offset, "start");
}

function followScroll(view: EditorView): void {
  // Whoever has the source in view is reading that, and not the IR.
  const line = chosenSourceLine.value;
  const { top, height } = view.lineBlockAt(Math.min(line?.[0] ?? 0, view.state.doc.length));
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (line && scrollTop <= top && top + height <= scrollTop + clientHeight) return;

  const range = chosenPlace.value;
  if (range && !view.hasFocus) scrollTo(view, range[0]);
}

function followPointing(view: EditorView): void {
  const place = pointedAt.value;
  if (!place) return;
  // On a phone, the editor is only just being shown.
  requestAnimationFrame(() => {
    view.dispatch({ selection: { anchor: Math.min(place.offset, view.state.doc.length) } });
    scrollTo(view, place.offset, "start");
  });
}
