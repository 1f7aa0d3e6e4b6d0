// Files in and out. A file is a text to paste, or a whole state that Share saved.

import { parseDraft, printDraft } from "../drafts/format";
import { engine, messageOf } from "../engine/engine";
import { open, paste, type Sketch } from "./store";
import { complain, notice } from "./ui";

const STATE_ENDING = ".edgecase.json";
const MAX_TEXT_MIB = 32;
const MAX_TEXT = MAX_TEXT_MIB << 20;

/** A file that is refused replaces nothing. */
export async function openFiles([file, ...rest]: File[]): Promise<void> {
  if (!file) return;
  try {
    await openContent(file);
    if (rest.length > 0)
      notice.value = { text: `Only \`${file.name}\` was opened: the page holds one text at a time` };
  } catch (error) {
    complain(`\`${file.name}\` was not opened: ${messageOf(error)}`);
  }
}

async function openContent(file: File): Promise<void> {
  const tooLarge = new Error(
    `it is larger than the page's limit of ${MAX_TEXT_MIB} MiB. The \`edgecase\` command reads more`,
  );
  // JSON and UTF-16 can take two bytes for one.
  if (file.size > 2 * MAX_TEXT) throw tooLarge;
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("it is a folder, or cannot be read");
  });
  const text = await engine.call("decodeFile", new Uint8Array(bytes));

  // A saved state is known by its content, whatever it has been renamed to.
  const draft = parseDraft(text);
  if (!draft && (file.name.endsWith(STATE_ENDING) || /^\s*\{\s*"version":\s*\d+,\s*"saved"/.test(text))) {
    throw new Error("it is damaged, or from a newer Edgecase");
  }
  if (new Blob([draft?.state.text ?? text]).size > MAX_TEXT) throw tooLarge;

  if (draft) open(draft.state);
  else paste(text);
}

export function acceptDrops(): void {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  // Ahead of the editor, which would insert the file into the text.
  const drop = (event: DragEvent): void => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    void openFiles(files);
  };
  addEventListener("drop", drop, { capture: true });
}

export function saveState(name: string, state: Sketch): void {
  const json = printDraft({ saved: Date.now(), state });
  download(name + STATE_ENDING, new Blob([json], { type: "application/json" }));
}

export function download(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
