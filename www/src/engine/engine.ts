// The page's side of the worker: one call at a time, and a fresh worker after a crash or a time-out.

import type { Calls, Reply, Request } from "./worker";

const TIME_LIMIT_MS = 30_000;

export class Engine {
  private worker: Worker | null = null;
  private queue: Promise<unknown> = Promise.resolve();

  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    const answer = this.queue.then(() => this.send({ name, args }));
    this.queue = answer.catch(() => {});
    return answer as Promise<ReturnType<Calls[Name]>>;
  }

  /** Calls that are under way never end. */
  stop(): void {
    this.worker?.terminate();
  }

  private async send(request: Request): Promise<unknown> {
    this.worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const worker = this.worker;
    let timer = 0;
    const reply = await new Promise<Reply>((resolve) => {
      timer = setTimeout(
        () => resolve({ crash: `no answer in ${TIME_LIMIT_MS / 1000} seconds` }),
        TIME_LIMIT_MS,
      );
      worker.onmessage = (event: MessageEvent<Reply>) => resolve(event.data);
      worker.onerror = (event) => resolve({ crash: event.message || "the worker did not load" });
      worker.postMessage(request);
    });
    clearTimeout(timer);
    if ("value" in reply) return reply.value;
    if ("error" in reply) throw new Error(reply.error);
    worker.terminate();
    this.worker = null;
    throw new Error(reply.crash);
  }
}

export const engine = new Engine();

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
