// Keeps Clang's output up to date with the text and the flags. Changes that come while it works are taken
// together.

import { batch, computed, effect, signal } from "@preact/signals";
import { engine, messageOf } from "../engine/engine";
import type { Dialect } from "../generated/Dialect";
import type { FunctionSummary } from "../generated/FunctionSummary";
import type { Language } from "../generated/Language";
import type { View } from "../generated/View";
import { current, generation, ofThisText, options, selection, text, viewpoint } from "../state/store";
import { FILES, frontEndCommand, logCommand } from "./command";
import { type ClangDiagnostic, diagnosticsOf } from "./diagnostics";
import { cancelDownload, installation } from "./download";
import { languageOf, optimizes, split } from "./flags";
import { HEADERS } from "./headers";
import { Interruption, runClang, stopClang } from "./runner";
import type { Run } from "./worker";

/** Each dump of a log is a whole module. Past this size of one, only the function on show is logged. */
const SMALL_MODULE = 12_000;
const TYPING_PAUSE_MS = 250;
/** A new worker takes some seconds, so a run that is out of date first gets this long to end by itself. */
const PATIENCE_MS = 8000;

type Job = {
  text: string;
  flags: string;
  snippet: number | null;
  dialect: Dialect | null;
  generation: number;
};

/** IR, or the log of the pipeline. */
export type Output = {
  job: Job;
  text: string;
  /** The one function that a log is about, if it is not about all. */
  only: string | null;
  /** The log lacks its last stages. */
  isCut: boolean;
  /** Beside a log: all functions that the front end has made, and the names of those in the source. */
  functions?: FunctionSummary[];
  own?: string[];
};

export type Failure = {
  kind: "errors" | "crash" | "no-ir" | "too-large" | "no-start" | Interruption["reason"];
  /** Clang's own, or the browser's. */
  words: string;
};

/** What came of the newest job. After a crash in the pipeline there is both a failure and an output. */
export type Outcome = {
  job: Job;
  language: Language;
  diagnostics: ClangDiagnostic[];
  failure: Failure | null;
};

export const usesClang = computed(() => Boolean(selection.value.clang));
/** A draft or a saved file may hold anything. */
export const flags = computed(() => String(selection.value.clang?.flags ?? ""));
const snippet = computed(() => selection.value.clang?.snippet ?? null);
const dialect = computed(() => options.value.dialect);
const wanted = computed(() => options.value.function);

const job = computed((): Job | null => {
  if (!usesClang.value || text.value.trim() === "") return null;
  return {
    text: text.value,
    flags: flags.value,
    snippet: snippet.value,
    dialect: dialect.value,
    generation: generation.value,
  };
});

export const outcome = ofThisText<Outcome | null>(null, "another text");
/** Stays while an edit keeps the text from compiling. */
export const output = ofThisText<Output | null>(null, "another text");
export const isOutputStale = computed(() => outcome.value?.job !== output.value?.job);
export const isCompiling = signal(false);

/** The last job that was begun, and the function that was wanted then. */
let begun: { job: Job; wanted: string | null } | null = null;

function isDue(): boolean {
  if (!job.value || installation.value.kind !== "ready") return false;
  const [name, only] = [wanted.value, output.value?.only];
  return begun?.job !== job.value || Boolean(only && name && name !== only && name !== begun.wanted);
}

async function catchUp(): Promise<void> {
  if (isCompiling.peek()) return;
  isCompiling.value = true;
  while (isDue()) {
    const [now, installed] = [job.peek(), installation.peek()];
    if (!now || installed.kind !== "ready") break;
    begun = { job: now, wanted: wanted.peek() };

    const [ended, made] = await compile(now, installed.parts);
    const isOvertaken = ended.failure?.kind === "stopped" && isDue();
    if (isOvertaken || now.generation !== job.peek()?.generation) continue;
    batch(() => {
      outcome.value = ended;
      if (made) output.value = made;
    });
  }
  isCompiling.value = false;
}

async function compile(job: Job, parts: Record<string, Blob>): Promise<[Outcome, Output?]> {
  const ended: Outcome = { job, language: "c++", diagnostics: [], failure: null };
  try {
    const words = split(job.flags);
    const program = await engine.call("programOf", job.text, { dialect: job.dialect, snippet: job.snippet });
    const language = languageOf(words, program.language);
    const files = { ...HEADERS, [FILES[language]]: program.code };
    ended.language = language;

    const front = await runClang(parts, frontEndCommand(language, words), files);
    ended.diagnostics = diagnosticsOf(front.stderr, FILES[language], job.text);
    ended.failure = failureOf(front);
    if (ended.failure) return [ended];
    const plain = { job, text: front.stdout, only: null, isCut: false };
    if (!optimizes(words) || !/^define /m.test(front.stdout)) return [ended, plain];

    const { survey, inspection, written } = await viewOf(front.stdout, job.text);
    const only = front.stdout.length > SMALL_MODULE ? (inspection?.function ?? null) : null;
    const listed = { functions: survey.functions, own: written?.functions.map(([name]) => name) };
    const log = await runClang(parts, logCommand(language, words, only), files);
    if (log.ending !== "done") ended.failure = { kind: "crash", words: log.lastWords };
    const hasDump = log.stderr.includes("*** IR Dump");
    return [ended, hasDump ? { job, text: log.stderr, only, isCut: log.cut === "stderr", ...listed } : plain];
  } catch (error) {
    const kind = error instanceof Interruption ? error.reason : "no-start";
    return [{ ...ended, failure: { kind, words: kind === "no-start" ? messageOf(error) : "" } }];
  }
}

function failureOf({ ending, stdout, stderr, lastWords, cut }: Run): Failure | null {
  if (ending === "crash" || (ending === "failed" && /^fatal error: error in backend/m.test(stderr))) {
    return { kind: "crash", words: lastWords };
  }
  // The driver follows a complaint about a flag with its version.
  const words = stderr.replace(/^clang version .*/ms, "").trim();
  if (ending === "failed") return { kind: "errors", words };
  if (cut === "stdout") return { kind: "too-large", words: "" };
  return /^source_filename = /m.test(stdout) ? null : { kind: "no-ir", words };
}

/** It is on the function that is asked for if `ir` has it, and else on the one that the engine would open. */
function viewOf(ir: string, source: string): Promise<View> {
  const asked = { dialect: null, passes: [], bugs: [], function: wanted.peek(), snippet: null };
  const plain = { ...viewpoint.peek(), tab: "graph", analysis: null } as const;
  return engine.view(ir, { options: asked, viewpoint: plain, source });
}

export function compileAgain(): void {
  begun = null;
  void catchUp();
}

effect(() => {
  if (!isDue()) return;
  const isTyping = current.peek()?.change.kind === "edit";
  const timer = setTimeout(catchUp, isTyping ? TYPING_PAUSE_MS : 0);
  const impatience = isCompiling.peek() ? setTimeout(() => isDue() && stopClang(), PATIENCE_MS) : 0;
  return () => {
    clearTimeout(timer);
    clearTimeout(impatience);
  };
});

// Nothing goes on for a text that no longer uses Clang.
effect(() => {
  if (job.value) return;
  if (isCompiling.peek()) stopClang();
  if (!usesClang.value) cancelDownload();
  outcome.value = null;
  output.value = null;
});
