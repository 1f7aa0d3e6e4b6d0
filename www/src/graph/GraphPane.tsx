import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import type { Overlay } from "../generated/Overlay";
import type { Picture } from "../generated/Picture";
import { AnalysisPicker } from "../panes/Analysis";
import { chosenBlock, mentions } from "../state/selection";
import { look, selection, viewpoint } from "../state/store";
import { inspection } from "../state/view";
import { Find } from "./Find";
import { Graphs } from "./Graphs";
import { legend } from "./overlays";

export function GraphPane(): JSX.Element | null {
  if (!inspection.value) return null;
  const { picture, before, step, study } = inspection.value;
  const what = step === null ? "" : ` step ${step}`;
  const both = before && [
    { picture: before, caption: `Before${what}` },
    { picture, caption: `After${what}` },
  ];
  return (
    <div class="graph-pane">
      <Tools picture={picture} />
      <Graphs pictures={both ?? [{ picture }]} tree={study?.tree} />
      <Caption picture={picture} />
    </div>
  );
}

/** Find comes last, so that the graph is one Tab away from it. */
function Tools({ picture }: { picture: Picture }): JSX.Element {
  const { details, jumps, bare } = viewpoint.value;
  const box = (label: string, title: string, checked: boolean, onChange: () => void): JSX.Element => (
    <label title={title}>
      <input type="checkbox" checked={checked} onChange={onChange} /> {label}
    </label>
  );
  return (
    <div class="bar tools">
      <select
        aria-label="Overlay"
        value={selection.value.overlay ?? ""}
        onChange={({ currentTarget }) => look({ overlay: (currentTarget.value || null) as Overlay | null })}
      >
        <option value="">No overlay</option>
        <option value="dominators">Dominators</option>
        <option value="loops">Loops</option>
        <option value="life">Life of a value</option>
      </select>
      <AnalysisPicker />
      {picture.has_lines && box("Source", "Show the lines of source", !bare, () => look({ bare: !bare }))}
      {(jumps || picture.blocks.some(({ is_folded }) => is_folded)) &&
        box("Jumps", "Show the blocks that only jump", jumps, () => look({ jumps: !jumps }))}
      {box("Details", "Show locations, metadata, types and mangled names", details, () =>
        look({ details: !details }),
      )}
      <Find picture={picture} />
    </div>
  );
}

/** The hovered value, or the overlay's key; and the chosen block, for a screen reader. */
function Caption({ picture }: { picture: Picture }): JSX.Element {
  const value = mentions.value;
  const users = [...new Set(value?.uses.map(({ block }) => `\`${block.name}\``))];
  const used = users.length
    ? `used in ${users.slice(0, 5).join(", ")}${users.length > 5 ? ", …" : ""}`
    : "never used";
  const entries = value
    ? [
        [
          "",
          `\`${value.name}\` is ${value.home ? `defined in \`${value.home}\`` : "not defined"} and ${used}`,
        ],
      ]
    : legend.value;
  return (
    <>
      {entries.length > 0 && (
        <p class="caption">
          {entries.map(([tint, meaning = ""]) => (
            <span key={meaning}>
              {tint && <i class={tint} />}
              <Message text={meaning} />
            </span>
          ))}
        </p>
      )}
      <p class="unseen" aria-live="polite">
        {picture.blocks[chosenBlock.value]?.text}
      </p>
    </>
  );
}
