// Files in and out. A file is a text to paste, or a whole state that Share saved.

import { parseDraft } from "./drafts";
import { open, paste } from "./store";
import { complain } from "./ui";

export const STATE_ENDING = ".edgecase.json";
const MAX_FILE_MIB = 32;

export async function openFile(file: File): Promise<void> {
  const isState = file.name.endsWith(".json") && file.name.includes("edgecase");
  // JSON can take two bytes for one.
  if (file.size > (MAX_FILE_MIB << 20) * (isState ? 2 : 1)) {
    return complain(
      `\`${file.name}\` is larger than the page's limit of ${MAX_FILE_MIB} MiB. The \`edgecase\` command reads more.`,
    );
  }
  const text = await readText(file);
  if (!isState) return paste(text);
  const draft = parseDraft(text);
  if (draft) open(draft.state);
  else complain(`\`${file.name}\` is damaged, or from a newer Edgecase.`);
}

/** Unlike `File.text`, this goes by a byte order mark, and so reads what PowerShell's `>` writes. */
function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

export function acceptDrops(): void {
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  // Ahead of the editor, which would insert the file into the text.
  const drop = (event: DragEvent): void => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    event.stopPropagation();
    void openFile(file);
  };
  addEventListener("drop", drop, { capture: true });
}

export function download(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
