// Turning Clang on and off for the text on show.

import { engine } from "../engine/engine";
import { choose, generation, look, options, selection, text } from "../state/store";
import { phonePane } from "../state/ui";
import { answer } from "../state/view";
import { usesClang } from "./compile";
import { downloadClang } from "./download";
import { initialFlags } from "./flags";

/** What was chosen in the output of one compiler means nothing in that of the other. */
const AFRESH = { passes: [], bugs: [], function: null };
const FROM_THE_START = { stage: null, compares: false, both: false, tab: "graph" } as const;

/** Only for a click on a button that names the size of the download. */
export async function compileWithClang(): Promise<void> {
  phonePane.value = "result";
  if (!usesClang.peek()) {
    const [view, before] = [answer.peek()?.view, generation.peek()];
    const snippet = view && view.survey.snippets.length > 1 ? view.snippet : null;
    const program = await engine.call("programOf", text.peek(), { dialect: options.peek().dialect, snippet });
    if (before !== generation.peek()) return;
    const clang = { flags: initialFlags(text.peek(), program), snippet };
    choose({ ...AFRESH, snippet: null }, { ...FROM_THE_START, clang });
  }
  await downloadClang();
}

export function leaveClang(): void {
  const snippet = selection.peek().clang?.snippet ?? null;
  choose({ ...AFRESH, snippet }, { ...FROM_THE_START, clang: null });
}

/** Other flags give other stages. */
export function setFlags(flags: string): void {
  const clang = { snippet: selection.peek().clang?.snippet ?? null, flags };
  if (options.peek().snippet !== null) choose({ snippet: null, passes: [], bugs: [] }, {}, "look");
  look({ clang, stage: null, step: null, finding: null, op: null });
}
