// Runs the wasm off the page's thread. `Calls` is the whole protocol.

import type { GraphFormat } from "../generated/GraphFormat";
import type { Progress } from "../generated/Progress";
import type { State } from "../generated/State";
import type { Touched } from "../generated/Touched";
import type { View } from "../generated/View";
import { loadFast, loadSmall, type Wasm } from "./wasm";

/** Texts longer than the first fetch the fast engine, and those longer than the second wait for it. */
const [LONG, HUGE] = [4_000, 500_000];

let reduction: InstanceType<Wasm["Reduction"]> | undefined;

function apart(state: State): [State, Uint8Array] {
  return [{ ...state, text: "" }, new TextEncoder().encode(state.text)];
}

function calls({ Playground, Reduction, decode, encode, run }: Wasm) {
  const playground = new Playground();
  return {
    view: (state: State): View => playground.view(...apart(state)),
    life: (state: State): number[] => playground.life(...apart(state)),
    nextTouch: (state: State): Touched | null => playground.next_touch(...apart(state)),
    startReducing: (state: State, code: string): void => {
      reduction = new Reduction(state, code);
    },
    reduce: (milliseconds: number): Progress => reduction?.advance(milliseconds),
    export: (state: State, format: GraphFormat): string => playground.export(...apart(state), format),
    run: (state: State): string => run(...apart(state)),
    encode: (state: State): string => encode(state),
    decode: (link: string): State => decode(link),
  };
}

export type Calls = ReturnType<typeof calls>;
export type Request = { name: keyof Calls; args: unknown[] };
/** After a `crash`, the wasm's memory cannot be trusted. */
export type Reply = { value: unknown } | { error: string } | { crash: string };

let ready = loadSmall().then(calls);
let upgrade: Promise<void> | undefined;

/** Offline, the small engine has to do. */
async function fetchFast(): Promise<void> {
  const fast = await loadFast().catch(() => null);
  if (fast) ready = Promise.resolve(calls(fast));
}

self.onmessage = async ({ data: { name, args } }: MessageEvent<Request>) => {
  const length = (args[0] as Partial<State>).text?.length ?? 0;
  if (length > LONG) upgrade ??= fetchFast();
  if (length > HUGE) await upgrade;
  let reply: Reply;
  try {
    reply = { value: Reflect.apply((await ready)[name], null, args) };
  } catch (error) {
    // The library's own refusals are plain errors; traps and overflows are of other classes.
    const isRefusal = error instanceof Error && error.constructor === Error;
    reply = isRefusal ? { error: error.message } : { crash: String(error) };
  }
  self.postMessage(reply);
};
