// What Share writes for a shell and for an issue. The user's text stays text in both.

import type { Diagnostic } from "../generated/Diagnostic";
import type { Dialect } from "../generated/Dialect";
import type { Options } from "../generated/Options";

const ENDINGS: Record<Dialect, string> = { llvm: "ll", mir: "mir", cir: "cir", sil: "sil", cpp: "cpp" };

/** The longest address that an issue tracker keeps. */
export const ISSUE = 8000;
const TOO_LONG = "The link to this view is too long for an issue. Paste the input into Edgecase to see it.";

export function fileName(dialect: Dialect | null): string {
  return `reproducer.${dialect ? ENDINGS[dialect] : "txt"}`;
}

function quoted(word: string): string {
  return /^[\w.,=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Like the page, it judges every function. */
export function command({ passes, bugs, snippet, dialect }: Options, file: string): string {
  const words = [
    ...(passes.length ? ["-p", passes.join(",")] : []),
    ...bugs.flatMap((bug) => ["--bug", bug]),
    ...(snippet ? ["--snippet", String(snippet)] : []),
    ...(dialect ? ["--dialect", dialect] : []),
  ];
  return ["edgecase", "check", ...words, file].map(quoted).join(" ");
}

/** In a fence that nothing in the text can close. */
function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

type Report = {
  text: string;
  dialect: Dialect | null;
  command: string;
  findings: Diagnostic[];
  /** Empty if there are errors. */
  verdict: string;
  link: string | null;
};

export function markdown({ text, dialect, command, findings, verdict, link }: Report): string {
  const lines = findings.map(({ line, column, severity, code, message, path }) => {
    return `${line}:${column}: ${severity}[${code}]: ${message}${path.length > 1 ? `\n  path: ${path.join(" → ")}` : ""}`;
  });
  const parts = [
    "### Input",
    fenced(text, dialect ?? "text"),
    "### Command",
    fenced(command, "sh"),
    "### Findings",
    fenced([...lines, verdict].join("\n")),
    ...(link && link.length <= ISSUE ? [`[Open in Edgecase](<${link}>)`] : []),
    ...(link && link.length > ISSUE ? [TOO_LONG] : []),
  ];
  return `${parts.join("\n\n")}\n`;
}
