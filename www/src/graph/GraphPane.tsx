import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import type { Overlay } from "../generated/Overlay";
import type { Picture } from "../generated/Picture";
import { chosenBlock, mentions } from "../state/selection";
import { look, selection, viewpoint } from "../state/store";
import { isPresenting } from "../state/ui";
import { answer, inspection, isStale } from "../state/view";
import { Canvas, order } from "./Canvas";
import { exportGraph, FORMATS } from "./exports";
import { legend, matches, query } from "./overlays";

export function GraphPane(): JSX.Element | null {
  if (!inspection.value) return null;
  const { picture, beside, panel, function: name } = inspection.value;
  const pictures = beside ? (beside[1] ? [beside[0], picture] : [picture, beside[0]]) : [picture];
  const subject = [answer.value?.generation, name, pictures.length, isPresenting.value].join();
  return (
    <div class="graph-pane">
      <Tools picture={picture} />
      <div class={`canvases ${isStale.value ? "stale" : ""}`}>
        {pictures.map((shown, index) => {
          const side = beside ? ["Before", "After"][index] : undefined;
          return (
            <figure key={side}>
              {side && <figcaption>{side}</figcaption>}
              <Canvas
                picture={shown}
                main={picture}
                subject={subject}
                label={`${side ?? "Control-flow"} graph of ${name}`}
              />
            </figure>
          );
        })}
        {panel && (
          <aside class="pass-state" aria-label={panel.title}>
            <h2>
              <Message text={panel.title} />
            </h2>
            <ol {...{ tabindex: 0 }}>
              {panel.rows.map(({ label, text, tone }, index) => (
                <li key={`${index} ${label}`} class={tone}>
                  <b>{label}</b>
                  <code>{text.replaceAll("`", "")}</code>
                </li>
              ))}
            </ol>
          </aside>
        )}
      </div>
      <Caption picture={picture} />
    </div>
  );
}

export function zoom(by: number | "fit"): void {
  order.value = { zoom: by };
}

function Tools({ picture }: { picture: Picture }): JSX.Element {
  const found = matches(picture);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter") return;
    const later = event.shiftKey
      ? found.findLast((index) => index < chosenBlock.value)
      : found.find((index) => index > chosenBlock.value);
    const block = picture.blocks[later ?? found.at(event.shiftKey ? -1 : 0) ?? -1];
    if (block) look({ block: block.name, op: null });
  };
  return (
    <div class="bar tools">
      <input
        id="graph-search"
        type="search"
        placeholder="Find in graph"
        aria-label="Find in graph"
        value={query}
        onInput={({ currentTarget }) => {
          query.value = currentTarget.value;
        }}
        onKeyDown={onKeyDown}
      />
      {query.value && <output>{found.length === 1 ? "1 block" : `${found.length} blocks`}</output>}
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
      <label title="Show locations, metadata, long types and mangled names">
        <input
          type="checkbox"
          checked={viewpoint.value.details}
          onChange={() => look({ details: !viewpoint.value.details })}
        />{" "}
        Details
      </label>
      <span class="gap" />
      <span class="group">
        <button type="button" aria-label="Zoom out" onClick={() => zoom(1 / 1.3)}>
          −
        </button>
        <button type="button" onClick={() => zoom("fit")}>
          Fit
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoom(1.3)}>
          +
        </button>
      </span>
      <span class="group">
        {FORMATS.map((format) => (
          <button
            key={format}
            type="button"
            aria-label={`Export as ${format.toUpperCase()}`}
            title="Export this graph"
            onClick={() => exportGraph(format)}
          >
            {format.toUpperCase()}
          </button>
        ))}
      </span>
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
