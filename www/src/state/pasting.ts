// Ctrl+V anywhere in the page.

import { isExample } from "../examples";
import { openFiles } from "./files";
import { paste, text } from "./store";
import { dialog, phonePane } from "./ui";

export function acceptPastes(): void {
  // Ahead of the editor.
  addEventListener("paste", onPaste, { capture: true });
}

function onPaste(event: ClipboardEvent): void {
  const target = event.target instanceof Element ? event.target : document.body;
  const pasted = event.clipboardData?.getData("text/plain") ?? "";
  const files = [...(event.clipboardData?.files ?? [])];
  const isInField = target.closest("input[type=search], input[type=text], textarea, .cm-panels");
  if (isInField || (dialog.peek() && dialog.peek() !== "examples")) return;
  if (target.closest(".source .cm-content") && !replacesExample(pasted)) return;
  if (pasted.trim() === "" && files.length === 0) return;

  event.preventDefault();
  event.stopPropagation();
  dialog.value = null;
  phonePane.value = "result";
  if (files.length > 0) void openFiles(files);
  else paste(pasted);
}

/** Whoever pastes a word, or a piece of the example itself, is editing it. */
function replacesExample(pasted: string): boolean {
  const words = pasted.replaceAll("\r", "").trim();
  return isExample(text.peek()) && /\s/.test(words) && !text.peek().includes(words);
}
