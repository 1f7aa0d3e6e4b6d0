import { engine, messageOf } from "../engine/engine";
import { download } from "../state/files";
import { question, text } from "../state/store";
import { complain } from "../state/ui";
import { inspection } from "../state/view";

export const FORMATS = ["svg", "png", "dot"] as const;
/** Canvases fail past about this many pixels on a side, or in all. */
const [MAX_SIDE, MAX_AREA] = [16_000, 64e6];

export async function exportGraph(format: (typeof FORMATS)[number]): Promise<void> {
  try {
    const graph = await engine.ask(text.peek(), "export", question.peek(), format === "dot" ? "dot" : "svg");
    const file = new Blob([graph], { type: format === "dot" ? "text/vnd.graphviz" : "image/svg+xml" });
    const name = inspection
      .peek()
      ?.function.replace(/[^\w.-]+/g, "_")
      .slice(0, 80);
    download(`${name || "graph"}.${format}`, format === "png" ? await rasterize(file) : file);
  } catch (error) {
    complain(`The graph was not exported: ${messageOf(error)}.`);
  }
}

async function rasterize(svg: Blob): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { width, height } = image;
  const scale = Math.min(2, MAX_SIDE / Math.max(width, height), Math.sqrt(MAX_AREA / (width * height)));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
