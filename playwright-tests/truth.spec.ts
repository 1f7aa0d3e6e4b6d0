// The page says only what is so, of the text on show. Keys work, and what is looked for is found.

import { examples, expect, linkTo, read, test } from "./app";
import { diamonds, fenced, LOG, named } from "./inputs.mjs";

const BROKEN = "define void @broken() {\n  ret void\n  [\n}\n";
const FAULTY = `${named("bystander")}define i32 @faulty() {\n  ret i32 %x\n}\n`;

test.describe("stage, step and findings agree", () => {
  test("a diff says that it is of one step", async ({ app }) => {
    await app.open("#example=sink-one-arm");
    await app.page.locator("[data-step]").last().click();
    await app.tab("Diff").click();
    await expect(app.page.getByText(/Step \d+ alone changed nothing/)).toBeVisible();
    await app.button("Show the whole pass").click();
    await expect(app.page.locator(".cm-changedLine").first()).toBeVisible();
  });

  test("side by side, the findings are those of the lit path", async ({ app }) => {
    await app.open("#example=early-end-borrow");
    await app.button(/^Before/).click();
    await expect(app.page.getByText("No errors.")).toBeVisible();
    await app.button("Side by side").click();
    await expect(app.finding("use-outside-borrow")).toBeVisible();
    await expect(app.moment).toHaveText([/^After/]);
  });

  test("from a step, a finding leads to its stage", async ({ app }) => {
    await app.open("#example=early-end-borrow");
    await app.button(/^Before/).click();
    await app.page.locator("[data-step]").last().click();
    await expect(app.page.locator(".findings .bar")).toContainText(/After definite-init.*at step/);
    await app.finding("use-outside-borrow").click();
    await expect(app.moment).toHaveText([/^After/]);
    await expect(app.lit.last()).toContainText("destroy_addr");
  });

  test("with a typo, the diff does not ask for a pass", async ({ app }) => {
    await app.open("#example=critical-edge");
    await app.editor.getByText("sdiv").click();
    await app.press("End", ",", "[");
    await app.tab("Diff").click();
    await expect(app.page.getByText("no diff while the text cannot be read")).toBeVisible();
    await app.tab("Output").click();
    await expect(app.page.getByText("no output while the text cannot be read")).toBeVisible();
  });
});

test.describe("what belongs to a text goes with it", () => {
  test("its graph, its steps, and the finding to reduce", async ({ app }) => {
    await app.open();
    await app.paste(BROKEN);
    await expect(app.alert).toContainText("Line 3");
    await expect(app.page.locator("[data-block], [data-step]")).toHaveCount(0);
    await app.button("Reduce").click();
    await expect(app.page.getByRole("dialog")).toContainText(/Done.*syntax/);
  });

  test("its graph, on another snippet", async ({ app }) => {
    await app.open();
    await app.paste(`One:${fenced("llvm", named("f"))}Two:${fenced("llvm", BROKEN)}`);
    await app.menu("Snippet").selectOption("1");
    await expect(app.blocks).toHaveCount(1);
    await app.menu("Snippet").selectOption("2");
    await expect(app.blocks).toHaveCount(0);
  });

  test("its notices", async ({ app }) => {
    await app.open("#example=nothing");
    await expect(app.alert).toContainText("no example");
    await app.paste(FAULTY);
    await expect(app.alert).toHaveCount(0);

    await app.button("Reduce").click();
    await expect(app.page.getByRole("dialog")).toContainText("Done.");
    await app.button("Use this text").click();
    await expect(app.button("Undo")).toBeVisible();
    await app.editor.press(";");
    await expect(app.button("Undo")).toHaveCount(0);

    await app.paste(LOG);
    await app.block("entry").getByText("store").click();
    await app.button("Next stage that touches it").click();
    await expect(app.page.getByText("that instruction")).toBeVisible();
    await app.example("Split a critical edge");
    await expect(app.page.getByText("that instruction")).toHaveCount(0);
  });

  test("its lesson, and a reveal", async ({ app }) => {
    await app.open("#lesson=split-non-edge");
    await app.editor.pressSequentially("; mine\n");
    await app.press("Escape", "PageDown");
    await expect(app.page.locator(".lesson")).toHaveCount(0);
    await expect(app.editor).toContainText("; mine");

    await app.open("#example=split-non-edge");
    await app.press("p", "r");
    await expect(app.findings).toBeVisible();
    await app.open("#example=early-end-borrow");
    await expect(app.button(/^Reveal/)).toBeVisible();
    await expect(app.menu("Function")).not.toContainText("(error)");
  });
});

