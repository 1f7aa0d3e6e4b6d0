// Keeps the engine's view of the state up to date. Changes that come while it works are taken together.

import { batch, computed, effect, signal } from "@preact/signals";
import { engine } from "../engine/engine";
import type { Bug } from "../generated/Bug";
import type { Diagnostic } from "../generated/Diagnostic";
import type { Inspection } from "../generated/Inspection";
import type { Options } from "../generated/Options";
import type { Question } from "../generated/Question";
import type { View } from "../generated/View";
import { choose, current, generation, look, options, question, selection, text } from "./store";

type Asked = { text: string; question: Question; generation: number };

/** The newest answer, with what it answers. */
export const answer = signal<(Asked & { view: View }) | null>(null);
export const survey = computed(() => answer.value?.view.survey ?? null);
export const problem = computed(() => answer.value?.view.problem ?? null);
/** Stays while the text does not parse. */
export const inspection = signal<Inspection | null>(null);
export const crash = signal<Error | null>(null);
export const isBusy = signal(false);
export const isStale = computed(() => problem.value !== null || crash.value !== null);

export const snippet = computed(() => survey.value?.snippets[(answer.value?.view.snippet ?? 1) - 1] ?? null);
export const dialect = computed(() => snippet.value?.dialect ?? null);
export const stage = computed(() => answer.value?.view.stage ?? 0);
export const isLog = computed(() => Boolean(survey.value?.has_log) && survey.value?.options.snippet === null);

/** Whether it is in the snippet on show. A stage's findings cover all snippets. */
export function isOnShow({ snippet }: Diagnostic): boolean {
  return snippet === null || snippet === answer.value?.view.snippet;
}

/** The findings of the stage and the snippet on show. */
export const ownFindings = computed(() => survey.value?.stages[stage.value]?.findings.filter(isOnShow) ?? []);

/** The options with which the command would come to the stage on show. */
export const effectiveOptions = computed((): Options => {
  const passes = survey.value?.options.passes.slice(0, stage.value) ?? [];
  const isUsed = (bug: Bug): boolean | undefined =>
    survey.value?.passes.some((own) => own.bug === bug && passes.includes(own.pass));
  return {
    ...options.value,
    passes,
    bugs: options.value.bugs.filter(isUsed),
    snippet: answer.value?.view.snippet ?? null,
  };
});

let asked: Asked | null = null;
let waiting: (() => void)[] = [];

function isAsked(): boolean {
  if (asked?.generation !== generation.peek()) return false;
  return asked.text === text.peek() && asked.question === question.peek();
}

async function refresh(): Promise<void> {
  if (isBusy.peek()) return;
  isBusy.value = true;
  // Each answer about a long log has some more of its stages checked.
  while (!isAsked() || (survey.peek()?.unchecked && !crash.peek())) {
    const start = performance.now();
    const now = { text: text.peek(), question: question.peek(), generation: generation.peek() };
    asked = now;
    try {
      const view = await engine.ask(now.text, "view", now.question);
      if (now.generation === generation.peek()) show(view, now);
    } catch (error) {
      crash.value = error as Error;
    }
    requestAnimationFrame(() => setTimeout(() => performance.measure("edgecase:update", { start })));
  }
  isBusy.value = false;
  for (const wake of waiting) wake();
  waiting = [];
}

function show(view: View, from: Asked): void {
  const [previous, old] = [answer.peek(), inspection.peek()];
  const isNewText = previous?.generation !== from.generation;
  batch(() => {
    answer.value = { view, ...from };
    crash.value = null;
    // Another text's graph would only mislead, unless a paste has just broken this one.
    const keepsOld = from.text.trim() !== "" && (!isNewText || view.survey.snippets.length > 0);
    inspection.value = view.inspection ?? (keepsOld ? old : null);
    if (!isNewText && previous.text === from.text && old && view.inspection) {
      keepSelection(old, view.inspection);
    }
    const passes = snippet.value?.passes;
    if (isNewText && current.peek()?.change.kind === "paste" && passes?.length)
      choose({ passes }, {}, "look");
  });
}

/** A pass may have given the chosen block another name, or other ops. */
function keepSelection(old: Inspection, now: Inspection): void {
  const chosen = old.picture.blocks.find((block) => block.name === selection.peek().block);
  if (!chosen || old.function !== now.function) return;
  const same = now.picture.blocks.find((block) => block.key === chosen.key);
  if (same && (same.name !== chosen.name || same.text !== chosen.text)) look({ block: same.name, op: null });
}

export function retry(): void {
  asked = null;
  void refresh();
}

/** Resolves when the view has caught up with the state. */
export function settled(): Promise<void> {
  return isAsked() && !isBusy.peek() ? Promise.resolve() : new Promise((wake) => waiting.push(wake));
}

effect(() => {
  if (!current.value || isAsked()) return;
  // Short texts follow each key; long ones wait for a pause in the typing.
  const delay = current.value.change.kind === "edit" ? Math.min(300, text.peek().length / 1000) : 0;
  const timer = setTimeout(refresh, delay);
  return () => clearTimeout(timer);
});
