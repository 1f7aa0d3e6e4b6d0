// The first screen, the room that the graph gets, source lines, logs, and phones.

import { examples, expect, linkTo, test } from "./app";
import { diamonds, fenced, LOG, named } from "./inputs.mjs";

/** The size on screen of the code in the graph. */
const codeSize = (app) =>
  app.page
    .locator(".graph .row text")
    .first()
    .evaluate((text) => Number.parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a);

test.describe("the first screen", () => {
  test("says what the page is for, and has three ways in", async ({ app }) => {
    await app.open();
    await expect(app.page.getByText("see the path that goes wrong")).toBeInViewport();
    await app.button("Take the tour").click();
    await expect(app.page.locator(".lesson")).toContainText("1 of");

    await app.button(/^Paste your own/).click();
    await expect(app.editor).toBeFocused();
    await expect(app.page.getByText("or drop a file")).toBeVisible();
    await expect(app.blocks).toHaveCount(0);

    await app.button("Examples").click();
    for (const { name, about } of examples)
      await expect(app.page.locator(`a[href="#example=${name}"]`)).toContainText(about.replaceAll("`", ""));
    await app.page
      .getByRole("region", { name: "See a real compiler bug" })
      .getByText("A borrow ends")
      .click();
    await expect(app.finding("use-outside-borrow")).toBeVisible();
  });

  test("takes Ctrl+V anywhere, and in place of an untouched example", async ({ app }) => {
    await app.open();
    await app.editor.getByText("while").click();
    await app.pasteHere(named("first"));
    await expect(app.editor).toHaveText(named("first").replaceAll("\n", ""));

    // In the user's own text, the editor inserts.
    await app.press("ControlOrMeta+End");
    await app.pasteHere(named("second"));
    await expect(app.editor).toContainText(/@first.*@second/);

    await app.page.getByRole("application").focus();
    await app.pasteHere(named("third"));
    await expect(app.editor).toHaveText(named("third").replaceAll("\n", ""));
  });

  test("says whose bug it is, and shows only the controls that apply", async ({ app }) => {
    await app.open("#example=early-end-borrow");
    await expect(app.page.locator(".bug")).toContainText("Swift pull request 41781");
    await expect(app.menu("Pass").locator("option")).toHaveText([
      "none",
      "definite-init",
      "sil-combine",
      /then/,
    ]);
    await expect(app.tab("Run")).toHaveCount(0);
    await app.page.getByRole("link", { name: "Its lesson" }).click();
    await expect(app.page.locator(".lesson")).toContainText("A borrow that ends too early");

    await app.paste(named("plain"));
    await expect(app.menu("Function")).toHaveValue("plain");
    for (const control of [app.bug, app.tab("Diff"), app.button("Reduce"), app.button(/Export|Side by side/)])
      await expect(control).toHaveCount(0);
  });
});

test.describe("the graph", () => {
  test("has most of the height, and opens legibly on the path or else the entry", async ({ app }) => {
    await app.page.setViewportSize({ width: 1280, height: 720 });
    await app.open();
    await expect(app.lit.first()).toBeInViewport({ ratio: 0.95 });
    await expect.poll(() => codeSize(app)).toBeGreaterThanOrEqual(12);
    expect((await app.page.getByRole("application").boundingBox()).height).toBeGreaterThan(480);
    expect((await app.page.locator(".findings").boundingBox()).height).toBeLessThan(120);

    await app.paste(diamonds(30));
    await expect(app.block("head0")).toBeInViewport({ ratio: 0.95 });
    await expect.poll(() => codeSize(app)).toBeGreaterThanOrEqual(12);
  });

  test("folds jumps into their edge, unless they are on the path or asked for", async ({ app }) => {
    await app.open("#example=break-skips-cleanup");
    await expect(app.block("^bb4")).toHaveAttribute("data-lit");
    await expect(app.block("^bb7")).toHaveCount(0);
    await app.page.locator(".via", { hasText: "^bb7" }).click();
    await expect(app.block("^bb8")).toHaveCount(1);
    await app.page.getByLabel("Jumps", { exact: true }).check();
    await expect(app.page.locator(".via")).toHaveCount(0);

    const { text, passes, bugs } = examples.find(({ name }) => name === "break-skips-cleanup");
    await app.open(linkTo({ text, options: { passes, bugs }, sight: { block: "^bb7" } }));
    await app.expectNames(app.chosen).toEqual(["^bb7"]);
  });

  test("shows names from afar, and has a map to move by", async ({ app }) => {
    await app.open();
    await app.paste(diamonds(30));
    await expect(app.block("head0")).toBeVisible();
    const map = app.page.locator(".minimap");
    await map.click({ position: { x: 14, y: 117 } });
    await expect(app.block("head30")).toBeInViewport();
    await app.press("-", "-", "-", "-");
    await expect(app.page.locator(".names").getByText("head30")).toBeInViewport();
    await app.press("f");
    await expect(map).toHaveCount(0);
  });

  test("gives each colour one meaning", async ({ app }) => {
    await app.open("#example=early-end-borrow");
    await app.button("Side by side").click();
    const style = (selector, property) =>
      app.page
        .locator(selector)
        .first()
        .evaluate((shape, name) => getComputedStyle(shape)[name], property);
    const rows = [".added:not(.lit)", ".removed", ".lit"];
    const fills = await Promise.all(rows.map((kind) => style(`.row${kind} rect`, "fill")));
    expect(new Set(fills).size).toBe(3);
    const [red, green] = fills[1].match(/\d+/g).map(Number);
    expect(red).toBeLessThanOrEqual(green);
    expect(await style(".edge.true:not(.lit)", "color")).toBe(await style(".edge.false:not(.lit)", "color"));
  });
});

