import type { ComponentChildren, JSX } from "preact";

type Props<Id> = { label: string; tabs: [Id, ComponentChildren][]; chosen: Id; onChoose: (id: Id) => void };

/** Each tab takes focus by itself, which leaves the arrow keys to the steps. */
export function Tabs<Id extends string>({ label, tabs, chosen, onChoose }: Props<Id>): JSX.Element {
  return (
    <div class="tabs" role="tablist" aria-label={label}>
      {tabs.map(([id, title]) => (
        <button key={id} type="button" role="tab" aria-selected={id === chosen} onClick={() => onChoose(id)}>
          {title}
        </button>
      ))}
    </div>
  );
}
