// The real Clang, in the page.

import { readdirSync } from "node:fs";
import { expect as briefly, read, test } from "./app";

const expect = briefly.configure({ timeout: 90_000 });
test.setTimeout(240_000);

const SUM =
  "int sum(int *a, unsigned n) {\n  int s = 0;\n  for (unsigned i = 0; i < n % 4; i++)\n    s += a[i] * 2;\n  return s;\n}\n";
const TEMPLATE = "template <class T> T twice(T x) { return x + x; }\nint f(int x) {\n  return twice(x);\n}\n";
const flags = (app) => app.page.getByLabel("Flags");

async function compile(app, text) {
  await app.paste(text);
  await app.button("Compile with Clang").click();
}

test("each bug of Clang 22 goes from paste to lit path", async ({ app }) => {
  await app.open();
  for (const name of readdirSync(new URL("../conformance/programs/clang-bugs", import.meta.url))) {
    await compile(app, read(`conformance/programs/clang-bugs/${name}`));
    await expect(app.page.locator("[data-finding$=-cleanup]").first(), name).toBeVisible();
    await expect(app.page.locator(".fault [data-lit]").first()).toBeVisible();
  }
});

test("nothing is fetched before a click that names the size, also from a link", async ({ app, stranger }) => {
  const fetched = [];
  for (const { page } of [app, stranger])
    page.context().on("request", (request) => request.url().includes("/clang/") && fetched.push(page));
  await app.open();
  await app.paste(TEMPLATE);
  await expect(app.alert).toContainText("template");
  await expect(app.button("Compile with Clang")).toContainText(/\d+ MB/);
  expect(fetched).toEqual([]);

  await app.button("Compile with Clang").click();
  await expect(flags(app)).toHaveValue("-std=c++20 -O0");
  await flags(app).fill("-std=c++17 '-DNOTE=$(id) a'");
  await flags(app).press("Enter");
  await expect(app.block("entry")).toContainText("twice");
  expect(await app.shared("command")).toContain("'-DNOTE=$(id) a'");

  await stranger.open(await app.shared("link"));
  await expect(stranger.page.getByText("This view needs Clang")).toBeVisible();
  expect(fetched).not.toContain(stranger.page);
  await stranger.button("Compile with Clang").click();
  await expect(stranger.block("entry")).toContainText("twice");
  await expect(flags(stranger)).toHaveValue("-std=c++17 '-DNOTE=$(id) a'");
});

test("a C program at -O2 lists compared stages, with the flags of its report", async ({ app }) => {
  await app.open();
  await compile(app, `It goes wrong with \`clang -O2 -fwrapv sum.c\`:\n\n\`\`\`c\n${SUM}\`\`\`\n`);
  await expect(flags(app)).toHaveValue("-std=gnu17 -O2 -fwrapv");
  await expect(app.page.locator("[data-stage=SROAPass]").first()).toContainText(/proved|none found/);
  await expect(app.page.locator("[data-stage=InstCombinePass]").first()).toContainText(/proved|none found/);
  await expect(app.page.locator(".compiler")).toContainText(/Clang 22.*cost model is generic/s);
});

test("it follows each edit, and source and graph point at each other", async ({ app }) => {
  await app.open();
  await compile(app, SUM);
  await expect(app.block("for.end")).toBeAttached();
  await app.editor.getByText("return").click();
  await expect(app.chosen).toHaveAttribute("data-block", "for.end");
  await app.button("Fit").click();
  await app.block("entry").locator(".source-line").first().click();
  await expect(app.editor.locator(".is-chosen").first()).toContainText("int");

  await app.editor.press("ControlOrMeta+End");
  await app.page.keyboard.type("int g = missing;");
  await expect(app.alert).toContainText("Clang does not compile this");
  await expect(app.editor.locator(".cm-lintRange-error")).toHaveText("missing");
});

test("the user's functions come first, and those of headers are folded", async ({ app }) => {
  await app.open();
  await compile(
    app,
    "#include <memory>\nvoid take(std::unique_ptr<int>);\nvoid give() { take(std::make_unique<int>(1)); }\n",
  );
  const options = app.menu("Function").locator("option");
  await expect(options).toHaveText([/^give/, /^List \d+ more/]);
  await expect(app.page.locator("[data-finding$=-cleanup]")).toHaveCount(0);
  await app.menu("Function").selectOption({ index: 1 });
  await expect(options.last()).toContainText("unique_ptr");
});

test("a crash shows Clang's words, an endless compile can be stopped, and neither loses the text", async ({
  app,
}) => {
  await app.open();
  await compile(app, `${TEMPLATE}#pragma clang __debug llvm_fatal_error\n`);
  await expect(app.alert).toContainText(/Clang crashed.*llvm_fatal_error/s);

  await compile(
    app,
    `${TEMPLATE}constexpr int spin() { for (;;) {} return 0; }\nconstexpr int never = spin();\n`,
  );
  await flags(app).fill("-std=c++20 -fconstexpr-steps=2000000000");
  await flags(app).press("Enter");
  await app.page.waitForTimeout(5000);
  await app.button("Stop").click();
  await expect(app.page.getByText("Clang was stopped")).toBeVisible();
  await expect(app.editor).toContainText("never = spin()");
});

test("a download can be cancelled, and one that fails can be tried again", async ({ app }) => {
  await app.open();
  await app.page.route("**/clang/**/*.bin", () => {});
  await compile(app, TEMPLATE);
  await expect(app.page.getByRole("progressbar", { name: "Download of Clang" })).toBeVisible();
  await app.button("Cancel").click();

  await app.page.route("**/clang/**/*.bin", (route) => route.fulfill({ body: "cut" }));
  await app.button("Compile with Clang").click();
  await expect(app.alert).toContainText("Clang was not downloaded");
  await app.page.unrouteAll({ behavior: "ignoreErrors" });
  await app.button("Compile with Clang").click();
  await expect(app.block("entry")).toContainText("twice");
});

test("with full storage, it says so and compiles all the same", async ({ app }) => {
  await app.page.addInitScript(() => {
    Cache.prototype.put = () => Promise.reject(new DOMException("full", "QuotaExceededError"));
  });
  await app.open();
  await compile(app, TEMPLATE);
  await expect(app.page.getByText("no room to keep Clang")).toBeVisible();
  await expect(app.block("entry")).toContainText("twice");
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("it works offline after one use", async ({ app }) => {
    await app.open();
    await app.page.waitForFunction(() => navigator.serviceWorker.controller);
    await compile(app, TEMPLATE);
    await expect(app.block("entry")).toContainText("twice");

    await app.page.context().setOffline(true);
    await app.page.reload();
    await expect(app.block("entry")).toContainText("twice");
  });
});