test("shortcuts work in a menu, on the slider, and with Alt", async ({ app }) => {
  await app.open("#example=init-then-combine");
  await app.menu("Pass").focus();
  await app.press("ArrowRight");
  await expect(app.moment).toHaveText(/^1/);
  await app.page.getByRole("slider").focus();
  await app.press("PageDown");
  await expect(app.moment).toHaveText(/^2/);
  await expect(app.menu("Pass")).toHaveValue("definite-init,sil-combine");
  await app.press("Alt+[");
  await expect(app.moment).toHaveText(/^After definite-init/);
});

test.describe("finding things", () => {
  test("Find knows a block by any spelling, puts it first, and returns to it", async ({ app }) => {
    await app.open();
    await app.paste(diamonds(30).replaceAll(/head27\b/g, "278"));
    const find = app.page.getByLabel("Find in graph");
    for (const words of ["%278", "278", "278:"]) {
      await app.press("f");
      await find.fill(words);
      await find.press("Enter");
      await app.expectNames(app.chosen).toEqual(["278"]);
      await expect(app.chosen).toContainText("phi");
      await app.press("Tab");
      await expect(app.page.getByRole("application")).toBeFocused();
    }
    await find.press("Escape");
    await expect(app.page.locator(".found")).toHaveCount(0);
  });

  test("a link scrolls to its step and to its finding", async ({ app }) => {
    await app.open(
      linkTo({ text: diamonds(40), options: { passes: ["machine-sink"] }, sight: { step: 35 } }),
    );
    await expect(app.page.locator('[data-step="35"]')).toBeInViewport();

    const uses = Array.from({ length: 70 }, (_, index) => `  call void @use(i32 %x${index})\n`).join("");
    await app.open(linkTo({ text: `define void @f() {\n${uses}  ret void\n}\n`, sight: { finding: 61 } }));
    await expect(app.findings.filter({ hasText: "%x61" })).toBeInViewport();
  });

  test("a syntax finding leads to its line", async ({ app }) => {
    await app.open();
    await app.paste(diamonds(30) + BROKEN);
    await app.finding("syntax").click();
    await expect(app.editor.getByText("@broken")).toBeInViewport();
  });

  test("in C++, the graph and the editor follow each other into another function", async ({ app }) => {
    const { text } = examples.find(({ name }) => name === "break-skips-cleanup");
    await app.open();
    await app.paste(`${text}${"\n".repeat(200)}int far() {\n  // Inside.\n  return 7;\n}\n`);
    await app.editor.getByText("retry(2)").click();
    await expect(app.menu("Function")).toHaveValue("main");
    await app.menu("Function").focus();
    await app.menu("Function").selectOption("_Z3farv");
    await expect(app.editor.getByText("Inside.")).toBeInViewport();
  });

  test("a paste opens on the user's function, or on the one that a trace or a RUN line is about", async ({
    app,
  }) => {
    await app.open();
    await app.paste(
      named("__cxx_global_var_init") + named("_ZN3std2rt10lang_start17h0123456789abcdefE") + named("own"),
    );
    await expect(app.menu("Function")).toHaveValue("own");

    const two = (second) => `One:${fenced("llvm", named("first"))}Two:${fenced("llvm", second)}`;
    await app.paste(
      `2.\tRunning pass 'Machine code sinking' on function '@victim'\n\n${two(named("victim"))}`,
    );
    await expect(app.menu("Function")).toHaveValue("victim");

    await app.paste(
      two(`; RUN: llc -run-pass=machine-sink %s\n${read("examples/machine-sink/sink-one-arm.ll")}`),
    );
    await expect(app.menu("Pass")).toHaveValue("machine-sink");
    await expect(app.menu("Snippet")).toHaveValue("2");
  });
});
