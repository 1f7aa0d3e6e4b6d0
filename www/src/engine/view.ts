// A view crosses as bytes: the appendix with its long texts, and then one line of JSON.

import type { Excerpt } from "../generated/Excerpt";
import type { View } from "../generated/View";

const LINE_FEED = 10;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function readView(bytes: Uint8Array): View {
  const view: View = JSON.parse(excerpt(bytes, [bytes.lastIndexOf(LINE_FEED), bytes.length]));
  if (view.inspection) view.inspection.appendix = bytes;
  return view;
}

export function excerpt(appendix: Uint8Array, [start, end]: Excerpt): string {
  return decoder.decode(appendix.subarray(start, end));
}
