// No text of the user's is ever lost.

import { gzipSync } from "node:zlib";
import { App, expect, read, test } from "./app";
import { diamonds, named } from "./inputs.mjs";

const V1_DRAFT = read("core/tests/links/draft-v1.edgecase.json");

const rows = (app) => app.page.locator("[data-draft]");
const row = (app, title) => rows(app).filter({ has: app.page.getByText(title, { exact: true }) });
const localKeys = (app) => app.page.evaluate(() => Object.keys(localStorage).sort());

/** The titles in the list, the newest first. */
async function expectDrafts(app, titles) {
  await app.button("Drafts").click();
  await expect(rows(app).locator("b")).toHaveText(titles);
  await app.button("Close").click();
}

async function openDraft(app, title) {
  await app.button("Drafts").click();
  await row(app, title).getByTitle("Open").click();
  await expect(app.page.getByRole("dialog")).toHaveCount(0);
}

async function write(app, name) {
  await app.paste(named(name));
  await expect(app.menu("Function")).toHaveValue(name);
}

async function append(app, words) {
  await app.editor.press("ControlOrMeta+End");
  await app.page.keyboard.type(words);
}

/** Makes the browser refuse to store anything while `window.isFull` is set, as it is from the start. */
function fill(app, { local }) {
  return app.page.addInitScript((local) => {
    window.isFull = !sessionStorage.hasRoom;
    const refuse = (owner, method) => {
      const original = owner[method];
      owner[method] = function (...args) {
        if (window.isFull) throw new DOMException("full", "QuotaExceededError");
        return original.apply(this, args);
      };
    };
    refuse(IDBObjectStore.prototype, "put");
    if (local) refuse(Storage.prototype, "setItem");
  }, local);
}

