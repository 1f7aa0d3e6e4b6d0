// Walking along edges with the arrow keys.

import type { Picture } from "../generated/Picture";

/** Down and up follow an edge; left and right go to the other ends of the same fork, or join. */
export function walk({ blocks, edges }: Picture, from: number, key: string): number | undefined {
  const rect = (block: number) => blocks[block]?.rect ?? { x: 0, y: 0 };
  const after = (block: number): number[] =>
    edges.filter((edge) => edge.from === block).map((edge) => edge.to);
  const before = (block: number): number[] =>
    edges.filter((edge) => edge.to === block).map((edge) => edge.from);
  // The nearest in the direction of the key, and only then a back edge.
  const nearest = (among: number[], sign: number): number | undefined => {
    const distance = (block: number): number => (rect(block).y - rect(from).y) * sign;
    const cost = (block: number): number => (distance(block) > 0 ? distance(block) : Number.MAX_SAFE_INTEGER);
    return among.sort((a, b) => cost(a) - cost(b) || rect(a).x - rect(b).x)[0];
  };
  if (from < 0) return 0;
  if (key === "ArrowDown") return nearest(after(from), 1);
  if (key === "ArrowUp") return nearest(before(from), -1);
  const siblings = [...new Set([from, ...before(from).flatMap(after)])].sort(
    (a, b) => rect(a).x - rect(b).x || a - b,
  );
  return siblings.at((siblings.indexOf(from) + (key === "ArrowRight" ? 1 : -1)) % siblings.length);
}
