// Keys that work wherever no text is being typed.

import { zoom } from "../graph/GraphPane";
import { lesson, turnLesson } from "../lessons";
import { TABS } from "../panes/Result";
import { turnStage } from "../panes/Stages";
import { stepBy } from "../state/selection";
import { look, viewpoint } from "../state/store";
import { dialog, isPresenting, isRevealed, present, showDialog, showsEditor } from "../state/ui";
import { isLog } from "../state/view";
import { toggleBugs } from "./PassPicker";

type Shortcut = { keys: string[]; shown: string; does: string; run: (which: number) => void };

const way = (which: number): 1 | -1 => (which % 2 ? 1 : -1);

function shortcut(shown: string, does: string, run: Shortcut["run"], keys = shown.split(" ")): Shortcut {
  return { keys, shown, does, run };
}

export const SHORTCUTS: Shortcut[] = [
  shortcut(
    "← →",
    "Previous or next step, or stage of a log",
    (which) => (isLog.peek() ? turnStage : stepBy)(way(which)),
    ["ArrowLeft", "ArrowRight"],
  ),
  shortcut(
    "PgUp PgDn",
    "Previous or next stop of a lesson, or step",
    (which) => (lesson.peek() ? turnLesson : stepBy)(way(which)),
    ["PageUp", "PageDown"],
  ),
  shortcut("[ ]", "Previous or next stage", (which) => turnStage(way(which))),
  shortcut("s", "Side by side", () => look({ both: !viewpoint.peek().both })),
  shortcut("b", "Put the bug back, or take it out", toggleBugs),
  shortcut("1 2 3 4", "Graph, Output, Diff, Run", (which) => look({ tab: TABS[which]?.[0] })),
  shortcut("f", "Fit the graph", () => zoom("fit")),
  shortcut("- +", "Zoom", (which) => zoom(which ? 1.3 : 1 / 1.3), ["-", "+", "="]),
  shortcut("/", "Find in the graph", () => document.getElementById("graph-search")?.focus()),
  shortcut("p", "Present, or stop", () => present(!isPresenting.peek())),
  shortcut("r", "While presenting: reveal the findings", () => {
    isRevealed.value = !isRevealed.peek();
  }),
  shortcut("e", "While presenting: show the editor", () => {
    showsEditor.value = !showsEditor.peek();
  }),
  shortcut("?", "This help", () => showDialog("help")),
];

export function listenForKeys(): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || dialog.peek()) return;
    const target = event.target as HTMLElement;
    const isSliding = target.matches("[type=range]") && /^(Arrow|Page)/.test(event.key);
    const isTyping = isSliding || target.closest("input[type=search], textarea, select, .cm-editor");
    if (event.key === "Escape") {
      if (isTyping) target.blur();
      else present(false);
    }
    const found = isTyping ? undefined : SHORTCUTS.find(({ keys }) => keys.includes(event.key));
    if (!found) return;
    event.preventDefault();
    found.run(found.keys.indexOf(event.key));
  });
}
