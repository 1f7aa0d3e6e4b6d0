// The state of a pass or an analysis at the step on show: a worklist, or a grid of blocks by facts.

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Message } from "../chrome/Message";
import type { Grid } from "../generated/Grid";
import type { GridRow } from "../generated/GridRow";
import type { Panel } from "../generated/Panel";
import { look } from "../state/store";
import { isStale } from "../state/view";

export function PassState({ title, rows, grid }: Panel): JSX.Element {
  return (
    <section class={`pass-state ${isStale.value ? "stale" : ""}`} aria-label={title}>
      <h2>
        <Message text={title} />
      </h2>
      {rows.length > 0 && (
        <ol {...{ tabindex: 0 }}>
          {rows.map(({ label, text, tone }, index) => (
            <li key={`${index} ${label}`} class={tone}>
              <b>{label}</b>
              <code>{text.replaceAll("`", "")}</code>
            </li>
          ))}
        </ol>
      )}
      {grid && <Facts grid={grid} />}
    </section>
  );
}

function Facts({ grid }: { grid: Grid }): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    frame.current?.querySelector(".current")?.scrollIntoView({ block: "nearest" });
    frame.current
      ?.querySelector(".current .changed")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [grid]);

  const hasSides = grid.sides.length > 1;
  if (grid.facts.length === 0) return <p class="legend">This function has nothing for it to follow.</p>;
  return (
    <>
      <div class="grid" ref={frame} {...{ tabindex: 0 }}>
        <table>
          <thead>
            <tr>
              <td colSpan={hasSides ? 2 : 1} />
              {grid.facts.map(({ name, detail }, index) => (
                <th key={`${index} ${name}`} scope="col">
                  {name} <small>{detail}</small>
                </th>
              ))}
            </tr>
          </thead>
          {grid.rows.map((row) => (
            <Block key={row.block} row={row} sides={hasSides ? grid.sides : []} />
          ))}
        </table>
      </div>
      <p class="legend">
        <Message text={grid.legend} />
      </p>
    </>
  );
}

function Block({ row: { block, is_current, lines }, sides }: { row: GridRow; sides: string[] }): JSX.Element {
  return (
    <tbody class={is_current ? "current" : ""} data-row={block}>
      {lines.map((cells, side) => (
        <tr key={sides[side]}>
          {side === 0 && (
            <th scope="rowgroup" rowSpan={lines.length}>
              <button type="button" title="Show this block" onClick={() => look({ block, op: null })}>
                {block}
              </button>
            </th>
          )}
          {sides[side] && (
            <th scope="row" class="side-name">
              {sides[side]}
            </th>
          )}
          {cells.map(({ text, change }, fact) => (
            <td key={fact} class={change ? "changed" : ""} title={change?.replaceAll("`", "")}>
              {text}
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}
