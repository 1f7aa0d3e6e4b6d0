// Input of any size.

/** The smallest LLVM function with this name. */
export const named = (name) => `define void @${name}() {\n  ret void\n}\n`;

/** One LLVM function of `3 * count + 1` blocks, with something to sink in each diamond. */
export function diamonds(count) {
  const phi = (i) => `  %v${i} = phi i32 [ ${i}, %then${i - 1} ], [ %v${i - 1}, %else${i - 1} ]\n`;
  const diamond = (i) => `head${i}:
${i ? phi(i) : ""}  %product${i} = mul i32 %v${i}, %n
  %test${i} = icmp slt i32 %v${i}, ${i}
  br i1 %test${i}, label %then${i}, label %else${i}
then${i}:
  call void @use(i32 %product${i})
  br label %head${i + 1}
else${i}:
  br label %head${i + 1}
`;
  const body = Array.from({ length: count }, (_, i) => diamond(i)).join("");
  return `define i32 @f(i32 %v0, i32 %n) {\n${body}head${count}:\n${phi(count)}  ret i32 %v${count}\n}\n`;
}

/** A ClangIR function whose regions nest this deep. */
export function nestedScopes(depth) {
  return `cir.func @f() {\n${"cir.scope {\n".repeat(depth)}${"}\n".repeat(depth)}cir.return\n}\n`;
}

export const fenced = (language, code) => `\n\`\`\`${language}\n${code}\`\`\`\n`;

const dump = (pass, entry, then) => `; *** IR Dump After ${pass} on f ***
define i32 @f(ptr %p, i1 %c) {
entry:
${entry}
  br i1 %c, label %then, label %done
then:
${then}
  br label %done
done:
  ret i32 0
}
`;
const [LOAD, STORE, USE] = ["  %x = load i32, ptr %p", "  store i32 1, ptr %p", "  call void @use(i32 %x)"];

/** Its second stage changes nothing, its third computes something else, and its last is invalid. */
export const LOG = [
  dump("SROAPass", `${LOAD}\n${STORE}`, USE),
  dump("EarlyCSEPass", `${LOAD}\n${STORE}`, USE),
  dump("SinkingPass", STORE, `${LOAD}\n${USE}`),
  dump("DCEPass", STORE, USE),
].join("");
