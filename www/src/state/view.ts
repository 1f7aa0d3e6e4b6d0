// Keeps the engine's view of the state up to date. Changes that come while it works are taken together.

import { batch, computed, effect, signal } from "@preact/signals";
import { isOutputStale } from "../clang/compile";
import { engine } from "../engine/engine";
import type { Bug } from "../generated/Bug";
import type { Diagnostic } from "../generated/Diagnostic";
import type { Inspection } from "../generated/Inspection";
import type { Options } from "../generated/Options";
import type { Question } from "../generated/Question";
import type { View } from "../generated/View";
import { asksTheSame, functionToKeep } from "./keeping";
import { choose, current, generation, look, ofThisText, options, selection } from "./store";
import { subjectQuestion as question, subjectText as text } from "./subject";

type Asked = { text: string; question: Question; generation: number };

/** The newest answer, with what it answers. */
export const answer = signal<(Asked & { view: View }) | null>(null);
export const survey = computed(() => answer.value?.view.survey ?? null);
export const problem = computed(() => answer.value?.view.problem ?? null);
/** Stays while an edit keeps the text from parsing. */
export const inspection = signal<Inspection | null>(null);
export const crash = ofThisText<Error | null>(null, "another text");
export const isBusy = signal(false);
export const isStale = computed(() => problem.value !== null || crash.value !== null || isOutputStale.value);

export const snippet = computed(() => survey.value?.snippets[(answer.value?.view.snippet ?? 1) - 1] ?? null);
export const dialect = computed(() => snippet.value?.dialect ?? null);
export const stage = computed(() => answer.value?.view.stage ?? 0);
/** The step on show, from 1. None at a stage. */
export const step = computed(() => inspection.value?.step ?? null);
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
    ...question.value.options,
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
      const view = await engine.view(now.text, now.question);
      if (now.generation === generation.peek() && !keepFunction(view, now)) show(view, now);
    } catch (error) {
      if (now.generation === generation.peek()) fail(error as Error);
    }
    void painted().then(() => performance.measure("edgecase:update", { start }));
  }
  isBusy.value = false;
  for (const wake of waiting) wake();
  waiting = [];
}

function show(view: View, from: Asked): void {
  const [previous, old] = [answer.peek(), inspection.peek()];
  const isNewText = previous?.generation !== from.generation;
  // The graph of another text, snippet, function or analysis would only mislead.
  const isSameCode =
    !isNewText && from.text !== "" && asksTheSame(previous.question, from.question, old?.function);
  batch(() => {
    answer.value = { view, ...from };
    crash.value = null;
    inspection.value = view.inspection ?? (isSameCode ? old : null);
    if (!isNewText && previous.text === from.text && old && view.inspection) {
      keepSelection(old, view.inspection);
    }
    if (isNewText && current.peek()?.change.kind === "paste") followRunLine(view);
  });
}

/** Asks again, and for the function on show, if an edit has made `view` leave that. */
function keepFunction(view: View, from: Asked): boolean {
  const previous = answer.peek();
  const isEdit = previous?.generation === from.generation && previous.text !== from.text;
  if (!isEdit || from.question !== question.peek() || from.question.source || isLog.peek()) return false;

  const kept = functionToKeep(previous.view, view);
  if (kept === null || kept === options.peek().function) return false;
  choose({ function: kept }, {}, "look");
  return true;
}

function fail(error: Error): void {
  batch(() => {
    crash.value = error;
    if (answer.peek()?.generation === generation.peek()) return;
    answer.value = null;
    inspection.value = null;
  });
}

/** A `RUN:` line picks the pass. Unless an error is on show, it picks its snippet too. */
function followRunLine({ survey, snippet, stage }: View): void {
  const own = survey.snippets[snippet - 1]?.passes ?? [];
  const other = survey.snippets.findIndex(({ passes }) => passes.length > 0);
  const passes = survey.snippets[other]?.passes;
  if (own.length > 0) choose({ passes: own }, {}, "look");
  else if (passes && !isLog.peek() && survey.stages[stage]?.errors === 0)
    choose({ passes, snippet: other + 1 }, {}, "look");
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

/** Resolves after the next frame, which a hidden page does not get. */
export function painted(): Promise<void> {
  return new Promise((wake) => requestAnimationFrame(() => setTimeout(wake)));
}

effect(() => {
  // Clang's output changes without the state.
  const isDue = asked?.text !== text.value || asked.question !== question.value || !isAsked();
  if (!current.value || !isDue) return;
  // Short texts follow each key; long ones wait for a pause in the typing.
  const delay = current.value.change.kind === "edit" ? Math.min(300, text.peek().length / 10_000) : 0;
  const timer = setTimeout(refresh, delay);
  return () => clearTimeout(timer);
});
