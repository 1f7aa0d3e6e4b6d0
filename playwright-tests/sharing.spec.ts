// Links, files and reports.

import { execSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { deflateRawSync } from "node:zlib";
import { expect, read, test } from "./app";
import { diamonds, named } from "./inputs.mjs";

const V1_LINK = read("core/tests/links/v1.txt")
  .replace(/^[^#]*/, "")
  .trim();

/** What the samples of format v1 hold. */
async function expectSample(app) {
  await expect(app.editor).toContainText("; Größe 😀");
  await expect(app.menu("Pass")).toHaveValue("machine-sink");
  await expect(app.bug).toBeChecked();
  await expect(app.menu("Function")).toHaveValue("second");
  await expect(app.tab("Diff")).toHaveAttribute("aria-selected", "true");
  await expect(app.page.getByRole("slider", { name: "Step" })).toHaveValue("2");
  await app.tab("Graph").click();
  await expect(app.menu("Overlay")).toHaveValue("life");
  await app.expectNames(app.chosen).toEqual(["join", "join"]);
}

test("a stored v1 link opens whole", async ({ app }) => {
  await app.open(V1_LINK);
  await expectSample(app);
});

test("the manual's script makes a link that opens", async ({ app }) => {
  const [, script] = /```sh\n(.*?)```/s.exec(read("docs/links.md"));
  await app.open(execSync(script, { encoding: "utf8" }).trim());
  await expect(app.editor).toContainText("define void @f()");
  await expect(app.menu("Pass")).toHaveValue("machine-sink");
});

test("a stored v1 draft opens whole, from storage and from a file of any name", async ({ app, stranger }) => {
  const draft = read("core/tests/links/draft-v1.edgecase.json");
  await app.page.addInitScript((draft) => localStorage.setItem("edgecase.draft.old", draft), draft);
  await expectSample(await app.open());
  await stranger.open();
  await stranger.openFile("bug.json", draft);
  await expectSample(stranger);
});

test("the back button undoes a choice", async ({ app }) => {
  await app.open("#example=critical-edge");
  await expect(app.blocks).toHaveCount(4);
  await app.menu("Pass").selectOption("");
  await expect(app.page).toHaveURL(/#v1\./);
  await expect(app.blocks).toHaveCount(3);
  await app.page.goBack();
  await expect(app.blocks).toHaveCount(4);
});

test("a bad link gets its cause", async ({ app }) => {
  const bomb = deflateRawSync(Buffer.alloc(70 << 20, " ")).toString("base64url");
  const cut = V1_LINK.slice(0, 200);
  for (const [link, cause] of [
    [cut, "cut off"],
    ["#v9.AAAA", "newer"],
    [`#v1.${bomb}`, "limit of 32 MiB"],
    ["#example=nothing", "no example"],
  ]) {
    await app.open(link);
    await expect(app.alert).toContainText(cause);
  }
});

test("a link that is too long offers a file, which opens the same view", async ({ app, stranger }) => {
  await app.open();
  await app.paste(diamonds(300));
  await app.menu("Pass").selectOption("machine-sink");
  await app.button("Share").click();
  await expect(app.page.getByText("too long for a chat or an issue")).toBeVisible();
  const file = await app.download("Save as a file");
  await stranger.open();
  await stranger.openFile("reproducer.edgecase.json", file);
  await expect(stranger.blocks).toHaveCount(901);
  await expect(stranger.menu("Pass")).toHaveValue("machine-sink");
});

test("Share writes a report and the command", async ({ app }) => {
  await app.open("#example=split-non-edge");
  await expect(app.finding("not-an-edge")).toBeVisible();
  const command = "edgecase check -p machine-sink --bug split-non-edge reproducer.ll";
  expect(await app.shared("command")).toBe(command);
  const report = await app.shared("Markdown");
  for (const part of ["```llvm\n; A bitcast", command, "error[not-an-edge]", "#example=split-non-edge"])
    expect(report).toContain(part);
});

test("a dropped file replaces the text", async ({ app }) => {
  await app.open();
  await app.editor.evaluate(
    (editor, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "x.ll"));
      editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    `\ufeff${named("dropped").replaceAll("\n", "\r\n")}`,
  );
  await expect(app.menu("Function")).toHaveValue("dropped");
  await expect(app.page.getByText("No errors.")).toBeVisible();
});

test("a file in UTF-16 opens as its text", async ({ app }) => {
  await app.open();
  await app.openFile("powershell.ll", Buffer.from(`\ufeff${named("wide")}`, "utf16le"));
  await expect(app.menu("Function")).toHaveValue("wide");
});

test("emoji do not shift a finding's place", async ({ app }) => {
  await app.open();
  await app.paste('; 😀😀 ü\ndefine i32 @"😀"() {\n  %"😀" = add i32 1, %nowhere\n  ret i32 0\n}\n');
  await expect(app.findings).toContainText("%nowhere");
  await expect
    .poll(async () => (await app.editor.locator(".cm-lintRange").allTextContents()).join(""))
    .toMatch(/^(%"😀" = add i32 1, )?%nowhere$/);
});

test("markup in a name stays text in the page and in every export", async ({ app }) => {
  const name = "<script>alert(1)</script><img src=x> ``` $(id)'";
  await app.open();
  await app.paste(
    `define void @"${name}"() {\n"${name}":\n  call void @"${name}"(i32 %"${name}")\n  ret void\n}\n`,
  );
  await expect(app.findings).toContainText("<script>");
  await expect(app.blocks).toContainText("<script>");
  await expect(app.page.locator("main :is(script, img)")).toHaveCount(0);
  const svg = String(await app.exported("SVG"));
  expect(svg).toContain("&lt;script&gt;");
  expect(svg).not.toMatch(/<script|<img/);
  const dot = String(await app.exported("DOT"));
  expect(dot.replace(/"(?:[^"\\]|\\.)*"/g, "")).not.toContain("script");
  expect((await app.exported("PNG")).length).toBeGreaterThan(1000);
  const outsideFences = (await app.shared("Markdown")).replace(/^(`{3,})\w*\n[\s\S]*?\n\1$/gm, "");
  expect(outsideFences).not.toContain("script");
  expect(await app.shared("command")).toBe("edgecase check reproducer.ll");
});

test("a link carries its sender's note, as plain text and for that text alone", async ({ app, stranger }) => {
  const note = "<b>Look</b> at `join`: https://example.org";
  await app.open("#example=critical-edge");
  await app.button("Share").click();
  await app.page.getByLabel("Note").fill(note);
  const link = app.page.getByLabel("link", { exact: true });
  await expect(link).toHaveValue(/#v1\./);

  await stranger.open(await link.inputValue());
  const shown = stranger.page.getByRole("note");
  await expect(shown.locator("q")).toHaveText(note);
  await expect(shown.locator("q *")).toHaveCount(0);
  await stranger.paste(named("mine"));
  await expect(shown).toHaveCount(0);
});

test("a report says that its link was left out, and its command judges every function", async ({ app }) => {
  await app.open();
  await app.paste(`${diamonds(300)}define i32 @faulty() {\n  ret i32 %x\n}\n`);
  await app.menu("Function").selectOption("f");
  const report = await app.shared("Markdown");
  for (const part of ["too long for an issue", "edgecase check reproducer.ll", "`%x`"])
    expect(report).toContain(part);
});

test("exports have both sides and the overlay", async ({ app }) => {
  await app.open("#example=split-non-edge");
  await app.menu("Overlay").selectOption("loops");
  await app.button("Side by side").click();
  await expect(app.block("loop")).toHaveCount(2);
  expect(String(await app.exported("SVG")).match(/tint-1[^>]*data-block="loop"/g)).toHaveLength(2);
  expect(String(await app.exported("DOT")).match(/fillcolor/g)).toHaveLength(2);
});

test("a PNG that has to shrink says so, and fits every browser's canvas", async ({ app }) => {
  const cases = Array.from({ length: 300 }, (_, index) => index);
  await app.open();
  await app.paste(`define i32 @f(i32 %n) {
  switch i32 %n, label %c0 [ ${cases.map((index) => `i32 ${index}, label %c${index}`).join("\n")} ]
${cases.map((index) => `c${index}:\n  ret i32 ${index}`).join("\n")}
}`);
  await expect(app.blocks).toHaveCount(301);
  await app.button("Share").click();
  const png = await app.download("Export as PNG");
  await expect(app.page.getByText(/shrunk to \d+%/)).toBeVisible();
  expect(png.readUInt32BE(16) * png.readUInt32BE(20)).toBeLessThanOrEqual(4096 * 4096);
});

test("a dropped folder is refused, and of two files the one that opens is named", async ({ app }) => {
  await app.open();
  const drop = (paths) =>
    app.page
      .context()
      .newCDPSession(app.page)
      .then(async (browser) => {
        const data = {
          items: [],
          dragOperationsMask: 1,
          files: paths.map((path) => fileURLToPath(new URL(path, import.meta.url))),
        };
        for (const type of ["dragEnter", "dragOver", "drop"])
          await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 400, data });
      });
  await drop(["../examples/cpp"]);
  await expect(app.alert).toContainText("cpp was not opened: it is a folder");
  await drop(["../examples/cpp/half-built.cpp", "../examples/cpp/three-exits.cpp"]);
  await expect(app.page.getByText("Only half-built.cpp was opened")).toBeVisible();
});
