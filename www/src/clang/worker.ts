// Runs Clang off the page's thread. Its file system is in memory, and each run gets a new one.

import type * as Package from "@yowasp/clang";
import type { Tree } from "@yowasp/clang";
import { Transcript } from "./transcript";

/** Below the limit of the engine, which has to read it. */
const MAX_OUTPUT = 24 << 20;

export type Request = { script: string; parts: Record<string, Blob> } | { args: string[]; files: Tree };
export type Run = {
  /** After `failed` Clang has said why. A `crash` is a trap, such as that of a failed assertion. */
  ending: "done" | "failed" | "crash";
  stdout: string;
  stderr: string;
  lastWords: string;
  /** Which stream has passed the limit. */
  cut: "stdout" | "stderr" | null;
};
export type Reply = Run | { error: string };

let clang: typeof Package;

/** The package fetches its own files. It is handed those that the page holds, and never reaches the network. */
async function load(script: string, parts: Record<string, Blob>): Promise<Run> {
  self.fetch = async (url) => {
    const part = parts[`${String(url).split("/").at(-1)}.bin`];
    if (!part) throw new Error(`${url} is not part of Clang`);
    const body = part.stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(body, { headers: { "Content-Type": "application/wasm" } });
  };
  clang = await import(/* @vite-ignore */ script);
  await clang.runLLVM(undefined, {}, { fetchProgress: () => {} });
  return run(["clang", "--version"], {});
}

async function run([driver, ...args]: string[], files: Tree): Promise<Run> {
  const [stdout, stderr] = [new Transcript(MAX_OUTPUT), new Transcript(MAX_OUTPUT)];
  let ending: Run["ending"] = "done";
  let trap = "";
  try {
    const command = clang.commands[driver === "clang++" ? driver : "clang"];
    await command(args, files, { stdout: stdout.write, stderr: stderr.write });
  } catch (error) {
    ending = error instanceof clang.Exit ? "failed" : "crash";
    if (ending === "crash") trap = String(error);
  }
  const cut = stdout.isCut ? "stdout" : stderr.isCut ? "stderr" : null;
  return { ending, stdout: stdout.text, stderr: stderr.text, lastWords: stderr.lastWords || trap, cut };
}

self.onmessage = async ({ data }: MessageEvent<Request>) => {
  const work = "script" in data ? load(data.script, data.parts) : run(data.args, data.files);
  self.postMessage(await work.catch((error): Reply => ({ error: String(error) })));
};
