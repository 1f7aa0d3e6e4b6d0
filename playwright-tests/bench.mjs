// Measures the built page in Chromium, for conformance/bench.py. Takes a large LLVM file and a command to race on it,
// and prints JSON.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { launchOptions } from "./chromium.mjs";
import { diamonds } from "./inputs.mjs";

const [file, rival, ...rivalArguments] = process.argv.slice(2);
const outDir = fileURLToPath(new URL("../www/dist", import.meta.url));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A first visit fetches every file, since it keeps them for use offline. */
function firstVisit() {
  const files = readdirSync(outDir, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return files.reduce(
    (sum, file) => sum + gzipSync(readFileSync(`${file.parentPath}/${file.name}`)).length,
    0,
  );
}

async function editToPaint(page, blocks) {
  const updates = () =>
    page.evaluate(() => performance.getEntriesByName("edgecase:update").map(({ duration }) => duration));
  const buffer = Buffer.from(diamonds(Math.round(blocks / 3)));
  await page.locator("input[type=file]").setInputFiles({ name: "f.ll", mimeType: "text/plain", buffer });
  await page.getByLabel("Pass", { exact: true }).selectOption("machine-sink");
  await page.getByRole("button", { name: /^After/ }).waitFor();
  await page.getByRole("textbox", { name: "Reproducer" }).getByText("icmp").first().click();
  // The browser is still optimizing the wasm.
  await page.waitForTimeout(2000);
  // Each key changes a constant in the first block, so the graph is laid out anew.
  await page.keyboard.press("End");
  const times = [];
  for (let key = 0; key < 41; key++) {
    await page.waitForTimeout(150);
    const count = (await updates()).length;
    await page.keyboard.press(key % 2 ? "Backspace" : "1");
    await page.waitForFunction(
      (count) => performance.getEntriesByName("edgecase:update").length > count,
      count,
    );
    times.push((await updates())[count]);
  }
  return median(times);
}

/** From the text sent to a worker until the page has the view with the output. Runs in the page. */
async function sink({ worker, text }, round) {
  const question = { options: { passes: ["machine-sink"] }, viewpoint: { tab: "output" } };
  const request = { name: "view", args: [question], text: `${text}; ${round}\n` };
  const start = performance.now();
  worker.postMessage(request);
  const { data } = await new Promise((resolve) =>
    worker.addEventListener("message", resolve, { once: true }),
  );
  const time = performance.now() - start;
  if (!data.value?.inspection?.output.text) throw new Error("the engine gave no output");
  return time;
}

/** Our median and the rival's. They take turns, so that a slow spell of the machine falls on both. */
async function race(page) {
  const open = ([url, text]) => ({ worker: new Worker(url, { type: "module" }), text });
  const track = await page.evaluateHandle(open, [page.workers()[0].url(), readFileSync(file, "utf8")]);
  const [ours, theirs] = [[], []];
  for (let round = 0; round < 9; round++) {
    ours.push(await track.evaluate(sink, round));
    const start = performance.now();
    execFileSync(rival, [...rivalArguments, file], { stdio: "ignore" });
    theirs.push(performance.now() - start);
  }
  return [median(ours), median(theirs)];
}

const server = await preview({
  configFile: false,
  logLevel: "silent",
  build: { outDir },
  preview: { port: 0 },
});
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
await page.goto(server.resolvedUrls.local[0]);
await page.locator("[data-block]").first().waitFor();
const paint = { 100: await editToPaint(page, 100), 2000: await editToPaint(page, 2000) };
const view = await race(page);
console.log(JSON.stringify({ bytes: firstVisit(), paint, view }));
await browser.close();
await server.close();
