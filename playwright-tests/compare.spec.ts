// Wherever two versions of a function meet, the page compares them.

import { expect, read, test } from "./app";

const pair = (before, after) =>
  `define i8 @src(i8 %x) {\n  %r = ${before}\n  ret i8 %r\n}\n\ndefine i8 @tgt(i8 %x) {\n  %r = ${after}\n  ret i8 %r\n}\n`;
const verdict = (app) => app.page.locator("[data-verdict]");

test("a wrong pair shows both graphs with the counterexample, and an edit mends it", async ({ app }) => {
  await app.open();
  await app.paste(pair("sdiv i8 %x, 2", "ashr i8 %x, 1"));
  await expect(verdict(app)).toHaveAttribute("data-verdict", "differs");
  await expect(app.finding("miscompile")).toContainText("%x = -1, before returns 0 and after returns -1");
  const graphs = app.page.locator(".canvases figure");
  await expect(graphs).toHaveCount(2);
  await expect(graphs.first().locator("[data-lit]")).toContainText("= 0");
  await expect(graphs.last().locator("[data-lit]")).toContainText("= -1");

  await app.paste(pair("udiv i8 %x, 2", "lshr i8 %x, 1"));
  await expect(verdict(app)).toHaveAttribute("data-verdict", "proved");
  await expect(app.findings).toHaveCount(0);
  await expect(graphs).toHaveCount(1);
});

test("each side of a counterexample lights its own path", async ({ app }) => {
  await app.open("#example=load-past-store");
  await expect(verdict(app)).toHaveAttribute("data-verdict", "differs");
  await app.expectNames(app.lit).toEqual(["entry", "use", "entry", "use"]);
});

test("a log opens on the first stage that differs, and each stage has its verdict", async ({ app }) => {
  await app.open();
  await app.paste(read("core/tests/fixtures/stages/flipped-predicate.log"));
  await expect(app.moment).toContainText("InstCombinePass");
  await expect(app.moment).toContainText("differs");
  await expect(app.page.locator("[data-stage=ReassociatePass]")).toContainText("proved");

  await app.paste(read("core/tests/fixtures/stages/what-llvm-knows.log"));
  await app.menu("Function").selectOption({ index: 0 });
  await app.page.locator("[data-stage=IPSCCPPass] button").click();
  await expect(verdict(app)).toHaveAttribute("data-verdict", "not-compared");
  await expect(verdict(app)).toContainText("looks across functions");
});

test("a pair among other code is compared, and reduced", async ({ app }) => {
  const fenced = (code) => `\`\`\`\n${code}\`\`\`\n\n`;
  const sources = ["int half(int x) { return x / 2; }\n", "int twice(int x) { return x * 2; }\n"];
  const unused = "sdiv i8 %x, 2\n  %unused = mul i8 %x, %x";
  await app.open();
  await app.paste([...sources, pair(unused, "ashr i8 %x, 1")].map(fenced).join("And then:\n\n"));
  await expect(verdict(app)).toHaveAttribute("data-verdict", "differs");

  await app.button("Reduce").click();
  await expect(app.page.getByRole("dialog")).toContainText("Done.");
  const reduced = await app.page.getByLabel("The smallest text so far").inputValue();
  expect(reduced).toMatch(/@src.*sdiv.*@tgt.*ashr/s);
  expect(reduced).not.toContain("%unused");
});

test("our own machine-sink is compared with its input", async ({ app }) => {
  await app.open("#example=sink-one-arm");
  await expect(verdict(app)).toHaveAttribute("data-verdict", "proved");
});

test("an edit drops a long comparison", async ({ app }) => {
  const hard = pair("mul i8 %x, %x", "mul i8 %x, %x")
    .replaceAll("i8", "i64")
    .replaceAll("(i64 %x)", "(i64 noundef %x, i64 noundef %y)")
    .replace("%r = mul i64 %x, %x", "%q = udiv i64 %x, %y\n  %m = mul i64 %q, %y\n  %r = sub i64 %x, %m")
    .replace("%r = mul i64 %x, %x", "%r = urem i64 %x, %y");
  await app.open();
  await app.paste(hard);
  await expect(app.page.getByRole("progressbar")).toBeVisible();
  await app.paste(pair("sdiv i8 %x, 2", "ashr i8 %x, 1"));
  await expect(verdict(app)).toHaveAttribute("data-verdict", "differs");
  await expect(app.alert).toHaveCount(0);
});
