// The package's C library is that of 32-bit WebAssembly. These headers go in front of it, so that a program
// for 64-bit Linux gets the integer types and limits of its own target.

import type { Language } from "../generated/Language";

/** `int64_t` is `long` there, which shows in overloads and in mangled names. */
const wideTypes = Object.entries({
  int64_t: "__INT64_TYPE__",
  uint64_t: "__UINT64_TYPE__",
  intmax_t: "__INTMAX_TYPE__",
  uintmax_t: "__UINTMAX_TYPE__",
}).map(
  ([name, type]) => `#if defined __NEED_${name} && !defined __DEFINED_${name}
#define __DEFINED_${name}
typedef ${type} ${name};
#endif
`,
);

const limits = Object.entries({
  INTPTR_MIN: "(-__INTPTR_MAX__ - 1)",
  INTPTR_MAX: "__INTPTR_MAX__",
  UINTPTR_MAX: "__UINTPTR_MAX__",
  PTRDIFF_MIN: "(-__PTRDIFF_MAX__ - 1)",
  PTRDIFF_MAX: "__PTRDIFF_MAX__",
  SIZE_MAX: "__SIZE_MAX__",
}).map(([name, value]) => `#undef ${name}\n#define ${name} ${value}\n`);

/** For a header that refuses to be used unless WebAssembly has some feature. */
const allowed = (header: string, macro: string): string =>
  `#define ${macro} 1\n#include_next <${header}>\n#undef ${macro}\n`;

/** As Clang's file system takes them. */
export const HEADERS = {
  target: {
    bits: {
      "alltypes.h": `${wideTypes.join("")}#include_next <bits/alltypes.h>\n`,
      "stdint.h": `#include_next <bits/stdint.h>\n${limits.join("")}`,
    },
    "setjmp.h": allowed("setjmp.h", "__wasm_exception_handling__"),
    "signal.h": allowed("signal.h", "_WASI_EMULATED_SIGNAL"),
  },
};

/** The C library comes last, after Clang's own `float.h` and `limits.h`, as on Linux. */
export function includeFlags(language: Language, flags: string[]): string[] {
  if (language === "ir" || flags.includes("-nostdinc")) return [];
  const cpp = language === "c++" ? ["-nostdinc++", "-isystem", "/usr/include/c++/v1"] : [];
  return [...cpp, "-isystem", "/target", "-idirafter", "/usr/include/wasm32-wasip1"];
}
