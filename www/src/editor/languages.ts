// Highlighting. The IRs are alike enough in their words for one tokenizer.

import { cppLanguage } from "@codemirror/lang-cpp";
import { type Language, StreamLanguage } from "@codemirror/language";
import type { Dialect } from "../generated/Dialect";

const WORDS: [RegExp, string | null][] = [
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^(?:\^\w+|%?bb\.?\d+\b[\w.-]*)/, "labelName"],
  [/^%(?:"[^"]*"|[-\w.$]+)/, "variableName"],
  [/^@(?:"[^"]*"|[-\w.$]+)/, "macroName"],
  [/^(?:[!$]\*?[\w.]+|(?:i\d+|ptr|void|float|double|label)\b)/, "typeName"],
  [/^(?:#[\w.]+|-?\d[\w.]*(?!:)\b|(?:true|false|null|undef|poison)\b)/, "number"],
];

type Line = { expectsOpcode: boolean };

function irLanguage(comment: RegExp, marker: string): Language {
  return StreamLanguage.define<Line>({
    languageData: { commentTokens: { line: marker } },
    startState: () => ({ expectsOpcode: true }),
    token(stream, line) {
      if (stream.sol()) line.expectsOpcode = true;
      if (stream.eatSpace()) return null;
      if (stream.match(comment)) return "comment";
      if (line.expectsOpcode && stream.pos === stream.indentation() && stream.match(/^(?:"[^"]*"|[-\w.$]+):/))
        return "labelName";
      const word = WORDS.find(([pattern]) => stream.match(pattern));
      if (word) return word[1];
      if (stream.match(/^[A-Za-z_][\w.-]*/)) {
        const isOpcode = line.expectsOpcode && !/^(?:tail|musttail|notail)$/.test(stream.current());
        line.expectsOpcode &&= !isOpcode;
        return isOpcode ? "keyword" : null;
      }
      const isResult = /^\s*[(%$][^=]*$/.test(stream.string.slice(0, stream.pos));
      if (stream.next() === "=" && isResult) line.expectsOpcode = true;
      return null;
    },
  });
}

const llvm = irLanguage(/^(?:;|# ).*/, ";");
const mlir = irLanguage(/^\/\/.*/, "//");

export function languageOf(dialect: Dialect | null): Language {
  if (dialect === "cpp") return cppLanguage;
  return dialect === "cir" || dialect === "sil" ? mlir : llvm;
}

/** C++ comes out as ClangIR. */
export function outputLanguageOf(dialect: Dialect | null): Language {
  return languageOf(dialect === "cpp" ? "cir" : dialect);
}
