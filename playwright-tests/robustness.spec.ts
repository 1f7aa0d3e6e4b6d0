// The engine in the browser: when it breaks, at its limits, and on damaged input.

import { examples, expect, read, test } from "./app";
import { diamonds, nestedScopes } from "./inputs.mjs";

const TEXT = read("examples/machine-sink/critical-edge.ll");

test("after a panic the worker is restarted, and the text is still there", async ({ app }) => {
  await app.open();
  await app.page.workers()[0].evaluate(() => {
    // This is how a panic in the wasm reaches the worker.
    Reflect.apply = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await app.paste(TEXT);
  await expect(app.alert).toContainText("Your text is safe");
  await app.button("Try again").click();
  await app.expectNames(app.blocks).toEqual(["entry", "default", "join"]);
});

test("typing goes on while the worker hangs, and it is restarted in the end", async ({ app }) => {
  await app.page.clock.install();
  await app.open("#example=critical-edge");
  await app.page.workers()[0].evaluate(() => {
    self.onmessage = () => {
      for (;;);
    };
  });
  await app.editor.pressSequentially("; still typing");
  await expect(app.editor).toContainText("; still typing");
  await app.page.clock.fastForward(31_000);
  await app.editor.pressSequentially("\n");
  await expect(app.page.locator(".progress.busy, .stale")).toHaveCount(0);
  await app.paste(diamonds(2));
  await expect(app.blocks).toHaveCount(7);
});

test("nesting works up to the limit, and is refused past it", async ({ app }) => {
  await app.open();
  await app.paste(nestedScopes(998));
  await app.menu("Pass").selectOption("flatten-cfg");
  await expect(app.button(/^After/)).toContainText("0 errors");
  await app.paste(`int main() { ${"{".repeat(990)} return 1; ${"}".repeat(990)} }`);
  await expect(app.menu("Function")).toHaveValue("main");
  await expect(app.page.getByText("No errors.")).toBeVisible();
  const objects = Array.from({ length: 990 }, (_, i) => `S s${i}; if (done()) return;`).join("\n");
  await app.openFile("objects.cpp", `struct S { S(); ~S(); };\nbool done();\nvoid crowd() {\n${objects}\n}`);
  await app.menu("Pass").selectOption("flatten-cfg");
  await expect(app.menu("Function")).toHaveValue("_Z5crowdv", { timeout: 30_000 });
  await expect(app.button(/^After/)).toContainText("0 errors", { timeout: 30_000 });
  await app.paste(nestedScopes(5000));
  await expect(app.alert).toContainText(/1,?000/);
});

test("a file just inside the size limit opens, and one past it is refused", async ({ app }) => {
  test.slow();
  await app.open();
  const one = diamonds(100);
  const many = Array.from({ length: Math.floor((31.5 * 2 ** 20) / one.length) }, (_, i) =>
    one.replace("@f", `@f${i}`),
  ).join("");
  await app.openFile("large.ll", many);
  await expect(app.blocks).toHaveCount(301, { timeout: 120_000 });
  await app.openFile("larger.ll", many + " ".repeat(2 ** 20));
  await expect(app.alert).toContainText("limit of 32 MiB");
});

test("a function of 20,000 blocks is sunk and drawn", async ({ app }) => {
  test.slow();
  await app.open();
  await app.openFile("huge.ll", diamonds(6667));
  await app.menu("Pass").selectOption("machine-sink");
  await expect(app.button(/^After/)).toContainText("0 errors", { timeout: 120_000 });
  await expect(app.blocks).toHaveCount(20_002);
});

test("damaged examples never crash the wasm", async ({ app }) => {
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const damage = (text) => {
    const pieces = text.split(below(2) ? /(?<=\n)/ : /(?<=[\s(),:=<>{};])/);
    const [a, b] = [below(pieces.length), below(pieces.length)];
    const ways = [
      pieces.slice(0, a),
      pieces.toSpliced(a, 1),
      pieces.toSpliced(a, 0, pieces[a]),
      pieces.with(a, pieces[b]).with(b, pieces[a]),
    ];
    return ways[below(ways.length)].join("");
  };
  const states = examples.flatMap(({ text, passes, bugs }) =>
    Array.from({ length: 40 }, () => ({
      text: damage(damage(text)),
      options: { passes, bugs },
      sight: {
        tab: ["graph", "output", "diff", "run"][below(4)],
        both: true,
        step: below(2) ? below(6) : null,
      },
    })),
  );
  await app.open();
  const crashes = await app.page.evaluate(
    async ([url, states]) => {
      const [worker, crashes] = [new Worker(url, { type: "module" }), []];
      for (const state of states) {
        const calls = [
          ["view", state],
          ["export", state, "svg"],
          ["encode", state],
          ["startReducing", state, "missed-cleanup"],
          ["reduce", 1],
        ];
        for (const [name, ...args] of calls) {
          worker.postMessage({ name, args });
          const { data } = await new Promise((resolve) =>
            worker.addEventListener("message", resolve, { once: true }),
          );
          if (data.crash) crashes.push([data.crash, state]);
        }
      }
      return crashes;
    },
    [app.page.workers()[0].url(), states],
  );
  expect(crashes).toEqual([]);
});
