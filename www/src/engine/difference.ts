/** A part of a text, and what takes its place. */
export type Edit = { from: number; to: number; insert: string };

/** Slices compare much faster than single characters. */
const STEPS = [1 << 16, 1 << 8, 1];

/** The one stretch in which two texts differ. It splits no pair of surrogates. */
export function difference(old: string, now: string): Edit {
  const shorter = Math.min(old.length, now.length);
  let from = shared(shorter, (start, end) => old.slice(start, end) === now.slice(start, end));
  if (/[\ud800-\udbff]/.test(old.charAt(from - 1))) from--;

  const fromEnd = (text: string, start: number, end: number): string =>
    text.slice(text.length - end, text.length - start);
  let tail = shared(shorter - from, (start, end) => fromEnd(old, start, end) === fromEnd(now, start, end));
  if (/[\udc00-\udfff]/.test(old.charAt(old.length - tail))) tail--;

  return { from, to: old.length - tail, insert: now.slice(from, now.length - tail) };
}

function shared(limit: number, isAlike: (start: number, end: number) => boolean): number {
  let length = 0;
  for (const step of STEPS) {
    while (length + step <= limit && isAlike(length, length + step)) length += step;
  }
  return length;
}
