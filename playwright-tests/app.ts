// The page as its user handles it. Every test also fails on an uncaught error, a breach of the content
// security policy, or a request that leaves the host.

import { readdirSync, readFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";
import { test as base, expect, type Page } from "@playwright/test";

export { expect };

/** A file of the repository. */
export const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

/** What each folder's index lists, with the folder's name and the example's text. */
export const examples = readdirSync(new URL("../examples", import.meta.url))
  .filter((name) => !name.includes("."))
  .flatMap((folder) =>
    JSON.parse(read(`examples/${folder}/index.json`)).map((entry) => ({
      ...entry,
      folder,
      text: read(`examples/${folder}/${entry.file}`),
    })),
  );

/** The fragment of a link to `state`. */
export const linkTo = (state) => `#v1.${deflateRawSync(JSON.stringify(state)).toString("base64url")}`;

export class App {
  constructor(readonly page: Page) {}

  async open(address = "") {
    await this.page.goto(address);
    await this.page.waitForFunction(() => performance.getEntriesByName("edgecase:update").length > 0);
    return this;
  }

  get editor() {
    return this.page.getByRole("textbox", { name: "Reproducer" });
  }
  get blocks() {
    return this.page.locator("[data-block]");
  }
  get lit() {
    return this.page.locator("[data-lit]");
  }
  get chosen() {
    return this.page.locator("[data-block].chosen");
  }
  get findings() {
    return this.page.locator("[data-finding]");
  }
  get bug() {
    return this.page.getByLabel("Put the bug back");
  }
  get alert() {
    return this.page.getByRole("alert");
  }
  /** The one row of the side list that is on show. */
  get moment() {
    return this.page.locator(".stages [aria-current=true]");
  }
  block(name) {
    return this.page.locator(`[data-block=${JSON.stringify(name)}]`);
  }
  finding(code) {
    return this.page.locator(`[data-finding="${code}"]`);
  }
  menu(name) {
    return this.page.getByRole("combobox", { name, exact: true });
  }
  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }
  tab(name) {
    return this.page.getByRole("tab", { name }).first();
  }

  /** Over the whole text, through the editor's own handler. */
  async paste(text) {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
    await this.editor.blur();
  }

  async openFile(name, content) {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(content) };
    await this.page.locator("input[type=file]").setInputFiles(file);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The names of these blocks, once they are as expected. */
  expectNames(blocks) {
    return expect.poll(() => blocks.evaluateAll((all) => all.map((block) => block.dataset.block)));
  }

  /** One field of the Share dialog. */
  async shared(field) {
    await this.button("Share").click();
    await expect(this.page.getByLabel("link", { exact: true })).toHaveValue(/#/);
    const value = await this.page.getByLabel(field, { exact: true }).inputValue();
    await this.button("Close").click();
    return value;
  }

  /** The graph on show, from the Share dialog. */
  async exported(format) {
    await this.button("Share").click();
    const content = await this.download(`Export as ${format}`);
    await this.button("Close").click();
    return content;
  }

  async example(title) {
    await this.button("Examples").click();
    await this.page.getByRole("link", { name: title }).first().click();
  }

  /** Ctrl+V wherever the focus is. */
  async pasteHere(text) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.press("ControlOrMeta+v");
  }

  async download(button) {
    const started = this.page.waitForEvent("download");
    await this.button(button).click();
    return readFileSync(await (await started).path());
  }
}

function watch(context, faults) {
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  context.on(
    "request",
    (request) => /^(blob:)?http:\/\/localhost:/.test(request.url()) || faults.push(request.url()),
  );
}

export const test = base.extend<{ app: App; stranger: App }>({
  app: async ({ page }, use) => {
    const faults = [];
    watch(page.context(), faults);
    await use(new App(page));
    expect(faults).toEqual([]);
  },
  /** The page in a browser that has never seen it. */
  stranger: async ({ browser }, use) => {
    const [context, faults] = [await browser.newContext(), []];
    watch(context, faults);
    await use(new App(await context.newPage()));
    await context.close();
    expect(faults).toEqual([]);
  },
});
