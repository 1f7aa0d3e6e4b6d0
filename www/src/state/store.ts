// The one state that links and drafts hold, and every way to change it.

import { batch, computed, signal } from "@preact/signals";
import type { Options } from "../generated/Options";
import type { Sight } from "../generated/Sight";
import type { State } from "../generated/State";

const noOptions: Options = { dialect: null, passes: [], bugs: [], function: null, snippet: null };
const noSelection = { block: null, op: null, value: null } satisfies Partial<Sight>;
const noPosition = { stage: null, step: null, finding: null } satisfies Partial<Sight>;
const plainSight: Sight = {
  ...noSelection,
  ...noPosition,
  tab: "graph",
  steps: false,
  compares: false,
  both: false,
  overlay: null,
  details: false,
  unfolded: [],
};

/** A state as it is stored or written down, where fields may be missing. */
export type Sketch = { text: string; options?: Partial<Options>; sight?: Partial<Sight> };

export function complete({ text, options, sight }: Sketch): State {
  // The editor counts a line break as one character, and so must the engine's offsets.
  return {
    text: text.replace(/\r\n?/g, "\n"),
    options: { ...noOptions, ...options },
    sight: { ...plainSight, ...sight },
  };
}

/**
 * What the last change was. `open` brings a text from elsewhere, `paste` and `edit` make the user's own,
 * `choice` is worth an entry in the history, and `look` is not.
 */
export type Change = "open" | "paste" | "edit" | "choice" | "look";

export const current = signal<{ state: State; change: Change } | null>(null);
export const state = computed(() => current.value?.state ?? complete({ text: "" }));
export const text = computed(() => state.value.text);
export const options = computed(() => state.value.options);
export const sight = computed(() => state.value.sight);
/** Counts the texts that have been opened or pasted, so that views can start afresh. */
export const generation = signal(0);

function set(change: Change, patch: Partial<State>): void {
  batch(() => {
    current.value = { state: { ...state.peek(), ...patch }, change };
    if (change === "open" || change === "paste") generation.value++;
  });
}

export function open(sketch: Sketch): void {
  set("open", complete(sketch));
}

/** A paste opens with no pass, so that the user's own fault shows first. */
export function paste(text: string): void {
  set("paste", complete({ text }));
}

export function edit(text: string): void {
  set("edit", { text, sight: { ...sight.peek(), op: null, finding: null } });
}

export function choose(patch: Partial<Options>, then: Partial<Sight> = {}, change: Change = "choice"): void {
  const leaves = "function" in patch || "snippet" in patch;
  const reset = leaves ? { ...noSelection, step: null, finding: null, unfolded: [] } : noPosition;
  set(change, { options: { ...options.peek(), ...patch }, sight: { ...sight.peek(), ...reset, ...then } });
}

export function look(patch: Partial<Sight>): void {
  set("tab" in patch ? "choice" : "look", { sight: { ...sight.peek(), ...patch } });
}
