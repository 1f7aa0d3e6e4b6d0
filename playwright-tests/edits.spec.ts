// Typing: only what an edit changes crosses to the engine, and what is on show stays.

import { inflateRawSync } from "node:zlib";
import { difference } from "../www/src/engine/difference";
import { expect, linkTo, test } from "./app";
import { diamonds, named } from "./inputs.mjs";

test("a difference is short, and splits no character", () => {
  // The first two share their first half, and the last two their second.
  const words = ["", "a", "😀", "😁", "🈁"];
  const texts = words.flatMap((first) => words.map((second) => first + second));
  for (const around of ["", "x".repeat(70_000)]) {
    for (const [old, now] of texts.flatMap((old) => texts.map((now) => [old, now]))) {
      const [before, after] = [old, now].map((text) => around + text + around);
      const { from, to, insert } = difference(before, after);
      const parts = [before.slice(0, from), insert, before.slice(to)];
      expect(parts.join("") === after && parts.every((part) => part.isWellFormed()), old + now).toBe(true);
      expect(insert.length).toBeLessThanOrEqual(now.length);
    }
  }
});

test("after edits among wide characters, the engine has the editor's text", async ({ app }) => {
  const text = diamonds(1).replace("then0:", "then0: ; é😀");
  await app.open();
  await app.paste(text);
  await app.editor.getByText("é😀").click();
  await app.press("End", "Shift+ArrowLeft");
  await app.page.keyboard.insertText("😁");
  await app.press("ArrowDown", "End", "ArrowLeft");
  await app.page.keyboard.type("7");
  await expect(app.finding("undefined-value")).toContainText("%product07");

  const link = (await app.shared("link")).split("#v1.")[1];
  const state = JSON.parse(inflateRawSync(Buffer.from(link, "base64url")).toString());
  expect(state.text).toBe(text.replace("😀", "😁").replace("%product0)", "%product07)"));
});

const TWO = `${named("f")}\n${named("g")}`;

test("the function on show stays, dimmed, while a line of it is half typed", async ({ app }) => {
  await app.open();
  await app.paste(TWO);
  await expect(app.menu("Function")).toHaveValue("f");
  await app.editor.getByText("@f").click();
  await app.press("End", "Enter");
  await app.page.keyboard.type("call void @g(");
  await expect(app.page.locator(".canvases.stale")).toBeVisible();
  await expect(app.menu("Function")).toHaveValue("f");

  await app.page.keyboard.type(")");
  await expect(app.blocks).toContainText("call void @g()");
});

test("the function on show is followed to its new name", async ({ app }) => {
  await app.open(linkTo({ text: TWO, options: { function: "g" } }));
  await app.editor.getByText("@g").click();
  await app.press("End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft");
  await app.page.keyboard.type("oo");
  await expect(app.menu("Function")).toHaveValue("goo");
});

test("the steps of a text that no longer parses are dimmed, and go with their analysis", async ({ app }) => {
  await app.open(linkTo({ text: diamonds(1), sight: { analysis: "dominators" } }));
  await app.editor.getByText("icmp").click();
  await app.press("End", "(");
  await expect(app.page.locator(".steps.stale")).toBeVisible();
  await app.menu("Analysis").selectOption("liveness");
  await expect(app.page.locator(".steps")).toHaveCount(0);
});
