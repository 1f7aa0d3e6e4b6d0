// The page's side of the worker: one call at a time, and a fresh worker after a crash or a time-out.

import type { Question } from "../generated/Question";
import type { View } from "../generated/View";
import { difference } from "./difference";
import { readView } from "./view";
import type { Calls, Reply, Request, TextCalls } from "./worker";

const TIME_LIMIT_MS = 30_000;
/** A comparison that takes longer after an edit is dropped, since a new worker is ready as soon. */
const PATIENCE_MS = 150;

type Call = Omit<Request, "edit"> & { text?: string };

/** The engine could not be downloaded or compiled, so the text is not to blame. */
export class LoadError extends Error {}

export class Engine {
  private worker: Worker | null = null;
  /** The text that the worker holds. */
  private text = "";
  private queue: Promise<unknown> = Promise.resolve();
  /** Ends the comparison that is under way. */
  private comparison: AbortController | null = null;

  call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) {
    return this.enqueue({ name, args }) as Promise<ReturnType<Calls[Name]>>;
  }

  /** A call about `text`, of which only the part that the worker lacks crosses to it. */
  ask<Name extends keyof TextCalls>(text: string, name: Name, ...args: Parameters<TextCalls[Name]>) {
    return this.enqueue({ name, args, text }) as Promise<ReturnType<TextCalls[Name]>>;
  }

  async view(text: string, question: Question): Promise<View> {
    return readView(await this.ask(text, "view", question));
  }

  /** Calls that are under way never end. */
  stop(): void {
    this.worker?.terminate();
  }

  private enqueue(request: Call): Promise<unknown> {
    const { comparison } = this;
    const isEdit = request.text !== undefined && request.text !== this.text;
    if (comparison && isEdit) setTimeout(() => comparison.abort(), PATIENCE_MS);

    const answer = this.queue.then(() => this.send(request));
    this.queue = answer.catch(() => {});
    return answer;
  }

  private async send({ text = this.text, ...call }: Call): Promise<unknown> {
    const worker = this.worker ?? (await this.start());
    const request = text === this.text ? call : { ...call, edit: difference(this.text, text) };
    this.text = text;

    this.comparison = call.name === "compare" || call.name === "mark" ? new AbortController() : null;
    const reply = await exchange(worker, request, TIME_LIMIT_MS, this.comparison?.signal);
    if ("value" in reply) return reply.value;
    if ("error" in reply) throw new Error(reply.error);
    this.discardWorker();
    throw new Error(reply.crash);
  }

  /** A download may take as long as it takes. */
  private async start(): Promise<Worker> {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    this.worker = worker;
    const reply = await exchange(worker, { name: "start", args: [] });
    if (!("crash" in reply)) return worker;
    this.discardWorker();
    throw new LoadError(`the engine did not load (${reply.crash})`);
  }

  private discardWorker(): void {
    this.stop();
    this.worker = null;
    this.text = "";
  }
}

function exchange(worker: Worker, request: Request, limit?: number, drop?: AbortSignal): Promise<Reply> {
  let timer = 0;
  return new Promise<Reply>((resolve) => {
    if (limit) timer = setTimeout(() => resolve({ crash: `no answer in ${limit / 1000} seconds` }), limit);
    drop?.addEventListener("abort", () => resolve({ crash: "the text has changed" }));
    worker.onmessage = (event: MessageEvent<Reply>) => resolve(event.data);
    worker.onerror = (event) => resolve({ crash: event.message || "the worker did not load" });
    worker.postMessage(request);
  }).finally(() => clearTimeout(timer));
}

export const engine = new Engine();

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
