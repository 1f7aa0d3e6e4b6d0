// Whole reports, pass logs and the reducer.

import { expect, read, test } from "./app";
import { fenced, LOG, named } from "./inputs.mjs";

const CIR = read("examples/flatten-cfg/incubator-break.cir");

test.beforeEach(({ app }) => app.open());

test("a quoted mail offers its snippets, and opens on the one with an error", async ({ app }) => {
  const mail = `This is fine:\n\n\`\`\`llvm\ndefine void @f() {\n  ret void\n}\n\`\`\`\n\nbut this is not:\n\n\`\`\`\n${CIR}\`\`\`\n`;
  await app.paste(mail.replace(/^/gm, "> "));
  await expect(app.menu("Snippet")).toHaveValue("2");
  await expect(app.finding("missed-cleanup")).toBeVisible();
  await app.menu("Snippet").selectOption("1");
  await expect(app.menu("Function")).toHaveValue("f");
  await expect(app.page.getByText("No errors.")).toHaveCount(0);
  await app.finding("missed-cleanup").click();
  await expect(app.menu("Snippet")).toHaveValue("2");
  await expect(app.lit.first()).toBeVisible();
});

test("the counts cover every snippet, and each finding leads to its own", async ({ app }) => {
  const faulty = (value) => fenced("llvm", `define i32 @f() {\n  ret i32 %${value}\n}\n`);
  await app.paste(`It was:\n${faulty("one")}\nIn ClangIR:\n${fenced("", CIR)}\nNow:\n${faulty("two")}`);
  await expect(app.page.locator(".findings .bar")).toContainText("3 errors");
  await expect(app.page.locator("[data-finding] [aria-current=true]")).toHaveText([/%one/]);
  await app.findings.filter({ hasText: "%two" }).click();
  await expect(app.menu("Snippet")).toHaveValue("3");
  await expect(app.page.locator("[data-finding] [aria-current=true]")).toHaveText([/%two/]);
});

test("a snippet that is refused is a note, and the verdict says so", async ({ app }) => {
  const refused = fenced("cpp", "#include <map>\nint main() { std::map<int, int> m; return m[0]; }\n");
  await app.paste(
    `From:\n${refused}${"Some more words about it.\n".repeat(200)}${fenced("llvm", named("f"))}`,
  );
  await expect(app.menu("Snippet")).toHaveValue("2");
  await expect(app.page.locator(".clean")).toContainText(/in 1 function.*Not read: 1 of 2 snippets/s);
  await app.finding("not-checked").click();
  await expect(app.editor.getByText("main")).toBeInViewport();
});

test("a text in which nothing was judged is not said to have no errors", async ({ app }) => {
  await app.paste('target triple = "x86_64-linux-gnu"\ndeclare i32 @f(i32)\n');
  await expect(app.alert).toContainText("no function");
  await expect(app.page.getByText("No errors")).toHaveCount(0);
});

test("a RUN line picks the pass", async ({ app }) => {
  await app.paste(`// RUN: cir-opt %s -cir-flatten-cfg -o - | FileCheck %s\n${CIR}`);
  await expect(app.menu("Pass")).toHaveValue("flatten-cfg");
});

test("prose that names a pass is offered its lesson", async ({ app }) => {
  await app.paste("It looks as if SILCombine visits an instruction that was already deleted. Any ideas?");
  await app.button("Take the sil-combine lesson").click();
  await expect(app.page.locator(".lesson")).toContainText("1 of");
});

test("a log opens on the stage that breaks, and follows an instruction", async ({ app }) => {
  await app.paste(LOG);
  const current = app.page.locator("[data-stage]:has([aria-current=true])");
  await expect(current).toHaveAttribute("data-stage", "SinkingPass");
  await expect(app.page.locator("[data-stage=DCEPass]")).toContainText("1 error");
  await app.page.locator("[data-stage=SROAPass]").click();
  await app.block("entry").getByText("load").click();
  await app.button("Next stage that touches it").click();
  await expect(current).toHaveAttribute("data-stage", "SinkingPass");
  await expect(app.block("then").last().locator(".row.moved")).toContainText("load");
  await app.tab("Diff").click();
  await expect(app.page.locator(".cm-changedLine").first()).toBeVisible();
});

test("the editor goes to the listing on show", async ({ app }) => {
  await app.paste(`${"Some words about the problem that we have.\n".repeat(300)}\n${CIR}`);
  await expect(app.editor.getByText("cir.break")).toBeInViewport();
});

test("reducing keeps the finding, and can be undone", async ({ app }) => {
  await app.paste(`cir.func @bystander() {\n  cir.return\n}\n${CIR}`);
  await app.button("Reduce").click();
  await expect(app.page.getByRole("dialog")).toContainText("Done.");
  await expect(app.editor).toContainText("bystander");
  await app.button("Use this text").click();
  await expect(app.editor).not.toContainText("bystander");
  await expect(app.finding("missed-cleanup")).toBeVisible();
  await app.button("Undo").click();
  await expect(app.editor).toContainText("bystander");
});

test("a long reduction can be stopped, with the best text so far", async ({ app }) => {
  // The first slice of work gets no time and the second never ends, however fast the machine is.
  await app.page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    let slices = 0;
    Worker.prototype.postMessage = function (request) {
      if (request.name !== "reduce") post.call(this, request);
      else if (slices++ === 0) post.call(this, { ...request, args: [0] });
    };
  });
  await app.paste(CIR);
  await expect(app.findings).toContainText("lock");
  await app.button("Reduce").click();
  await expect(app.button("Use this text")).toBeEnabled();
  await app.button("Stop").click();
  await expect(app.page.getByRole("dialog")).toContainText("Stopped.");
  await expect(app.page.getByLabel("The smallest text so far")).toHaveValue(/cir.func @search/);
});
