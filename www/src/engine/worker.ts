// Runs the wasm off the page's thread. `Calls` and `TextCalls` are the whole protocol.

import init, {
  decodeFile,
  decodeLink,
  encodeLink,
  Playground,
  programOf,
  type Reduction,
} from "../generated/wasm/edgecase_web";
import type { Edit } from "./difference";

export type TextCalls = ReturnType<typeof textCalls>;
export type Calls = typeof calls;
/** `edit` is made to the worker's text before the call. */
export type Request = { name: keyof (Calls & TextCalls); args: unknown[]; edit?: Edit };
/** After a `crash`, the wasm's memory cannot be trusted. */
export type Reply = { value: unknown } | { error: string } | { crash: string };

let reduction: Reduction | undefined;

const calls = {
  /** Answers once the wasm is there. */
  start: () => {},
  decodeLink,
  encodeLink,
  decodeFile,
  programOf,
  reduce(milliseconds: number) {
    if (!reduction) throw new Error("no reduction has been started");
    return reduction.advance(milliseconds);
  },
};

function textCalls(playground: Playground) {
  return {
    view: playground.view.bind(playground),
    compare: playground.compare.bind(playground),
    life: playground.life.bind(playground),
    nextTouch: playground.nextTouch.bind(playground),
    export: playground.export.bind(playground),
    link: playground.link.bind(playground),
    linkToStages: playground.linkToStages.bind(playground),
    mark: playground.mark.bind(playground),
    headline: playground.headline.bind(playground),
    startReducing(...args: Parameters<Playground["reduce"]>): void {
      reduction = playground.reduce(...args);
    },
  };
}

/** The browser compiles the wasm while it downloads. */
const ready = init().then(() => new Playground());
// A failure is the answer to the first request, which may not have come yet.
ready.catch(() => {});

function answer(playground: Playground, { name, args, edit }: Request): Reply {
  try {
    if (edit) playground.edit(edit.from, edit.to, new TextEncoder().encode(edit.insert));
    return { value: Reflect.apply({ ...calls, ...textCalls(playground) }[name], null, args) };
  } catch (error) {
    // The library's own refusals are plain errors; traps and overflows are of other classes.
    const isRefusal = error instanceof Error && error.constructor === Error;
    return isRefusal ? { error: error.message } : { crash: String(error) };
  }
}

self.onmessage = async ({ data }: MessageEvent<Request>) => {
  const reply = await ready.then(
    (playground) => answer(playground, data),
    (error: Error): Reply => ({ crash: error.message }),
  );
  const transfer = "value" in reply && reply.value instanceof Uint8Array ? [reply.value.buffer] : [];
  self.postMessage(reply, { transfer });
};
