// Only what an edit changes crosses to the engine, whose text has to stay that of the editor.

import { inflateRawSync } from "node:zlib";
import { difference } from "../www/src/engine/difference";
import { expect, test } from "./app";
import { diamonds } from "./inputs.mjs";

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
