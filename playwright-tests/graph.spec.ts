// Looking around in the graph, and stepping through a pass.

import { execFileSync } from "node:child_process";
import { expect, read, test } from "./app";
import { diamonds } from "./inputs.mjs";

const LOOP = read("examples/machine-sink/split-non-edge.ll");

test("edges are labelled, and back and critical edges have shapes of their own", async ({ app }) => {
  await app.open();
  await app.paste(LOOP);
  await expect(app.page.locator(".edge.true")).toHaveText(["true", "true", "true"]);
  await expect(app.page.locator(".edge.back")).toHaveCount(1);
  await expect(app.page.locator(".edge .diamond")).toHaveCount(4);
});

test("side by side marks what moved, and the chosen block keeps its place", async ({ app }) => {
  await app.open("#example=critical-edge");
  await expect(app.page.locator("[data-verdict]")).toBeVisible();
  await app.block("join").click();
  await expect(app.chosen).toHaveCount(1);
  const place = await app.block("join").boundingBox();
  await app.button(/^Before/).click();
  await expect(app.blocks).toHaveCount(3);
  const distance = ({ x, y }) => Math.hypot(x - place.x, y - place.y);
  await expect.poll(() => app.block("join").boundingBox().then(distance)).toBeLessThan(2);
  await app.button("Side by side").click();
  await expect(app.blocks).toHaveCount(7);
  await expect(app.page.locator(".row.moved")).toHaveText([/sdiv/, /sdiv/]);
});

test("editor and graph follow each other, and a value shows its uses", async ({ app }) => {
  await app.open("#example=critical-edge");
  await app.block("default").getByText("call").click();
  await expect(app.editor.locator(".is-chosen")).toContainText("%fallback = call");
  await app.editor.getByText("phi").click();
  await app.expectNames(app.chosen).toEqual(["join"]);
  await app.block("default").getByText("%fallback").hover();
  await expect(app.page.locator(".caption")).toHaveText("%fallback is defined in default and used in join");
  await expect(app.editor.locator(".is-definition")).toContainText("%fallback = call");
});

test("overlays show dominators, loops and a value's life", async ({ app }) => {
  await app.open();
  await app.paste(LOOP);
  const tinted = app.page.locator("[data-block]:is(.tint-1, .tint-2)");
  await app.menu("Overlay").selectOption("loops");
  await app.expectNames(tinted).toEqual(["loop"]);
  await app.menu("Overlay").selectOption("dominators");
  await app.block("right").getByText("%square").click();
  await app.expectNames(tinted).toEqual(["entry"]);
  await app.menu("Overlay").selectOption("life");
  await app.expectNames(tinted).toEqual(["entry", "right"]);
});

test("keys walk along edges, and the search finds a block", async ({ app }) => {
  await app.open();
  await app.paste(LOOP);
  await expect(app.blocks).toHaveCount(5);
  await app.page.getByRole("application").focus();
  for (const [key, name] of [
    ["ArrowDown", "entry"],
    ["ArrowDown", "left"],
    ["ArrowRight", "right"],
    ["ArrowUp", "entry"],
  ]) {
    await app.press(key);
    await app.expectNames(app.chosen).toEqual([name]);
  }
  await app.press("/");
  await app.page.keyboard.type("lshr\n");
  await app.expectNames(app.chosen).toEqual(["loop"]);
});

test("of a large graph, only what is on screen is drawn in full", async ({ app }) => {
  await app.open();
  await app.paste(diamonds(300));
  await expect(app.blocks).toHaveCount(901);
  const full = app.page.locator("g[data-block]");
  await expect.poll(() => full.count()).toBeLessThan(60);
  await app.page.getByLabel("Find in graph").fill("ret i32");
  await app.press("Enter");
  await expect(full.filter({ hasText: "ret i32" })).toBeInViewport();
});

test("the exports are the command's picture", async ({ app }) => {
  await app.open("#example=critical-edge");
  await expect(app.blocks).toHaveCount(4);
  for (const format of ["svg", "dot"]) {
    const command = `run --quiet -- graph -p machine-sink --format ${format}`.split(" ");
    const printed = execFileSync("cargo", command, { input: read("examples/machine-sink/critical-edge.ll") });
    expect(String(await app.exported(format.toUpperCase()))).toBe(String(printed));
  }
  expect(String((await app.exported("PNG")).subarray(1, 4))).toBe("PNG");
});

test("the slider and the arrow keys show the IR at each step", async ({ app }) => {
  await app.open("#example=critical-edge");
  await app.page.getByRole("slider", { name: "Step" }).fill("0");
  await expect(app.blocks).toHaveCount(3);
  await expect(app.block("entry")).toContainText("sdiv");
  await app.press("ArrowRight");
  await expect(app.page.locator('[data-step="1"] [aria-current=true]')).toContainText("%quotient");
  await app.page.locator("[data-step]").last().click();
  await expect(app.blocks).toHaveCount(4);
  await expect(app.block("entry")).not.toContainText("sdiv");
});

test("the diff ignores mere renumbering", async ({ app }) => {
  await app.open();
  await app.paste(`define i32 @f(i32 %0, i1 %1) {
  %3 = mul i32 %0, %0
  %4 = call i32 @get()
  br i1 %1, label %5, label %6

5:
  ret i32 %3

6:
  %7 = add i32 %4, 2
  call void @use(i32 %7)
  ret i32 %0
}`);
  await app.menu("Pass").selectOption("machine-sink");
  await app.tab("Diff").click();
  await expect(app.page.locator(".cm-deletedLine, .cm-changedLine")).toHaveText([/mul/, /mul/]);
});
