// Highlighting. The IRs are alike enough in their words for one tokenizer. C++ has another, since its
// grammar for CodeMirror would add a twentieth to the page's download.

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

const CPP_WORDS: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)/, "string"],
  [/^(?:\d[\w.']*|(?:true|false|nullptr)\b)/, "number"],
  [
    /^(?:#\s*\w+|break|case|catch|class|const|constexpr|continue|default|delete|do|else|enum|explicit|extern|for|goto|if|inline|namespace|new|noexcept|operator|private|protected|public|return|sizeof|static|struct|switch|this|throw|try|typedef|using|while)\b/,
    "keyword",
  ],
  [/^(?:auto|bool|char|int|long|short|signed|unsigned|void|\w+_t)\b/, "typeName"],
  [/^~?\w+(?=\()/, "macroName"],
  [/^\w+/, null],
];

const cpp = StreamLanguage.define<{ inComment: boolean }>({
  languageData: { commentTokens: { line: "//" } },
  startState: () => ({ inComment: false }),
  token(stream, state) {
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    const word = CPP_WORDS.find(([pattern]) => stream.match(pattern));
    if (!word) stream.next();
    return word?.[1] ?? null;
  },
});

export function languageOf(dialect: Dialect | null): Language {
  if (dialect === "cpp") return cpp;
  return dialect === "cir" || dialect === "sil" ? mlir : llvm;
}

/** C++ comes out as ClangIR. */
export function outputLanguageOf(dialect: Dialect | null): Language {
  return languageOf(dialect === "cpp" ? "cir" : dialect);
}
