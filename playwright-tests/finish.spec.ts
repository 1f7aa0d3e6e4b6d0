// Offline, new versions, themes, phones, keyboards and screen readers.

import { appendFileSync, cpSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { preview } from "vite";
import { expect, read, test } from "./app";
import { LOG } from "./inputs.mjs";

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the page picks up a new version, and works with the server gone", async ({ app }, info) => {
    const outDir = info.outputPath("site");
    cpSync(new URL("../www/dist", import.meta.url), outDir, { recursive: true });
    const server = await preview({
      configFile: false,
      logLevel: "silent",
      build: { outDir },
      preview: { port: 0 },
    });
    await app.open(`${server.resolvedUrls.local[0]}#example=split-non-edge`);
    await app.page.waitForFunction(() => navigator.serviceWorker.controller);

    appendFileSync(`${outDir}/sw.js`, "\nself.release = 2;");
    await app.page.reload();
    await app.page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await expect(app.page.getByText("A new version of Edgecase is ready.")).toBeVisible();
    await Promise.all([app.page.waitForEvent("load"), app.button("Reload").click()]);
    expect(
      await app.page
        .context()
        .serviceWorkers()
        .at(-1)
        .evaluate(() => self.release),
    ).toBe(2);

    await server.close();
    await app.page.reload();
    await expect(app.finding("not-an-edge")).toBeVisible();
  });
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ app }) => {
    const audit = async () => {
      const { violations } = await new AxeBuilder({ page: app.page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    };
    await app.page.emulateMedia({ colorScheme });
    await app.open("#example=break-skips-cleanup");
    await expect(app.page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    await expect(app.findings.first()).toBeVisible();
    await audit();
    for (const [key, part] of [
      ["2", ".pane .cm-editor"],
      ["3", ".diff .cm-editor"],
      ["4", ".timeline"],
      ["?", "dialog"],
    ]) {
      await app.press(key);
      await expect(app.page.locator(part).first()).toBeVisible();
      await audit();
    }
    await app.press("Escape");
    for (const button of ["Examples", "Share"]) {
      await app.button(button).click();
      await audit();
      await app.press("Escape");
    }
    await app.editor.press("x");
    await app.button("Drafts").click();
    await expect(app.page.locator("[data-draft]")).toBeVisible();
    await audit();
    await app.press("Escape");
    await app.open("#lesson=builder-erases");
    await app.button("Next").click();
    await expect(app.page.locator(".pass-state")).toBeVisible();
    await audit();
    await app.paste(LOG);
    await expect(app.moment).toContainText("DCEPass");
    await audit();
  });
}

test("a phone has tabs, and nothing sticks out", async ({ app }) => {
  await app.page.setViewportSize({ width: 390, height: 780 });
  await app.open("#example=incubator-break");
  await expect(app.lit.first()).toBeInViewport();
  await expect(app.editor).toBeHidden();
  for (const [tab, part] of [
    ["Code", app.editor],
    ["Stages", app.button(/^Before/)],
    ["Result", app.lit.first()],
  ]) {
    await app.tab(tab).click();
    await expect(part).toBeVisible();
    expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  }
});

test("panes resize by key, and the theme is remembered", async ({ app }) => {
  await app.open();
  const width = async () => (await app.page.getByRole("region", { name: "Input" }).boundingBox()).width;
  const before = await width();
  await app.page.getByLabel("Width of the editor").press("ArrowRight");
  await app.button("Dark theme").press("Enter");
  await app.page.reload();
  await expect.poll(width).toBeGreaterThan(before);
  await expect(app.page.locator("html")).toHaveAttribute("data-theme", "dark");
});

test("the help shows the version, and each update is measured", async ({ app }) => {
  await app.open();
  await app.press("?");
  await expect(app.page.getByRole("dialog")).toContainText(
    `Edgecase ${/^version = "(.*)"/m.exec(read("Cargo.toml"))[1]}`,
  );
  await app.page.waitForFunction(() => performance.getEntriesByName("edgecase:update").length > 0);
});

test("the content security policy stops a script that got into the page", async ({ page }) => {
  await page.goto("");
  await expect(page.addScriptTag({ content: "window.ran = true" })).rejects.toThrow(
    "Content Security Policy",
  );
});
