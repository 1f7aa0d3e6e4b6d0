// The whole command line: the user's flags, and what the page adds to them.

import type { Language } from "../generated/Language";
import { DEFAULT_TARGET, join, optimizes } from "./flags";
import { includeFlags } from "./headers";

export const FILES: Record<Language, string> = {
  c: "reproducer.c",
  "c++": "reproducer.cpp",
  ir: "reproducer.ll",
};

/** `extra` comes after the user's flags, and so wins over them. */
function words(language: Language, flags: string[], extra: string[]): string[] {
  const driver = language === "c++" ? "clang++" : "clang";
  const forGraph = language === "ir" ? ["-Wno-override-module"] : ["-gline-tables-only"];
  const ours = [`--target=${DEFAULT_TARGET}`, "-fno-discard-value-names", ...forGraph];
  return [driver, ...ours, ...flags, "-S", "-emit-llvm", ...extra, FILES[language]];
}

/** Each dump is a whole module, so that it has its declarations and its debug locations. */
function logFlags(only: string | null): string[] {
  const options = ["-print-changed", "-print-module-scope", ...(only ? [`-filter-print-funcs=${only}`] : [])];
  return options.flatMap((option) => ["-mllvm", option]);
}

/** Prints the IR as it is before any optimization. */
export function frontEndCommand(language: Language, flags: string[]): string[] {
  const stop = optimizes(flags) ? ["-Xclang", "-disable-llvm-passes"] : [];
  return words(language, flags, [...includeFlags(language, flags), ...stop, "-o", "-"]);
}

/** Prints the log of the pipeline on standard error, for `only` one function or for all. */
export function logCommand(language: Language, flags: string[], only: string | null): string[] {
  return words(language, flags, [...includeFlags(language, flags), ...logFlags(only), "-w", "-o", "-"]);
}

/** The same with the user's own Clang, up to the `|`. */
export function shellCommand(language: Language, flags: string[], only: string | null): string {
  if (!optimizes(flags)) return join(words(language, flags, ["-o", "-"]));
  return `${join(words(language, flags, [...logFlags(only), "-w", "-o", "/dev/null"]))} 2>&1`;
}
