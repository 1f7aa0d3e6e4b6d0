// Exercises that mark themselves.

import { expect, read, test } from "./app";

const mark = (app) => app.page.locator(".mark");

/** Pastes `@tgt` over the whole text, of which `@src` stays. */
const answer = (app, header, lines) =>
  app.paste(`\n${header.replace("@src", "@tgt")}\n${lines.join("\n")}\n}\n`);

const SOLUTIONS = {
  "times-seven": ["%e = shl i32 %x, 3", "%r = sub i32 %e, %x", "ret i32 %r"],
  "signed-half": ["%s = lshr i32 %x, 31", "%y = add i32 %x, %s", "%r = ashr i32 %y, 1", "ret i32 %r"],
  "in-range": ["%d = sub i8 %x, 48", "%r = icmp ult i8 %d, 10", "ret i1 %r"],
  "no-branch": ["%s = ashr i32 %x, 31", "%y = xor i32 %x, %s", "%r = sub i32 %y, %s", "ret i32 %r"],
  "lazy-and": ["%f = freeze i1 %b", "%r = and i1 %a, %f", "ret i1 %r"],
};

for (const { name, source } of JSON.parse(read("examples/exercises.json"))) {
  test(`the exercise ${name} starts unsolved, and can be solved`, async ({ app }) => {
    await app.open(`#exercise=${name}`);
    await expect(mark(app)).toContainText("Not solved. It is proved, but");
    await answer(app, source[0], SOLUTIONS[name]);
    await expect(mark(app)).toHaveAttribute("data-solved", "true");
  });
}

test("a teacher sets homework, and opens the answer that comes back", async ({ app, stranger }) => {
  const header = "define i8 @src(i8 noundef %x) {";
  const solution = ["%r = lshr i8 %x, 2", "ret i8 %r"];
  await app.open();
  await app.paste(
    `${header}\n%r = udiv i8 %x, 4\nret i8 %r\n}\n; a shift\n${header.replace("src", "tgt")}\n${solution.join("\n")}\n}\n`,
  );
  await app.button("Teach").click();
  await app.tab("Homework").click();
  await app.page.getByLabel("Task").fill("Divide <i>quickly</i>.");
  await app.page.getByLabel("Most instructions").fill("1");
  await app.page.getByLabel("Forbidden opcodes").fill("udiv");
  const link = app.page.getByLabel("exercise link", { exact: true });
  await expect(link).toHaveValue(/#v1/);

  await stranger.open(await link.inputValue());
  await expect(stranger.page.locator(".exercise")).toContainText("Divide <i>quickly</i>.");
  await expect(stranger.editor).not.toContainText(/shift|lshr/);
  await expect(mark(stranger)).toContainText("it uses udiv");

  await stranger.editor.press("ControlOrMeta+Home");
  await stranger.press("Delete", "x");
  await expect(stranger.editor.locator(".cm-line").first()).toHaveText(header);

  await answer(stranger, header, ["%r = ashr i8 %x, 2", "ret i8 %r"]);
  await expect(mark(stranger)).toContainText("It is wrong for %x = -1");
  await answer(stranger, header, ["%h = lshr i8 %x, 1", "%r = lshr i8 %h, 1", "ret i8 %r"]);
  await expect(mark(stranger)).toContainText("It is proved, but it has 2 instructions, and the limit is 1");
  await answer(stranger, header, solution);
  await expect(mark(stranger)).toHaveAttribute("data-solved", "true");

  await app.page.goto("about:blank");
  await app.open(await stranger.shared("link"));
  await expect(mark(app)).toHaveAttribute("data-solved", "true");
  await expect(app.editor).toContainText("lshr i8 %x, 2");
});
