import type { JSX } from "preact";
import { examples } from "../examples";
import type { PassSummary } from "../generated/PassSummary";
import { survey } from "../state/view";
import { Copyable, Dialog } from "./Dialog";
import { PASTE_KEYS } from "./Header";
import { SHORTCUTS } from "./keys";

const IN_THE_GRAPH = [
  [PASTE_KEYS, "Paste a new text, from anywhere"],
  ["↓ ↑", "In the graph: follow an edge"],
  ["← →", "With a block chosen: the other ends of its fork"],
  ["Shift ↓ ↑", "Choose an instruction and its value"],
  ["Enter", "Fold or unfold the block"],
];

export function Help(): JSX.Element {
  const keys = [...SHORTCUTS.map(({ shown, does }) => [shown, does]), ...IN_THE_GRAPH];
  return (
    <Dialog title="Help">
      <p>
        Paste LLVM IR, MIR, ClangIR, Swift SIL, C or C++, a whole bug report, or a pass log. Choose a pass to
        see what it does and why, and put its upstream bug back to see which path goes wrong. Nothing leaves
        your browser.
      </p>
      <h3>Reading the graph</h3>
      <p>
        A thick edge that runs up the left is a back edge. A diamond starts a critical edge. A dotted edge
        unwinds, and a dashed one does not exist. A number in a circle counts blocks that only jump: click it
        to see them. In a block, <code>+</code> is added, <code>−</code> removed, <code>↕</code> moved and{" "}
        <code>~</code> changed. Red is a fault, amber what a step or a warning is about, and blue what you
        have chosen. The wheel scrolls, and with Ctrl it zooms.
      </p>
      <h3>Input from your own code</h3>
      {survey.value?.passes.map((pass) => (
        <Recipe key={pass.pass} {...pass} />
      ))}
      <h3>Keys</h3>
      <dl class="keys">
        {keys.map(([key, does]) => (
          <div key={does}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
      <p class="quiet">Edgecase {VERSION}. MIT licence.</p>
    </Dialog>
  );
}

/** A recipe is a phrase, which may end in a command in backticks. */
function Recipe({ pass, recipe }: PassSummary): JSX.Element {
  const starter = examples.find(({ passes, starter }) => starter && passes.at(-1) === pass);
  const [words, command] = recipe.split("`");
  return (
    <div>
      <p>
        <code>{pass}</code>: edit <a href={`#example=${starter?.name}`}>its starter</a>, or paste {words}
        {!command && "."}
      </p>
      {command && <Copyable name={`${pass} command`} text={command} rows={Math.ceil(command.length / 44)} />}
    </div>
  );
}
