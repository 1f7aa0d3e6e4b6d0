// Two builds of one library. The small one is part of every visit. The fast one is over twice as
// fast, and is only fetched for a long text.

import { XzReadableStream } from "xz-decompress";
import * as fastGlue from "../generated/fast/edgecase_web";
import fastAddress from "../generated/fast/edgecase_web_bg.wasm?xz";
import * as smallGlue from "../generated/small/edgecase_web";
import smallAddress from "../generated/small/edgecase_web_bg.wasm?xz";

export type Wasm = Pick<typeof smallGlue, "Playground" | "Reduction" | "decode" | "encode" | "run">;

async function load(glue: typeof smallGlue | typeof fastGlue, address: string): Promise<Wasm> {
  const { ok, body, status } = await fetch(address);
  if (!ok || !body) throw new TypeError(`its download failed with status ${status}`);
  await glue.default({ module_or_path: await new Response(new XzReadableStream(body)).arrayBuffer() });
  return glue;
}

export const loadSmall = (): Promise<Wasm> => load(smallGlue, smallAddress);
export const loadFast = (): Promise<Wasm> => load(fastGlue, fastAddress);
