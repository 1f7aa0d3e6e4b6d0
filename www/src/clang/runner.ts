// The page's side of Clang's worker: one run at a time, which can be ended at any moment.

import { signal } from "@preact/signals";
import type { Tree } from "@yowasp/clang";
import { SCRIPT } from "./download";
import type { Reply, Request, Run } from "./worker";

export const TIME_LIMIT_S = 60;

/** The run was ended from outside. */
export class Interruption extends Error {
  constructor(readonly reason: "timeout" | "stopped") {
    super(reason);
  }
}

/** Such as `22.1.6`, once Clang has said it. */
export const clangVersion = signal<string | null>(null);

let worker: Worker | null = null;
let abandon: ((error: Error) => void) | null = null;

/** Fails if Clang does not start, or with an `Interruption`. */
export async function runClang(parts: Record<string, Blob>, args: string[], files: Tree): Promise<Run> {
  if (!worker) {
    worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const { stdout } = await exchange(worker, { script: SCRIPT, parts });
    clangVersion.value = /version (\S+)/.exec(stdout)?.[1] ?? null;
  }
  const timer = setTimeout(() => stopClang("timeout"), TIME_LIMIT_S * 1000);
  return exchange(worker, { args, files }).finally(() => clearTimeout(timer));
}

/** The next run starts a new worker. */
export function stopClang(reason: Interruption["reason"] = "stopped"): void {
  fail(new Interruption(reason));
}

function fail(error: Error): void {
  worker?.terminate();
  worker = null;
  abandon?.(error);
}

function exchange(to: Worker, request: Request): Promise<Run> {
  return new Promise((resolve, reject) => {
    abandon = reject;
    to.onmessage = ({ data }: MessageEvent<Reply>) =>
      "error" in data ? fail(new Error(data.error)) : resolve(data);
    to.onerror = ({ message }) => fail(new Error(message || "its worker did not load"));
    to.postMessage(request);
  });
}
