// The flags that the user gives Clang. They are split as a shell would split them, but nothing is expanded.

import type { Language } from "../generated/Language";
import type { Program } from "../generated/Program";

export const TARGETS = { "x86_64-linux-gnu": "x86-64", "aarch64-linux-gnu": "AArch64" };
export const DEFAULT_TARGET = "x86_64-linux-gnu";

const STANDARDS: Record<Language, string[]> = { c: ["-std=gnu17"], "c++": ["-std=c++20"], ir: [] };

/** A quote that is not closed ends with the line, since the flags are read while they are typed. */
export function split(line: string): string[] {
  const words = line.match(/(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\\.?|[^\s'"\\])+/gs) ?? [];
  const unquoted = (word: string): string =>
    word.replace(
      /'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.?)/gs,
      (_, single, double, escaped) => single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped,
    );
  return words.map(unquoted).filter(Boolean);
}

/** For a shell, which then takes each word as it is. */
export function join(words: string[]): string {
  const quoted = (word: string): string =>
    /^[\w.,=+/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return words.map(quoted).join(" ");
}

/** A flag is one word, or two if the first takes the second. */
function flagsOf(words: string[]): string[][] {
  const takesValue = /^-(Xclang|mllvm|x|o|[DUI]|target(-\w+)?|triple|isystem|include)$/;
  const flags: string[][] = [];
  for (const word of words) {
    const last = flags.at(-1);
    if (last?.length === 1 && takesValue.test(last[0] ?? "")) last.push(word);
    else flags.push([word]);
  }
  return flags;
}

/** The first group of `pattern` in the last flag that fits it. */
function lastValue(words: string[], pattern: RegExp): string | undefined {
  return flagsOf(words)
    .flatMap((flag) => pattern.exec(flag.join(" "))?.[1] ?? [])
    .at(-1);
}

const TARGET = /^(?:--target=|-target )(.+)/;

export function targetOf(words: string[]): string {
  return lastValue(words, TARGET) ?? DEFAULT_TARGET;
}

export function withTarget(words: string[], target: string): string[] {
  const others = flagsOf(words).filter((flag) => !TARGET.test(flag.join(" ")));
  return [...others.flat(), ...(target === DEFAULT_TARGET ? [] : [`--target=${target}`])];
}

/** Whether LLVM's pipeline runs. */
export function optimizes(words: string[]): boolean {
  const level = lastValue(words, /^-O(.*)/) ?? "0";
  return level !== "0" && !words.some((word) => /^-disable-llvm-(passes|optzns)$/.test(word));
}

/** The flags decide between C and C++, so that the language does not change as the program is typed. */
export function languageOf(words: string[], guess: Language): Language {
  const named = lastValue(words, /^-x ?(c|c\+\+)$/) ?? lastValue(words, /^--?std=(.+)/);
  if (guess === "ir" || !named) return guess;
  return named.includes("++") ? "c++" : "c";
}

/** What the box starts with: the flags of a `RUN:` line or a command in `text`, and else our own. */
export function initialFlags(text: string, { language, code }: Program): string {
  const commands = text
    .replace(/\\\n(.*RUN:)?/g, " ")
    .split("\n")
    .flatMap((line) => (line.length < 2000 ? commandsIn(line) : []));
  // A report of wrong code often shows the right output at -O0 first.
  const found = commands.find(optimizes) ?? commands[0] ?? [];

  const has = (pattern: RegExp): boolean => found.some((word) => pattern.test(word));
  const standard = has(/^--?std=/) ? [] : STANDARDS[languageOf(found, language)];
  const level = has(/^-O/) ? [] : [language === "ir" ? "-O2" : "-O0"];
  const triple = language === "ir" && /^\s*target triple = "(.+)"/m.exec(code)?.[1];
  const words = [...standard, ...level, ...found];
  return join(triple ? withTarget(words, triple) : words);
}

/** The flags of each command in the line that has any worth keeping. */
function commandsIn(line: string): string[][] {
  const command = /(?<![\w.+-])(clang(?:\+\+|xx|_cc1)?|opt)(?:-?(?:\d+|tk|trunk))?(?:\.exe)? +([^|;&`]*)/g;
  const commands = [...line.matchAll(command)].map(([, tool, rest = ""]) => {
    const words = split(rest).map((word) => word.replace(/^(-.*\w)[.,:)]+$/, "$1"));
    if (tool === "opt")
      return words
        .flatMap((word) => /(?:^-|default<)(O[0-3sz])\b/.exec(word)?.[1] ?? [])
        .map((level) => `-${level}`);

    const isFrontEnd = tool === "clang_cc1" || words[0] === "-cc1";
    const flags = flagsOf(words).flatMap((flag) => (isFrontEnd ? forDriver(flag) : kept(flag)));
    // The front end alone has no exceptions unless it is asked.
    if (isFrontEnd && !words.includes("-fcxx-exceptions")) flags.push("-fno-exceptions");
    const standard = STANDARDS[/\+\+|xx/.test(tool ?? "") ? "c++" : "ir"];
    return flags.length > 0 && !flags.some((word) => /^--?std=/.test(word)) ? [...standard, ...flags] : flags;
  });
  return commands.filter((flags) => flags.length > 0);
}

/** What bears on the IR. Not what is about files, linking or output, nor what this Clang lacks. */
function kept(flag: string[]): string[] {
  const words = flag.join(" ");
  const isWanted = /^-(O[0-3szg]?$|Ofast|-?std=|[DUWfmg]|w$|x ?c(\+\+)?$|-target=|target |Xclang )/.test(
    words,
  );
  const isUnwanted =
    /%|^-W[lap],|=native|^-f(use-ld|lto|plugin|syntax-only)|clangir|color|^-(mllvm|Xclang) --?(print|filter|debug|emit|verify|ast|load)/;
  return isWanted && !isUnwanted.test(words) ? flag : [];
}

/** A flag of `clang -cc1`, as the driver takes it. */
function forDriver(flag: string[]): string[] {
  const [name = "", value = ""] = flag.length > 1 ? flag : (flag[0] ?? "").split("=");
  const forFrontEnd = flag.flatMap((word) => ["-Xclang", word]);
  if (name === "-triple") return value.includes("%") ? [] : [`--target=${value}`];
  if (/^-f(cxx-)?exceptions$/.test(name)) return name === "-fexceptions" ? flag : [];
  if (/^-(target-|disable-(llvm|O0)|no-)/.test(name)) return forFrontEnd;
  return /^-[fm]/.test(name) && name !== "-mllvm" && kept(flag).length > 0 ? forFrontEnd : kept(flag);
}
