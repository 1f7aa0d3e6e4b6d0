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
  await app.page.goto("#example=critical-edge");
  await expect(app.page.locator("[data-verdict]")).toBeVisible();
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

test("the editor works before the engine has come, however long that takes", async ({ app }) => {
  let arrive = () => {};
  const mayArrive = new Promise((resolve) => {
    arrive = resolve;
  });
  await app.page.context().route("**/*.wasm", async (route) => {
    await mayArrive;
    await route.continue();
  });
  await app.page.clock.install();
  await app.page.goto("#example=critical-edge");
  await expect(app.editor).toContainText("sdiv");
  await expect(app.page.getByText("Loading the engine")).toBeVisible();
  await app.paste(diamonds(2));
  await app.page.clock.fastForward(60_000);
  arrive();
  await expect(app.blocks).toHaveCount(7);
  await expect(app.alert).toHaveCount(0);
});

test("a link outlasts an engine that does not load", async ({ app }) => {
  const link = read("core/tests/links/v1.txt")
    .replace(/^[^#]*/, "")
    .trim();
  const context = app.page.context();
  await context.route("**/*.wasm", (route) =>
    route.fulfill({ contentType: "application/wasm", body: "cut" }),
  );
  await app.page.goto(link);
  await expect(app.page.getByText("the engine did not load")).toBeVisible();
  await context.unrouteAll();
  await app.button("Try again").click();
  await expect(app.menu("Function")).toHaveValue("second");
});

test("the text goes to the engine once for each edit, and a selection asks for no view", async ({ app }) => {
  await app.open("#example=critical-edge");
  await expect(app.page.locator("[data-verdict]")).toBeVisible();
  await app.page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    window.requests = [];
    Worker.prototype.postMessage = function (request) {
      window.requests.push(request);
      post.call(this, request);
    };
  });
  await app.block("join").click();
  await expect(app.page).toHaveURL(/#v1\./);
  expect(await app.page.evaluate(() => requests.map(({ name }) => name))).toEqual(["link"]);

  await app.paste(diamonds(2));
  await expect(app.blocks).toHaveCount(7);
  await app.menu("Pass").selectOption("machine-sink");
  await app.tab("Diff").click();
  await app.shared("link");
  expect(await app.page.evaluate(() => requests.filter(({ edit }) => edit).length)).toBe(1);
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
      viewpoint: {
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
      let held = "";
      for (const state of states) {
        const { text, ...question } = state;
        const edit = { from: 0, to: held.length, insert: text };
        held = text;
        const calls = [
          { name: "view", args: [question], edit },
          { name: "export", args: [question, "svg", []] },
          { name: "link", args: [question, {}] },
          { name: "linkToStages", args: [question, {}] },
          { name: "headline", args: [] },
          { name: "startReducing", args: [question, "missed-cleanup"] },
          { name: "reduce", args: [1] },
        ];
        for (const call of calls) {
          worker.postMessage(call);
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
