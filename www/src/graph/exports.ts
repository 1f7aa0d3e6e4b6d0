import { engine } from "../engine/engine";
import type { Picture } from "../generated/Picture";
import { download } from "../state/files";
import { selection } from "../state/store";
import { subjectQuestion as question, subjectText as text } from "../state/subject";
import { inspection } from "../state/view";
import { tinter } from "./overlays";

export const FORMATS = ["svg", "png", "dot"] as const;
/** Canvases fail past about this many pixels on a side, and Safari's past this many in all. */
const [MAX_SIDE, MAX_AREA] = [16_000, 4096 * 4096];

/** Saves the graphs on show, with their overlay. Resolves to a warning, if there is one. */
export async function exportGraph(format: (typeof FORMATS)[number]): Promise<string | null> {
  const shown = inspection.peek();
  if (!shown) throw new Error("there is none on show");
  const { picture, before } = shown;
  const chosenKey = picture.blocks.find(({ name }) => name === selection.peek().block)?.key;
  const tintsOf = (one: Picture): number[] => {
    const tint = tinter(
      one,
      one.blocks.findIndex(({ key }) => key === chosenKey),
      one === picture,
    );
    return one.blocks.map((_, index) => tint(index));
  };
  const tints = (before ? [before, picture] : [picture]).map(tintsOf);

  const graph = await engine.ask(
    text.peek(),
    "export",
    question.peek(),
    format === "dot" ? "dot" : "svg",
    tints,
  );
  const file = new Blob([graph], { type: format === "dot" ? "text/vnd.graphviz" : "image/svg+xml" });
  const { content, scale } = format === "png" ? await rasterize(file) : { content: file, scale: 1 };
  download(`${shown.function.replace(/[^\w.-]+/g, "_").slice(0, 80) || "graph"}.${format}`, content);

  if (scale >= 1) return null;
  return `The graph is too large for a PNG, so that is shrunk to ${Math.ceil(scale * 100)}%. The SVG has it at full size`;
}

async function rasterize(svg: Blob): Promise<{ content: Blob; scale: number }> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { width, height } = image;
  const scale = Math.min(2, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_AREA / (width * height)));
  const pixels = (length: number): number => Math.max(1, Math.floor(length * scale));
  const canvas = new OffscreenCanvas(pixels(width), pixels(height));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return { content: await canvas.convertToBlob(), scale };
}
