// Stepping through an analysis, and along a run of LLVM IR.

import { expect, test } from "./app";

const row = (app, block) => app.page.locator(`[data-row="${block}"]`);
const cells = (app, block, line) => row(app, block).locator("tr").nth(line).locator("td");

test("the dominator tree grows beside the graph", async ({ app }) => {
  await app.open("#example=dominators");
  const tree = app.page.locator("figure.tree");
  await expect(tree).toContainText("Dominator tree");
  await expect(cells(app, "bump", 0)).toHaveText(["2", "loop", "loop", "latch"]);
  await app.press("ArrowRight", "ArrowRight");
  await expect(tree).toContainText("Depth-first tree");
  await app.expectNames(tree.locator("[data-block]")).toEqual(["entry", "loop"]);
});

test("a visit marks what it changes and says why, and a link keeps it", async ({ app, stranger }) => {
  await app.open("#example=constants");
  await app.page.getByRole("button", { name: /body: OUT has %k = 3/ }).click();
  await stranger.open(await app.shared("link"));
  await expect(cells(stranger, "body", 1)).toHaveText(["3", "3"]);
  await expect(cells(stranger, "test", 0)).toHaveText(["3", "*"]);
  await expect(row(stranger, "test").locator(".changed")).toHaveAttribute("title", /edge with body/);
  await stranger.expectNames(stranger.lit).toEqual(["body"]);
});

test("another order takes more visits to the same result", async ({ app }) => {
  await app.open("#example=liveness");
  const [grid, visits] = [app.page.locator(".grid"), app.page.locator(".order b")];
  await expect(cells(app, "entry", 0)).toHaveText(["●", "", ""]);
  const [result, count] = [await grid.textContent(), Number(await visits.textContent())];
  await app.menu("Order of the worklist").selectOption("reverse-postorder");
  await expect.poll(async () => Number(await visits.textContent())).toBeGreaterThan(count);
  expect(await grid.textContent()).toBe(result);
});

for (const example of ["three-exits", "sink-in-mir", "conditional-init", "flipped-predicate"]) {
  test(`dominators and liveness work on ${example}`, async ({ app }) => {
    await app.open(`#example=${example}`);
    await app.menu("Analysis").selectOption("dominators");
    await expect(app.page.locator("figure.tree [data-block]").nth(1)).toBeVisible();
    await app.menu("Analysis").selectOption("liveness");
    await expect(app.page.locator(".grid")).toContainText("●");
  });
}

test("definite-init fills the same grid step by step, and names the bits of its mask", async ({ app }) => {
  await app.open("#example=early-end-borrow");
  await app.page.getByRole("button", { name: /Set in bb1/ }).click();
  await expect(cells(app, "bb1", 1)).toHaveText(["yes"]);
  await expect(cells(app, "bb3", 0)).toHaveText([""]);
  await app.page.getByRole("button", { name: /keeps track in one bit/ }).click();
  await expect(cells(app, "bb3", 0)).toHaveText(["partial"]);
  await expect(app.page.locator(".grid thead")).toContainText("r bit 0");
});

test("a run lights its path with each value, and can be stepped along", async ({ app }) => {
  await app.open("#example=one-phi");
  await app.tab("Run").click();
  await app.page.getByLabel("i32 %x").fill("-5");
  await expect(app.page.locator(".arguments output")).toHaveText("It returned 5.");
  await app.expectNames(app.lit).toEqual(["entry", "negate", "end"]);
  await expect(app.block("negate")).toContainText("= 5");

  await app.button("Next instruction").click();
  await app.expectNames(app.lit).toEqual(["entry"]);
  await expect(app.block("negate")).not.toContainText("= 5");

  await app.page.getByLabel("i32 %x").fill("poison");
  await expect(app.page.locator(".said")).toContainText(/branches on poison/);
  await app.page.getByLabel("i32 %x").fill("banana");
  await expect(app.alert).toContainText("%x");
});

test("a run says how it ended", async ({ app }) => {
  await app.open();
  await app.paste("void f(int x) { int y = x; }\n");
  await app.tab("Run").click();
  await expect(app.page.locator(".runs h2")).toContainText(/f\(int\) returned$/);
  await app.paste("#include <cstdlib>\nint main() { exit(3); }\n");
  await app.tab("Run").click();
  await expect(app.page.locator(".runs h2")).toContainText("main ended the program with exit(3)");
});

test("the life overlay follows an object of LLVM IR", async ({ app }) => {
  await app.open("#example=kept-result");
  await app.menu("Overlay").selectOption("life");
  await app.block("entry").locator("[data-value]", { hasText: "%agg.result" }).first().click();
  await app.expectNames(app.page.locator("[data-block].tint-1")).toEqual(["entry", "done", "lpad"]);
});
