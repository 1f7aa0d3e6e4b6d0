// One picture, or several side by side, each with its own camera.

import type { JSX } from "preact";
import type { Picture } from "../generated/Picture";
import { isPresenting } from "../state/ui";
import { answer, inspection, isStale } from "../state/view";
import { Canvas, zoom } from "./Canvas";

type Props = {
  /** The selection has its names in the last. */
  pictures: { picture: Picture; caption?: string }[];
  /** When it changes, the cameras start afresh, as they do for another text or function. */
  subject?: string;
  /** The same blocks as a tree, and its caption. */
  tree?: [string, Picture] | null;
};

export function Graphs({ pictures, subject, tree }: Props): JSX.Element | null {
  if (!inspection.value) return null;
  const { function: name, appendix } = inspection.value;
  const about = [
    subject,
    answer.value?.generation,
    name,
    pictures.length,
    Boolean(tree),
    isPresenting.value,
  ].join();
  const main = pictures.at(-1)?.picture;
  return (
    <div class={`canvases ${isStale.value ? "stale" : ""}`}>
      {pictures.map(({ picture, caption }, index) => (
        <figure key={pictures.length - index}>
          {caption && <figcaption>{caption}</figcaption>}
          <Canvas
            picture={picture}
            appendix={appendix}
            main={main ?? picture}
            subject={about}
            label={`${caption ?? "Control-flow"} graph of ${name}`}
          />
        </figure>
      ))}
      {tree && main && (
        <figure class="tree">
          <figcaption>{tree[0]}</figcaption>
          <Canvas
            picture={tree[1]}
            appendix={appendix}
            main={main}
            subject={about}
            label={`${tree[0]} of ${name}`}
          />
        </figure>
      )}
      <span class="group zoom">
        <button type="button" aria-label="Zoom out" onClick={() => zoom(1 / 1.3)}>
          −
        </button>
        <button type="button" onClick={() => zoom("fit")}>
          Fit
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => zoom(1.3)}>
          +
        </button>
      </span>
    </div>
  );
}
