// One bar for each object, from its constructor to its destructor.

import type { JSX } from "preact";
import type { LifeEvent } from "../generated/LifeEvent";
import { selectAt } from "../state/selection";

const MAX_OBJECTS = 200;

/** `start` and `end` count events. */
type Life = { first: LifeEvent; last: LifeEvent; start: number; end: number };

function lives(events: LifeEvent[]): Life[] {
  const all = new Map<number, Life>();
  for (const [at, event] of events.entries()) {
    const life = all.get(event.object) ?? { first: event, last: event, start: at, end: at };
    all.set(event.object, { ...life, last: event, end: event.change === "built" ? events.length : at });
  }
  return [...all.values()];
}

function fate({ last }: Life): string {
  if (last.change === "destroyed") return "destroyed";
  return last.change === "abandoned" ? "never destroyed" : "still alive";
}

export function Timeline({ events }: { events: LifeEvent[] }): JSX.Element {
  const all = lives(events);
  const shown = all.slice(0, MAX_OBJECTS);
  const length = all[MAX_OBJECTS]?.start ?? events.length;
  const share = (at: number): string => `${(100 * Math.min(at, length)) / length}%`;
  return (
    <div>
      <h3>Objects, in the order that they are built</h3>
      {all.length === 0 && <p class="quiet">No constructor or destructor runs.</p>}
      <ol class="timeline">
        {shown.map((life) => {
          const { first, last, start, end } = life;
          const isLeaked = last.change === "abandoned";
          return (
            <li key={first.object} class={isLeaked ? "leaked" : ""}>
              <button
                type="button"
                title={`Built on line ${first.line}`}
                onClick={() => selectAt(first.from)}
              >
                <code>
                  <span class="quiet">{first.class}</span> {first.name}
                </code>
                <span class="track">
                  <i
                    style={{
                      marginLeft: share(start),
                      width: share(Math.min(isLeaked ? length : end + 1, length) - start),
                    }}
                  />
                </span>
                <small>{fate(life)}</small>
              </button>
            </li>
          );
        })}
      </ol>
      {all.length > shown.length && <p class="quiet">And {all.length - shown.length} more.</p>}
    </div>
  );
}
