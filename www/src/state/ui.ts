// What belongs to this window, and not in a link.

import { signal } from "@preact/signals";
import { ofThisText } from "./store";

export type Notice = { text: string; isError?: boolean; action?: { label: string; run: () => void } };

const flags = new URLSearchParams(location.search);

/** For an iframe: less chrome, and no drafts or history. */
export const isEmbedded = flags.has("embed");
export const isPresenting = signal(flags.has("present"));
/** Whether findings that were concealed have been asked for. */
export const isRevealed = ofThisText(false, "another text");
export const showsEditor = signal(!isPresenting.peek());

export const notice = ofThisText<Notice | null>(null, "any edit");
/** Loads a newer release, once there is one. */
export const update = signal<(() => void) | null>(null);
export const dialog = signal<"examples" | "share" | "drafts" | "help" | "reduce" | "llc" | "teach" | null>(
  null,
);
/** The one pane that a phone has room for. */
export const phonePane = signal<"editor" | "result" | "lists">("result");

/** A place in the text that the editor is asked to go to. */
export const pointedAt = signal<{ offset: number } | null>(null);

export function present(isOn: boolean): void {
  if (isOn === isPresenting.peek()) return;
  isPresenting.value = isOn;
  isRevealed.value = false;
  showsEditor.value = !isOn;

  // Or a reload would start presenting again.
  if (isOn || !flags.has("present")) return;
  flags.delete("present");
  const search = String(flags) && `?${flags}`;
  history.replaceState(history.state, "", location.pathname + search + location.hash);
}

export function toggleEditor(): void {
  showsEditor.value = !showsEditor.peek();
}

export function showEditor(): void {
  showsEditor.value = true;
  phonePane.value = "editor";
}

export function complain(text: string): void {
  notice.value = { text, isError: true };
}

export function showDialog(which: typeof dialog.value): void {
  dialog.value = which;
}
