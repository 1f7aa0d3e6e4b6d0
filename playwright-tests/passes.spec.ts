// The main path of each pass: from a paste to the bug, lit in the graph.

import { expect, linkTo, read, test } from "./app";

test.beforeEach(({ app }) => app.open());

test("machine-sink: paste, sink, put the bug back, and share", async ({ app, stranger }) => {
  await app.paste(read("examples/machine-sink/critical-edge.ll"));
  await app.expectNames(app.blocks).toEqual(["entry", "default", "join"]);
  await expect(app.menu("Pass")).toHaveValue("");
  await app.menu("Pass").selectOption("machine-sink");
  await expect(app.blocks).toHaveCount(4);
  await expect(app.page.locator("[data-block].added")).toContainText("sdiv");
  await app.bug.check();
  await expect(app.page.getByText("The bug changes nothing here")).toBeVisible();

  await app.paste(read("examples/machine-sink/split-non-edge.ll"));
  await app.menu("Pass").selectOption("machine-sink");
  await expect(app.page.getByText("No errors.")).toBeVisible();
  await app.bug.check();
  await expect(app.finding("not-an-edge")).toContainText(/entry.*loop/);

  await expect(app.page).toHaveURL(/#v1\./);
  await stranger.open(await app.shared("link"));
  await expect(stranger.finding("not-an-edge")).toBeVisible();
  await expect(stranger.bug).toBeChecked();
  await expect(stranger.editor).toContainText("define i64 @halve");
  await expect(stranger.page.locator(".edge.gap")).toHaveCount(1);
});

test("machine-sink: MIR has the dashed edge, and IR offers the way to it", async ({ app }) => {
  await app.paste(
    `target triple = "aarch64-unknown-linux-gnu"\n${read("examples/machine-sink/sink-one-arm.ll")}`,
  );
  await app.button("Get its MIR").click();
  await expect(app.page.getByLabel("command", { exact: true })).toHaveValue(/llc .*aarch64.*machine-sink/);
  await app.button("Close").click();
  await app.paste(read("examples/machine-sink/split-non-edge.mir"));
  await app.menu("Pass").selectOption("machine-sink");
  await app.bug.check();
  await expect(app.finding("not-an-edge")).toContainText("bb.0");
  await expect(app.page.locator(".edge.gap .line")).not.toHaveCSS("stroke-dasharray", "none");
});

test("flatten-cfg: a paste lights the path that misses the destructor", async ({ app }) => {
  await app.paste(read("examples/flatten-cfg/incubator-break.cir"));
  await expect(app.finding("missed-cleanup")).toContainText("lock");
  await app.menu("Pass").selectOption("flatten-cfg");
  await expect(app.page.getByText("No errors.")).toBeVisible();
  await expect(app.button(/^Before/)).toContainText("1 error");
  await expect(app.lit).toHaveCount(0);
  await app.bug.check();
  const path = await app.finding("missed-cleanup").locator("small").textContent();
  await app.expectNames(app.lit).toEqual(path.split(" → "));
  await expect(app.lit.first()).toContainText("S::S()");
});

test("C++ runs, and the Run tab marks the line that the bug loses", async ({ app }) => {
  await app.paste(`#include <cstdio>
struct Noisy { int n; Noisy(int n) : n(n) { printf("make %d\\n", n); } ~Noisy() { printf("drop %d\\n", n); } };
int main() {
  for (int i = 0; i < 3; i++) {
    Noisy guard(i);
    if (i == 1) break;
  }
}`);
  await expect(app.page.getByText("our lowering")).toBeVisible();
  await app.menu("Pass").selectOption("flatten-cfg");
  await app.tab("Run").click();
  const [before, after] = ["Before", "After"].map((side) =>
    app.page.getByRole("region", { name: `${side} the pass` }),
  );
  await expect(after.locator(".printed li")).toHaveText(["make 0", "drop 0", "make 1", "drop 1"]);
  await app.bug.check();
  await expect(after.locator(".printed li:not(.missing)")).toHaveText(["make 0", "drop 0", "make 1"]);
  await expect(before.locator(".printed .removed")).toHaveText(["drop 1"]);
  await expect(after.locator(".timeline .leaked")).toContainText("guard");
  await app.finding("missed-cleanup").click();
  await expect(app.editor.locator(".is-chosen").first()).toContainText(/break|guard/);
});

test("definite-init: the diamond, each element's state, and the early end_borrow", async ({ app }) => {
  await app.paste(read("examples/definite-init/early-end-borrow.sil"));
  await app.page.getByLabel("Jumps").check();
  await expect(app.blocks).toHaveCount(4);
  await app.menu("Pass").selectOption("definite-init");
  await expect(app.blocks).toHaveCount(7);
  await expect(app.findings).toHaveCount(0);
  await app.bug.check();
  await expect(app.finding("use-outside-borrow")).toBeVisible();
  await expect(app.lit.last()).toContainText("destroy_addr");
  await expect(app.page.locator("[data-step]").filter({ hasText: "partial" }).first()).toBeVisible();
});

test("sil-combine: the dead entry waits in the worklist until it is popped", async ({ app }) => {
  await app.paste(read("examples/sil-combine/builder-erases.sil"));
  await app.menu("Pass").selectOption("sil-combine");
  await app.bug.check();
  await expect(app.finding("stale-instruction")).toContainText("strong_retain");
  const worklist = app.page.locator(".pass-state");
  await app.button("Next step").click();
  await expect(worklist).toContainText("queued");
  await expect(worklist.locator(".bad")).toHaveCount(0);
  await app.press("ArrowRight", "ArrowRight", "ArrowRight");
  await expect(worklist.locator(".bad")).toContainText("strong_retain");
});

test("two passes in a row have a stage each", async ({ app }) => {
  await app.paste(read("examples/sil-combine/init-then-combine.sil"));
  await app.menu("Pass").selectOption("definite-init,sil-combine");
  await app.tab("Output").click();
  const [output, texts] = [app.page.getByRole("textbox", { name: "Output" }), []];
  for (const stage of [/^After sil-combine/, /^After definite-init/, /^Before/]) {
    await app.button(stage).click();
    await expect(app.button(stage)).toHaveAttribute("aria-current", "true");
    await expect.poll(async () => ["", ...texts].includes(await output.textContent())).toBe(false);
    texts.push(await output.textContent());
  }
});

test("a new answer with the same diff leaves its search open", async ({ app }) => {
  await app.paste(read("examples/machine-sink/critical-edge.ll"));
  await app.menu("Pass").selectOption("machine-sink");
  await app.tab("Diff").click();
  const diff = app.page.locator(".diff");
  await diff.getByRole("textbox").last().press("ControlOrMeta+f");
  await diff.getByPlaceholder("Find").fill("sdiv");

  await app.editor.press("ControlOrMeta+End");
  await app.page.keyboard.insertText("define void @other() {\n  ret void\n}\n");
  await expect(app.menu("Function").getByRole("option")).toHaveCount(2);
  await app.page.waitForTimeout(200);
  await expect(diff.getByPlaceholder("Find")).toHaveValue("sdiv");
});

test("a pass that does not fit says which does", async ({ app }) => {
  const text = read("examples/machine-sink/critical-edge.ll");
  await app.open(linkTo({ text, options: { passes: ["definite-init"] } }));
  await app.button("Run machine-sink").click();
  await expect(app.blocks).toHaveCount(4);
});

test("while the text does not parse, the last graph stays, dimmed", async ({ app }) => {
  await app.paste(read("examples/machine-sink/critical-edge.ll"));
  await expect(app.blocks).toHaveCount(3);
  await app.editor.getByText("sdiv").click();
  await app.press("End", ",", "[");
  await expect(app.alert).toContainText(/Line \d+, column \d+/);
  await expect(app.page.locator(".stale [data-block]")).toHaveCount(3);
  await expect(app.page.locator(".cm-lint-marker-error")).toBeVisible();
  await app.press("Backspace", "Backspace");
  await expect(app.page.locator(".stale")).toHaveCount(0);
});
