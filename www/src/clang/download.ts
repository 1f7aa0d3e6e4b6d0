// Gets Clang's files from the site, when the user asks, and keeps them in the browser's cache.

import { signal } from "@preact/signals";
import { messageOf } from "../engine/engine";

/** The service worker looks here for the script, which a worker can only import by its address. */
const CACHE = "edgecase-clang";
const FOLDER = new URL(CLANG.folder, document.baseURI).href;
export const SCRIPT = `${FOLDER}bundle.js`;
export const NOTICES = `${FOLDER}NOTICES.txt`;
export const SIZE = Object.values(CLANG.sizes).reduce((sum, size) => sum + size);

export type Installation =
  | { kind: "unknown" }
  | { kind: "absent"; failure?: string }
  | { kind: "downloading"; bytes: number }
  /** Unless it `isKept`, it lasts as long as this page. */
  | { kind: "ready"; parts: Record<string, Blob>; isKept: boolean };

export const installation = signal<Installation>({ kind: "unknown" });

let cancellation: AbortController | null = null;

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6)} MB`;
}

/** Finds out whether Clang has been kept, by this tab or another. It never uses the network. */
export async function findClang(): Promise<void> {
  const parts = await kept().catch(() => null);
  const { kind } = installation.peek();
  if (parts && (kind === "unknown" || kind === "absent")) {
    installation.value = { kind: "ready", parts, isKept: true };
  } else if (kind === "unknown") {
    installation.value = { kind: "absent" };
  }
}

async function kept(): Promise<Record<string, Blob> | null> {
  const parts: Record<string, Blob> = {};
  for (const [name, size] of Object.entries(CLANG.sizes)) {
    const part = await (await caches.match(FOLDER + name, { cacheName: CACHE }))?.blob();
    if (part?.size !== size) return null;
    parts[name] = part;
  }
  return parts;
}

/** Only for a click on a button that names the size. */
export async function downloadClang(): Promise<void> {
  await findClang();
  if (installation.peek().kind !== "absent") return;
  cancellation = new AbortController();
  const { signal } = cancellation;

  let bytes = 0;
  const count = (more: number): void => {
    bytes += more;
    if (!signal.aborted) installation.value = { kind: "downloading", bytes };
  };
  count(0);
  try {
    const parts: Record<string, Blob> = {};
    for (const name of Object.keys(CLANG.sizes)) parts[name] = await fetchPart(name, signal, count);
    const isKept = await keep(parts);
    if (!signal.aborted) installation.value = { kind: "ready", parts, isKept };
  } catch (error) {
    if (!signal.aborted) installation.value = { kind: "absent", failure: messageOf(error) };
  }
}

export function cancelDownload(): void {
  if (installation.peek().kind !== "downloading") return;
  cancellation?.abort();
  installation.value = { kind: "absent" };
}

async function fetchPart(name: string, signal: AbortSignal, count: (bytes: number) => void): Promise<Blob> {
  const lost = (): never => {
    throw new Error("the connection failed");
  };
  // The browser's own cache would only hold a second copy.
  const { ok, status, body } = await fetch(FOLDER + name, { signal, cache: "no-store" }).catch(lost);
  if (!ok || !body) throw new Error(`the site answered ${status} for \`${name}\``);

  const chunks: BlobPart[] = [];
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    chunks.push(chunk);
    count(chunk.length);
  };
  await body.pipeTo(new WritableStream({ write })).catch(lost);
  const part = new Blob(chunks, { type: name.endsWith(".js") ? "text/javascript" : "" });
  if (part.size !== CLANG.sizes[name]) throw new Error(`\`${name}\` did not arrive whole`);
  return part;
}

/** In place of any other version. A part alone is of no use, and would take the room of the drafts. */
async function keep(parts: Record<string, Blob>): Promise<boolean> {
  try {
    await caches.delete(CACHE);
    const cache = await caches.open(CACHE);
    for (const [name, part] of Object.entries(parts)) await cache.put(FOLDER + name, new Response(part));
    return true;
  } catch {
    await discard();
    return false;
  }
}

/** A page without HTTPS has no `caches`. */
async function discard(): Promise<void> {
  await globalThis.caches?.delete(CACHE).catch(() => {});
}

export async function removeClang(): Promise<void> {
  await discard();
  installation.value = { kind: "absent" };
}
