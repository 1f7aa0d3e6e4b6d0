// Runs the wasm off the page's thread. `Calls` is the whole protocol.

import type { GraphFormat } from "../generated/GraphFormat";
import type { Progress } from "../generated/Progress";
import type { State } from "../generated/State";
import type { Touched } from "../generated/Touched";
import type { View } from "../generated/View";
import init, { decode, encode, Playground, Reduction } from "../generated/wasm/edgecase_web";

function calls(playground: Playground) {
  let reduction: Reduction | undefined;
  return {
    view: (state: State): View => playground.view(state),
    life: (state: State): number[] => playground.life(state),
    nextTouch: (state: State): Touched | null => playground.next_touch(state),
    startReducing: (state: State, code: string): void => {
      reduction = new Reduction(state, code);
    },
    reduce: (milliseconds: number): Progress => reduction?.advance(milliseconds),
    export: (state: State, format: GraphFormat): string => playground.export(state, format),
    encode: (state: State): string => encode(state),
    decode: (link: string): State => decode(link),
  };
}

export type Calls = ReturnType<typeof calls>;
export type Request = { name: keyof Calls; args: unknown[] };
/** After a `crash`, the wasm's memory cannot be trusted. */
export type Reply = { value: unknown } | { error: string } | { crash: string };

const ready = init().then(() => calls(new Playground()));

self.onmessage = async ({ data: { name, args } }: MessageEvent<Request>) => {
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