test.describe("a text is kept", () => {
  test.beforeEach(async ({ app }) => {
    await app.open();
    await write(app, "first");
  });

  const ways = {
    "deleting it": (app) => app.press("ControlOrMeta+a", "Delete"),
    "holding Backspace": (app) => app.press("ControlOrMeta+End", ...Array(40).fill("Backspace")),
    New: (app) => app.button("New").click(),
  };
  for (const [way, clear] of Object.entries(ways)) {
    test(`when another is typed after ${way}`, async ({ app }) => {
      await app.editor.focus();
      await clear(app);
      await app.page.keyboard.type("int second() { return 2; }");
      await expectDrafts(app, ["second()", "first"]);
      await openDraft(app, "first");
      await expect(app.editor).toHaveText(named("first").replaceAll("\n", ""));
    });
  }

  test("when a short text is pasted over it", async ({ app }) => {
    await app.paste("void g() {}");
    await expectDrafts(app, ["g()", "first"]);
  });

  test("once, when deleting it is undone", async ({ app }) => {
    await app.editor.press("ControlOrMeta+a");
    await app.page.waitForTimeout(600);
    await app.press("Delete", "ControlOrMeta+z");
    await expect(app.editor).toContainText("@first");
    await expectDrafts(app, ["first"]);
  });

  test("when undo leads back to the text before it", async ({ app }) => {
    await app.page.waitForTimeout(600);
    await write(app, "second");
    await append(app, "; edited");
    await app.press("ControlOrMeta+z", "ControlOrMeta+z");
    await expect(app.editor).toContainText("@first");
    await expectDrafts(app, ["first", "second"]);
  });

  test("when an example, a lesson or a link is opened over it", async ({ app }) => {
    await app.example("Split a critical edge");
    await app.open("#lesson=builder-erases");
    await app.open(
      read("core/tests/links/v1.txt")
        .replace(/^[^#]*/, "")
        .trim(),
    );
    await expect(app.editor).toContainText("@second");
    await expectDrafts(app, ["first"]);
    await app.page.goto("about:blank");
    await app.open();
    await expect(app.editor).toHaveText(named("first").replaceAll("\n", ""));
  });

  test("when it is reduced", async ({ app }) => {
    await app.paste(`${named("bystander")}define i32 @faulty() {\n  ret i32 %x\n}\n`);
    await app.button("Reduce").click();
    await expect(app.page.getByRole("dialog")).toContainText("Done.");
    await app.button("Use this text").click();
    await expectDrafts(app, ["faulty", "bystander", "first"]);
  });

  test("in one draft, however often it is opened and edited", async ({ app }) => {
    await write(app, "second");
    for (let round = 0; round < 4; round++) {
      await app.page.reload();
      await openDraft(app, round % 2 ? "second" : "first");
      await append(app, ";");
    }
    await expectDrafts(app, ["second", "first"]);
  });

  test("by each of two tabs that edit the same draft", async ({ app, context }) => {
    await expectDrafts(app, ["first"]);
    const other = await new App(await context.newPage()).open();
    await expect(other.editor).toContainText("@first");
    await append(other, "; right");
    await append(app, "; left");
    for (const [tab, words] of [
      [app, "; left"],
      [other, "; right"],
    ]) {
      await tab.page.reload();
      await expect(tab.editor).toHaveText(named("first").replaceAll("\n", "") + words);
      await expectDrafts(tab, ["first", "first"]);
    }
  });

  const files = {
    "x.o": Buffer.from([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, 0, 0, 0xc3, 0xff]),
    "x.ll.gz": gzipSync(named("packed")),
    "cp1252.ll": Buffer.from(`; Größe\n${named("western")}`, "latin1"),
    "cut.edgecase.json": V1_DRAFT.slice(0, 100),
  };
  test("when a file is refused", async ({ app }) => {
    for (const [name, content] of Object.entries(files)) {
      await app.openFile(name, content);
      await expect(app.alert).toContainText(`${name} was not opened`);
      await expect(app.alert).toContainText(/UTF-8|not text|damaged/i);
    }
    await expect(app.editor).toContainText("@first");
    await expectDrafts(app, ["first"]);
  });
});

for (const [way, leave] of Object.entries({
  Back: (page) => page.goBack(),
  "a reload": (page) => page.reload(),
  "another page": (page) => page.goto("about:blank"),
})) {
  test(`the last keys in a long text outlast ${way}`, async ({ app }) => {
    await app.open("#example=critical-edge");
    await app.paste(diamonds(900));
    await append(app, "; the last line");
    await leave(app.page);
    await app.page.goto("#drafts");
    await expect(rows(app)).toHaveCount(1);
    await rows(app).getByTitle("Open").click();
    await expect(app.page.getByRole("dialog")).toHaveCount(0);
    await app.editor.press("ControlOrMeta+End");
    await expect(app.editor).toContainText("; the last line");
  });
}

test("a reload shows the last keys, though their link was made while the page loaded", async ({
  app,
  page,
}) => {
  await app.open();
  await write(app, "first");
  await expect(page).toHaveURL(/#v1\./);

  // The reload starts with the key, and gets its page only when the address has moved on.
  const hasMovedOn = page.waitForEvent("framenavigated");
  await page.route(page.url().split("#")[0], (route) => hasMovedOn.then(() => route.continue()));
  await app.editor.press("ControlOrMeta+End");
  await page.evaluate(() => addEventListener("input", () => location.reload()));
  await Promise.all([page.waitForEvent("load"), page.keyboard.insertText("; more")]);

  await expect(app.editor).toContainText("; more");
});

test("a text is kept when another is typed over it, within the content policy", async ({ app, page }) => {
  await app.open();
  await write(app, "first");
  await app.editor.press("ControlOrMeta+a");
  await page.keyboard.type("int second() { return 2; }");
  await expectDrafts(app, ["second()", "first"]);
});

test("Back undoes a choice, and keeps what was typed since", async ({ app }) => {
  await app.open();
  await write(app, "mine");
  await app.menu("Pass").selectOption("machine-sink");
  await append(app, "; later");
  await app.page.goBack();
  await expect(app.menu("Pass")).toHaveValue("");
  await expect(app.editor).toContainText("; later");
});

test("large files are all kept", async ({ app }) => {
  await app.open();
  for (const name of ["a", "b", "c"]) {
    await app.openFile("large.ll", named(name) + `; ${"x".repeat(97)}\n`.repeat(25_000));
    await expect(app.menu("Function")).toHaveValue(name);
  }
  await expectDrafts(app, ["c", "b", "a"]);
  await app.page.waitForTimeout(1500);
  await app.page.reload();
  await expectDrafts(app, ["c", "b", "a"]);
  await expect(app.alert).toHaveCount(0);
});

test("drafts are listed by their first function, and can be renamed and deleted", async ({ app }) => {
  await app.open();
  for (const name of ["one", "two", "three"]) await app.paste(`; ModuleID = '<stdin>'\n${named(name)}`);
  await app.page.goto("#drafts");
  await expect(rows(app).locator("b")).toHaveText(["three", "two", "one"]);

  await row(app, "two").getByRole("button", { name: "Rename" }).click();
  await app.page.keyboard.type("<b> for Friday\n");
  await expect(row(app, "<b> for Friday")).toContainText("two · LLVM IR");
  for (const name of ["three", "one"]) {
    await row(app, name).getByRole("button", { name: "Delete" }).click();
    await expect(app.page.getByText(`Deleted ${name}`)).toBeVisible();
  }
  await app.button("Undo").click();
  await expect(rows(app).locator("b")).toHaveText(["<b> for Friday", "one"]);

  await app.page.reload();
  await openDraft(app, "<b> for Friday");
  await append(app, "; more");
  await expectDrafts(app, ["<b> for Friday", "one"]);
});

test.describe("the drafts of release 0.1", () => {
  const names = Array.from({ length: 35 }, (_, index) => `f${index}`);
  test.beforeEach(async ({ app }) => {
    const stored = names.map((name, index) => {
      const draft = JSON.parse(V1_DRAFT);
      return [
        name,
        JSON.stringify({ ...draft, saved: 100 - index, state: { ...draft.state, text: named(name) } }),
      ];
    });
    await app.open("?embed");
    await app.page.evaluate((stored) => {
      for (const [id, json] of stored) localStorage.setItem(`edgecase.draft.${id}`, json);
      localStorage.setItem("edgecase.draft.future", '{"version": 2}');
    }, stored);
  });

  test("move into the database, and what cannot be read stays", async ({ app }) => {
    await app.open("./");
    await expect.poll(() => localKeys(app)).toEqual(["edgecase.draft.future"]);
    await app.page.reload();
    await expectDrafts(app, names);
  });

  test("stay where they are until the database takes them", async ({ app }) => {
    await fill(app, { local: false });
    await app.open("./");
    await expectDrafts(app, names);
    expect(await localKeys(app)).toHaveLength(36);

    await app.page.evaluate(() => sessionStorage.setItem("hasRoom", "yes"));
    await app.page.reload();
    await expect.poll(() => localKeys(app)).toHaveLength(1);
    await expectDrafts(app, names);
  });
});

test("without IndexedDB, local storage keeps the drafts", async ({ app }) => {
  await app.page.addInitScript(() => Object.defineProperty(window, "indexedDB", { value: undefined }));
  await app.open();
  await write(app, "first");
  await write(app, "second");
  await app.page.reload();
  await expect(app.editor).toContainText("@second");
  await append(app, "; more");
  await expectDrafts(app, ["second", "first"]);
  await expect(app.alert).toHaveCount(0);
});

test("with no room at all, the page says so, holds the texts, and saves them when there is", async ({
  app,
}) => {
  await fill(app, { local: true });
  await app.open();
  for (const name of ["first", "second", "third"]) await write(app, name);
  await expect(app.alert).toContainText("no room");

  const asked = app.page.waitForEvent("dialog");
  await app.page.close({ runBeforeUnload: true });
  await (await asked).dismiss();

  await app.button("Show the drafts").click();
  await expect(rows(app).getByText("not saved")).toHaveCount(3);
  await app.page.evaluate(() => {
    window.isFull = false;
  });
  await row(app, "second").getByRole("button", { name: "Delete" }).click();
  await expect(app.page.getByText("not saved")).toHaveCount(0);
  await app.page.reload();
  await expectDrafts(app, ["third", "first"]);
});
