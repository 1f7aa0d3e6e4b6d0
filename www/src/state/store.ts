// The one state that links and drafts hold, and every way to change it. The engine is asked about the
// text, the options and the viewpoint. The selection is the page's own business.

import { batch, computed, type Signal, signal } from "@preact/signals";
import type { OnScreen } from "../generated/OnScreen";
import type { Options } from "../generated/Options";
import type { Question } from "../generated/Question";
import type { Selection } from "../generated/Selection";
import type { Viewpoint } from "../generated/Viewpoint";

export type State = Omit<Question, "source"> & { text: string; selection: Selection };
/** A state as it is stored or written down, where fields may be missing. */
export type Sketch = { text: string; options?: Partial<Options>; sight?: Partial<OnScreen> };

/**
 * What was last done. `open` brings a text from elsewhere, `paste` and `edit` make the user's own,
 * `choice` is worth an entry in the history, and `look` is not.
 */
export type Change =
  | { kind: "open"; draft?: string }
  | { kind: "edit"; removed: number }
  | { kind: "paste" | "choice" | "look" };

const BLANK: State = {
  text: "",
  options: { dialect: null, passes: [], bugs: [], function: null, snippet: null },
  viewpoint: {
    tab: "graph",
    stage: null,
    compares: false,
    step: null,
    both: false,
    finding: null,
    details: false,
    unfolded: [],
    jumps: false,
    bare: false,
    analysis: null,
    order: null,
    arguments: [],
    taken: null,
  },
  selection: {
    steps: false,
    block: null,
    op: null,
    value: null,
    overlay: null,
    note: null,
    clang: null,
    tour: null,
    exercise: null,
  },
};

export const current = signal<{ state: State; change: Change } | null>(null);
export const state = computed(() => current.value?.state ?? BLANK);
export const text = computed(() => state.value.text);
export const options = computed(() => state.value.options);
export const viewpoint = computed(() => state.value.viewpoint);
export const selection = computed(() => state.value.selection);
export const question = computed((): Question => ({ options: options.value, viewpoint: viewpoint.value }));
/** Counts the texts. One that is opened, pasted, or typed over all of the old is another; an edit is not. */
export const generation = signal(0);

const belongings: { until: Until; drop: () => void }[] = [];
type Until = "any edit" | "another text";

/** A signal about the text on show. It falls back to `initial` by itself, so that it never speaks of another. */
export function ofThisText<T>(initial: T, until: Until): Signal<T> {
  const belonging = signal(initial);
  const drop = (): void => {
    belonging.value = initial;
  };
  belongings.push({ until, drop });
  return belonging;
}

export function toSketch({ text, options, viewpoint, selection }: State): Sketch {
  return { text, options, sight: { ...viewpoint, ...selection } };
}

function fromSketch({ text, options, sight }: Sketch): State {
  // The editor counts a line break as one character, and so must the engine's offsets.
  return { ...patched(BLANK, options, sight), text: text.replace(/\r\n?/g, "\n") };
}

function patched(old: State, options?: Partial<Options>, onScreen?: Partial<OnScreen>): State {
  return {
    text: old.text,
    options: merged(old.options, options),
    viewpoint: merged<Viewpoint>(old.viewpoint, onScreen),
    selection: merged<Selection>(old.selection, onScreen),
  };
}

/** Takes from `patch` only the fields that `old` has, and is `old` itself if none of them changes. */
function merged<T extends object>(old: T, patch?: Partial<T>): T {
  const isChange = ([field, value]: [string, unknown]): boolean =>
    field in old && value !== undefined && value !== old[field as keyof T];
  const changes = Object.entries(patch ?? {}).filter(isChange);
  return changes.length > 0 ? { ...old, ...Object.fromEntries(changes) } : old;
}

function set(change: Change, next: State): void {
  const old = text.peek();
  const isTypedOver = change.kind === "edit" && change.removed >= old.length;
  const isAnother = change.kind === "open" || change.kind === "paste" || isTypedOver;
  batch(() => {
    // What is said before there is any text, such as why a link did not open, is not about one.
    if (current.peek()) {
      for (const { until, drop } of belongings) {
        if (isAnother || (until === "any edit" && next.text !== old)) drop();
      }
    }
    current.value = { state: isTypedOver ? patched(next, {}, { note: null }) : next, change };
    if (isAnother) generation.value++;
  });
}

/** `draft` is the id of the draft that it comes from. */
export function open(sketch: Sketch, draft?: string): void {
  set({ kind: "open", draft }, fromSketch(sketch));
}

/** A paste opens with no pass, so that the user's own fault shows first. */
export function paste(text: string): void {
  set({ kind: "paste" }, fromSketch({ text }));
}

/** `removed` counts the characters of the old text that were deleted or typed over. */
export function edit(text: string, removed: number): void {
  set(
    { kind: "edit", removed },
    { ...patched(state.peek(), {}, { op: null, finding: null, taken: null, tour: null }), text },
  );
}

export function choose(
  patch: Partial<Options>,
  then: Partial<OnScreen> = {},
  kind: "choice" | "look" = "choice",
): void {
  const leavesFunction = "function" in patch || "snippet" in patch;
  const reset = leavesFunction
    ? { block: null, op: null, value: null, unfolded: [], arguments: [] }
    : { stage: null };
  set({ kind }, patched(state.peek(), patch, { step: null, finding: null, taken: null, ...reset, ...then }));
}

export function look(patch: Partial<OnScreen>): void {
  set({ kind: "tab" in patch ? "choice" : "look" }, patched(state.peek(), {}, patch));
}

/** A stage, or a step between two. Never both, so that they cannot disagree, but an analysis is of one stage. */
export type Moment = { stage: number } | { step: number };

export function goTo(moment: Moment, then: Partial<OnScreen> = {}): void {
  const { analysis, stage } = viewpoint.peek();
  look({ stage: analysis ? stage : null, step: null, finding: null, op: null, ...moment, ...then });
}
