// Keys that work wherever no text is being typed.

import { zoom } from "../graph/Canvas";
import { chooseTab } from "../panes/Toolbar";
import { stepAlong } from "../panes/TracePane";
import { stepBy, turnStage } from "../state/selection";
import { look, viewpoint } from "../state/store";
import { dialog, isPresenting, isRevealed, present, showDialog, toggleEditor } from "../state/ui";
import { inspection, isLog } from "../state/view";
import { lesson, turnLesson } from "../teach/lessons";
import { toggleBugs } from "./PassPicker";

type Shortcut = { keys: string[]; shown: string; does: string; run: (which: number) => void };

const way = (which: number): 1 | -1 => (which % 2 ? 1 : -1);

function turn(by: 1 | -1): void {
  const { trace, study } = inspection.peek() ?? {};
  if (trace) stepAlong(by);
  else if (isLog.peek() && !study) turnStage(by);
  else stepBy(by);
}

function shortcut(shown: string, does: string, run: Shortcut["run"], keys = shown.split(" ")): Shortcut {
  return { keys, shown, does, run };
}

export const SHORTCUTS: Shortcut[] = [
  shortcut(
    "← →",
    "Previous or next step, stage of a log, or instruction of a run",
    (which) => turn(way(which)),
    ["ArrowLeft", "ArrowRight"],
  ),
  shortcut(
    "PgUp PgDn",
    "Previous or next stop of a lesson; else as ← →",
    (which) => (lesson.peek() ? turnLesson : turn)(way(which)),
    ["PageUp", "PageDown"],
  ),
  shortcut("[ ]", "Previous or next stage", (which) => turnStage(way(which))),
  shortcut("s", "Side by side", () => look({ both: !viewpoint.peek().both })),
  shortcut("b", "Put the bug back, or take it out", toggleBugs),
  shortcut("1 2 3 4", "Graph, Output, Diff, Run", chooseTab),
  shortcut("f", "Fit the graph", () => zoom("fit")),
  shortcut("- +", "Zoom", (which) => zoom(which ? 1.3 : 1 / 1.3), ["-", "+", "="]),
  shortcut("/", "Find in the graph", () => document.getElementById("graph-search")?.focus()),
  shortcut("p", "Present, or stop", () => present(!isPresenting.peek())),
  shortcut("r", "While presenting: reveal the findings", () => {
    isRevealed.value = !isRevealed.peek();
  }),
  shortcut("e", "Hide or show the editor", toggleEditor),
  shortcut("?", "This help", () => showDialog("help")),
];

/** Many layouts type signs such as `[` with Alt or AltGr. With any other key, those are the browser's. */
function isForBrowser({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return metaKey || (altKey ? !/^\W$/.test(key) : ctrlKey);
}

export function listenForKeys(): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isForBrowser(event) || dialog.peek()) return;
    // A menu or a slider that has the focus keeps only the keys that are no shortcuts.
    const target = event.target as HTMLElement;
    const isTyping = target.closest(
      "input[type=search], input[type=text], textarea, .source .cm-editor, .cm-panels",
    );
    if (event.key === "Escape") {
      if (isTyping) target.blur();
      else present(false);
    }

    // In the output and the diff, arrows and pages move the cursor.
    const isReading = target.closest(".cm-editor") && /^(Arrow|Page)/.test(event.key);
    const found = SHORTCUTS.find(({ keys }) => keys.includes(event.key));
    if (!found || isTyping || isReading) return;
    event.preventDefault();
    found.run(found.keys.indexOf(event.key));
  });
}
