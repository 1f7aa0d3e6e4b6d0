// What belongs to this window, and not in a link.

import { signal } from "@preact/signals";

export type Notice = { text: string; isError?: boolean; action?: { label: string; run: () => void } };

const flags = new URLSearchParams(location.search);

/** For an iframe: less chrome, and no drafts or history. */
export const isEmbedded = flags.has("embed");
export const isPresenting = signal(flags.has("present"));
/** While presenting: whether findings are shown, and whether the editor is. */
export const isRevealed = signal(false);
export const showsEditor = signal(false);

export const notice = signal<Notice | null>(null);
export const dialog = signal<"share" | "drafts" | "help" | "reduce" | "llc" | null>(null);
/** The one pane that a phone has room for. */
export const phonePane = signal<"editor" | "result" | "lists">("result");

/** A place in the text that the editor is asked to go to. */
export const pointedAt = signal<{ offset: number } | null>(null);

export function present(isOn: boolean): void {
  isPresenting.value = isOn;
  isRevealed.value = false;
}

export function complain(text: string): void {
  notice.value = { text, isError: true };
}

export function showDialog(which: typeof dialog.value): void {
  dialog.value = which;
}
