import { computed, useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { Stop } from "../generated/Stop";
import { Action, Notice } from "../panes/Notices";
import { IconButton } from "../panes/rows";
import { open, selection, text } from "../state/store";
import { showDialog } from "../state/ui";
import { addViewAsStop, authored, isStored, revise, reviseStop, spliceStops } from "./authoring";
import { Handout } from "./Handout";
import { isLesson, sketchAt } from "./lessons";

const handout = computed(() => sketchAt({ name: null, own: authored.value, stop: 0 }));

export function LessonForm(): JSX.Element {
  const { title, stops } = authored.value;
  const removed = useSignal<{ index: number; stops: Stop[] } | null>(null);
  const remove = (index: number, count: number): void => {
    removed.value = { index, stops: stops.slice(index, index + count) };
    spliceStops(index, count);
  };
  const undo = (): void => {
    if (removed.value) spliceStops(removed.value.index, 0, ...removed.value.stops);
    removed.value = null;
  };
  const add = (): void => {
    addViewAsStop();
    requestAnimationFrame(() =>
      document.querySelector<HTMLElement>(".stops li:last-child textarea")?.focus(),
    );
  };

  return (
    <>
      <p class="quiet">
        Set a view in the page, come here, and add it as a stop. The lesson is kept in this browser.
      </p>
      {!isStored.value && (
        <Notice tone="error" text="The browser has no room for this lesson. Save it as a file" />
      )}
      <input
        type="text"
        aria-label="Title"
        placeholder="Title"
        value={title}
        onInput={({ currentTarget }) => revise({ title: currentTarget.value })}
      />
      <ol class="stops">
        {stops.map((stop, index) => (
          <StopForm key={stop.state} stop={stop} index={index} remove={() => remove(index, 1)} />
        ))}
      </ol>
      {removed.value && (
        <Notice
          tone="info"
          text={removed.value.stops.length > 1 ? "The stops are removed" : "The stop is removed"}
        >
          <Action label="Undo" run={undo} />
        </Notice>
      )}
      <div class="bar">
        <button type="button" class="primary" disabled={text.value.trim() === ""} onClick={add}>
          Add this view as a stop
        </button>
        <TakeOver />
        <span class="gap" />
        {stops.length > 1 && <Action label="Remove all" run={() => remove(0, stops.length)} />}
      </div>
      {handout.value && <Handout name="lesson" sketch={handout.value} />}
    </>
  );
}

/** To go on with a lesson that came as a link or a file. */
function TakeOver(): JSX.Element | null {
  const other = selection.value.tour?.own;
  const { title, stops } = authored.value;
  if (!isLesson(other) || other.stops.every(({ say }, index) => say === stops[index]?.say)) return null;
  const take = (): void => revise({ title: title || other.title, stops: [...stops, ...other.stops] });
  return <Action label="Add the stops of the lesson on show" run={take} />;
}

function StopForm({ stop, index, remove }: { stop: Stop; index: number; remove: () => void }): JSX.Element {
  const name = `stop ${index + 1}`;
  const swap = (first: number): void => {
    const pair = authored.peek().stops.slice(Math.max(first, 0), first + 2);
    if (pair.length === 2) spliceStops(first, 2, ...pair.reverse());
  };
  const show = (): void => {
    open(stop.state);
    showDialog(null);
  };
  return (
    <li>
      <textarea
        aria-label={`Words of ${name}`}
        placeholder="What to look at. Names go in `backticks`."
        rows={3}
        value={stop.say}
        onInput={({ currentTarget }) => reviseStop(index, { say: currentTarget.value })}
      />
      <div class="bar">
        <Action label="Show its view" run={show} />
        <label>
          <input
            type="checkbox"
            checked={stop.conceals}
            onChange={() => reviseStop(index, { conceals: !stop.conceals })}
          />
          Hide the findings
        </label>
        <span class="gap" />
        <IconButton label={`Move ${name} up`} sign="↑" run={() => swap(index - 1)} />
        <IconButton label={`Move ${name} down`} sign="↓" run={() => swap(index)} />
        <IconButton label={`Remove ${name}`} sign="×" run={remove} />
      </div>
    </li>
  );
}
