// The main path in Firefox and WebKit, as the system has them. Playwright only drives builds of its own, so this
// goes through WebDriver. Run by `make browsers`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Builder, By, Key, Select, until } from "selenium-webdriver";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { preview } from "vite";

const BROWSERS = {
  Firefox: ["geckodriver", { browserName: "firefox" }],
  WebKit: ["WebKitWebDriver", { browserName: "MiniBrowser" }],
};
const PATIENCE = 60_000;

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const read = (name) => readFileSync(path(name), "utf8");

const options = { build: { outDir: path("www/dist") }, preview: { port: 0 } };
const server = await preview({ configFile: false, logLevel: "silent", ...options });
const [home] = server.resolvedUrls.local;
after(() => server.close());

for (const [name, [program, capabilities]] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let service;
    let driver;

    const find = (css) => driver.wait(until.elementLocated(By.css(css)), PATIENCE, `no ${css}`);
    const click = async (text) => {
      const button = By.xpath(`//button[starts-with(normalize-space(), "${text}") or @aria-label="${text}"]`);
      await (await driver.wait(until.elementLocated(button), PATIENCE, `no button ${text}`)).click();
    };
    const open = async (address) => {
      await driver.get("about:blank");
      await driver.get(address);
      await find("[data-block]");
    };
    const paste = async (text) => {
      const editor = await find("[aria-label=Reproducer][role=textbox]");
      await editor.sendKeys(Key.chord(Key.CONTROL, "a"));
      await driver.executeScript(
        (editor, text) => {
          // Firefox empties the clipboard data of an event that a script makes.
          const event = new Event("paste", { bubbles: true, cancelable: true });
          event.clipboardData = new DataTransfer();
          event.clipboardData.setData("text/plain", text);
          editor.dispatchEvent(event);
        },
        editor,
        text,
      );
    };

    before(async () => {
      const port = await findFreePort();
      service = spawn(program, [`--port=${port}`], { stdio: "ignore" });
      await once(service, "spawn");
      await waitForServer(`http://127.0.0.1:${port}`, 30_000);
      driver = await new Builder()
        .usingServer(`http://127.0.0.1:${port}`)
        .withCapabilities(capabilities)
        .build();
      await driver.manage().window().setRect({ width: 1280, height: 900 });
    });
    after(async () => {
      await driver?.quit();
      service.kill();
    });

    test("a paste is drawn, goes through a pass, and is still there after a reload", async () => {
      await open(home);
      await paste(read("core/tests/fixtures/mem2reg/loop.ll").replaceAll("loop", "again"));
      await find('[data-block="again"]');
      await new Select(await find(".pass select")).selectByVisibleText("mem2reg");
      const hasPhi = () =>
        driver.executeScript(() => /phi/.test(document.querySelector(".canvases").textContent));
      await driver.wait(hasPhi, PATIENCE);

      await driver.navigate().refresh();
      await find('[data-block="again"]');
    });

    test("a link opens on the same fault, and its graph is exported as PNG", async () => {
      await open(`${home}#example=break-skips-cleanup`);
      await click("Share");
      const field = await find("[aria-label=link]");
      const link = await driver.wait(
        async () => /.*#.*/.exec(await field.getAttribute("value"))?.[0],
        PATIENCE,
      );
      await open(link);
      await find('[data-finding="missed-cleanup"]');
      await find("[data-lit]");

      await driver.executeScript(() => {
        const create = URL.createObjectURL;
        URL.createObjectURL = (blob) => {
          if (blob.type === "image/png") window.picture = blob;
          return create(blob);
        };
        HTMLAnchorElement.prototype.click = () => {};
      });
      await click("Share");
      await click("Export as PNG");
      const size = await driver.wait(() => driver.executeScript(() => window.picture?.size), PATIENCE);
      assert.ok(size > 20_000, `a picture of ${size} bytes is blank`);
    });

    test("a wrong fold is refuted", async () => {
      await open(home);
      await paste(read("core/tests/fixtures/stages/pairs-in-a-report.md"));
      await find('[data-verdict="differs"]');
    });

    test("Clang compiles, and its bug is found", async () => {
      await open(home);
      await paste(read("conformance/programs/clang-bugs/coroutine-result.cpp"));
      await click("Compile with Clang");
      await find("[data-finding$=-cleanup]");
    });
  });
}
