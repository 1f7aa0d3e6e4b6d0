// Clang's diagnostics, as places in the editor's text.

export type ClangDiagnostic = {
  from: number;
  to: number;
  severity: "error" | "warning" | "info";
  message: string;
};

const LOCATED = /^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note|remark): (.*)/;
const INCLUDED = /^In file included from (.+?):(\d+):/;

/**
 * `words` are Clang's about `file`, whose lines are those of `text`. An error in a header stands at the line
 * that asked for the template, or else at the `#include`.
 */
export function diagnosticsOf(words: string, file: string, text: string): ClangDiagnostic[] {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const place = (line: number, column: number): { from: number; to: number } => {
    const start = starts[line - 1] ?? text.length;
    const content = text.slice(start, (starts[line] ?? text.length + 1) - 1);
    // Clang counts columns in bytes.
    const before = new TextDecoder().decode(new TextEncoder().encode(content).subarray(0, column - 1));
    const token = /^(\w+|.)/u.exec(content.slice(before.length))?.[0] ?? "";
    return { from: start + before.length, to: start + before.length + token.length };
  };

  const found: ClangDiagnostic[] = [];
  let include = 1;
  let inHeader: ClangDiagnostic | null = null;
  for (const row of words.split("\n")) {
    const included = INCLUDED.exec(row);
    if (included?.[1] === file) include = Number(included[2]);

    const [, path, line, column, kind, message] = LOCATED.exec(row) ?? [];
    if (message === undefined) continue;
    const severity = kind === "error" || kind === "warning" ? kind : "info";
    if (path === file) {
      const here = place(Number(line), Number(column));
      if (inHeader && kind === "note") Object.assign(inHeader, here);
      inHeader = null;
      found.push({ ...here, severity, message });
    } else if (severity !== "info") {
      inHeader = { ...place(include, 1), severity, message: `In a header: ${message}` };
      found.push(inHeader);
    }
  }
  return found;
}