test.describe("source lines", () => {
  const source = "fn twice(n: i32) -> i32 {\n    let r = n * 2;\n    r\n}\n";
  const ir = `define i32 @twice(i32 %n) {
  %r = mul i32 %n, 2, !dbg !1
  ret i32 %r, !dbg !2
}
!1 = !DILocation(line: 2, column: 13, scope: !3)
!2 = !DILocation(line: 4, column: 2, scope: !3)
`;

  test("stand in the blocks, and are chosen from either side", async ({ app }) => {
    await app.open();
    await app.paste(`This:${fenced("rust", source)}gives:${fenced("llvm", ir)}`);
    await expect(app.page.locator(".source-line")).toHaveText(["2: let r = n * 2;", "4: }"]);
    await app.editor.getByText("let").click();
    await expect(app.page.locator(".row.picked").last()).toContainText("mul");
    await app.page.locator(".source-line").last().click();
    await expect(app.editor.locator(".is-chosen").first()).toHaveText("}");
  });

  test("are numbers without the source", async ({ app }) => {
    await app.open();
    await app.paste(ir);
    await expect(app.page.locator(".remark")).toHaveText(["line 2", "line 4"]);
  });
});

test.describe("a log", () => {
  test.beforeEach(async ({ app }) => {
    await app.open();
    await app.paste(LOG);
  });

  test("lists the stages that changed, each with its verdict, and filters them", async ({ app }) => {
    const rows = app.page.locator("[data-stage]");
    await expect(rows).toHaveText([/SROA/, /Sinking.*differs/, /DCE.*1 error/]);
    await app.page.getByLabel("1 unchanged").check();
    await expect(rows.nth(1)).toHaveText(/EarlyCSE.*no change/);
    await app.page.getByLabel("Filter the stages").fill("sink");
    await expect(rows).toHaveText([/Sinking/]);
  });

  test("marks the words that changed", async ({ app }) => {
    await app.paste(LOG.replace("i32 1, ptr", "i32 777, ptr"));
    await app.page.locator("[data-stage=EarlyCSEPass]").click();
    await app.tab("Diff").click();
    await expect(app.page.locator(".cm-deletedText, .cm-changedText")).toHaveText(["777", "1"]);
  });

  test("shares two stages by a link that has no others", async ({ app, stranger }) => {
    await app.page.locator("[data-stage=SinkingPass]").click();
    await expect(app.finding("miscompile")).toBeVisible();
    await app.button("Share these two stages").click();
    const link = app.page.getByLabel("link", { exact: true });
    await expect(link).toHaveValue(/#v1\./);

    await stranger.open(await link.inputValue());
    await expect(stranger.page.locator("[data-stage]")).toHaveText([/before Sinking/, /Sinking/]);
    await expect(stranger.finding("miscompile")).toBeVisible();
  });
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 780 } });

  test("the diff has the whole width, Fit is in reach, and a typo has its message", async ({ app }) => {
    await app.open("#example=critical-edge");
    await expect(app.button("Fit")).toBeInViewport({ ratio: 1 });
    await app.tab("Diff").click();
    await expect(app.page.locator(".diff .cm-editor")).toHaveJSProperty("offsetWidth", 390);

    await app.tab("Code").click();
    await app.editor.getByText("sdiv").click();
    await app.press("End", ",", "[");
    await expect(app.page.locator(".source").getByText(/Line \d+, column \d+/)).toBeInViewport();
  });

  test("on its side, the graph has most of the height", async ({ app }) => {
    await app.page.setViewportSize({ width: 844, height: 390 });
    await app.open();
    expect((await app.page.getByRole("application").boundingBox()).height).toBeGreaterThan(240);
    await expect(app.findings).toBeInViewport();
  });

  test("the list of stages opens at the one on show", async ({ app }) => {
    const dump = (index) =>
      `*** IR Dump After P${index} on f ***\ndefine i32 @f() {\n  ret i32 ${index}\n}\n`;
    const text = Array.from({ length: 60 }, (_, index) => dump(index)).join("");
    await app.open(linkTo({ text, sight: { stage: 50 } }));
    await app.tab("Stages").click();
    await expect(app.page.locator("[data-stage=P50]")).toBeInViewport();
  });
});
