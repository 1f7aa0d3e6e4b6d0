// Measures the built page in Chromium, for conformance/bench.py. Takes a large LLVM file and a command to race on it,
// and prints JSON.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { launchOptions } from "./chromium.mjs";
import { diamonds } from "./inputs.mjs";

const [file, rival, ...rivalArguments] = process.argv.slice(2);
const outDir = fileURLToPath(new URL("../www/dist", import.meta.url));
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A first visit fetches every file but Clang's, since it keeps them for use offline. */
function firstVisit() {
  const files = readdirSync(outDir, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && !relative(outDir, entry.parentPath).startsWith("clang"),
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
  await page.getByRole("textbox", { name: "Reproducer" }).getByText("icmp").first().waitFor();
  await page.waitForTimeout(1000);
  await page.getByLabel("Pass", { exact: true }).selectOption("machine-sink");
  await page.getByRole("button", { name: /^After/ }).waitFor();
  await page.getByRole("textbox", { name: "Reproducer" }).getByText("icmp").first().click();
  // The browser is still optimizing the wasm.
  await page.waitForTimeout(2000);
  // Each key changes a constant in the first block, so the graph is laid out anew.
  await page.keyboard.press("End");
  const times = [];
  for (let key = 0; key < 41; key++) {
    // The comparison of the last edit brings an update of its own.
    await page.waitForTimeout(150);
    await page.waitForFunction(() => !document.querySelector(".progress.busy, .comparison progress"));
    await page.locator("[data-verdict]").waitFor();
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

/** A key turns a right fold into a wrong one, and the next one back. */
async function editToVerdict(page) {
  const half = (name, shift) =>
    `define i32 @${name}(i32 %x, i32 %y) {\n  %s = add i32 %x, %y\n  %r = ${shift}\n  ret i32 %r\n}\n`;
  const buffer = Buffer.from(half("src", "udiv i32 %s, 2") + half("tgt", "lshr i32 %s, 1"));
  await page.locator("input[type=file]").setInputFiles({ name: "f.ll", mimeType: "text/plain", buffer });
  await page.getByRole("textbox", { name: "Reproducer" }).getByText("lshr").click();
  await page.keyboard.press("End");
  const times = [];
  for (let key = 0; key < 9; key++) {
    await page.waitForTimeout(500);
    const start = performance.now();
    await page.keyboard.press(key % 2 ? "Backspace" : "1");
    const selector = `[data-verdict=${key % 2 ? "proved" : "differs"}]`;
    await page.waitForFunction((selector) => document.querySelector(selector), selector);
    times.push(performance.now() - start);
  }
  return median(times);
}

/** Each visit is in a new profile. The server sends files gzipped, as hosts do. */
async function firstGraph(browser) {
  const bodies = new Map();
  const host = createServer((request, response) => {
    const name = request.url === "/" ? "/index.html" : request.url;
    if (!bodies.has(name)) bodies.set(name, gzipSync(readFileSync(outDir + name)));
    const headers = { "Content-Type": TYPES[extname(name)] ?? "text/plain", "Content-Encoding": "gzip" };
    // All requests share one line of 20 Mbit/s, with a round trip of 20 ms.
    host.freeAt = Math.max(host.freeAt ?? 0, performance.now() + 20) + bodies.get(name).length / 2500;
    setTimeout(() => response.writeHead(200, headers).end(bodies.get(name)), host.freeAt - performance.now());
  }).listen(0, "localhost");
  await once(host, "listening");

  const times = [];
  for (let visit = 0; visit < 9; visit++) {
    const page = await browser.newPage({ serviceWorkers: "block" });
    await page.goto(`http://localhost:${host.address().port}/`);
    const drawn = await page.waitForFunction(
      () => document.querySelector("[data-block]") && performance.now(),
    );
    times.push(await drawn.jsonValue());
    await page.context().close();
  }
  host.close();
  return median(times);
}

/** From the text sent to a worker until the page has the view. Runs in the page. */
async function sink({ worker, text }, { at, insert, tab }) {
  const question = { options: { passes: ["machine-sink"] }, viewpoint: { tab } };
  const request = { name: "view", args: [question], text: text.slice(0, at) + insert + text.slice(at) };
  const start = performance.now();
  worker.postMessage(request);
  const { data } = await new Promise((resolve) =>
    worker.addEventListener("message", resolve, { once: true }),
  );
  const { inspection } = JSON.parse(data.value);
  const time = performance.now() - start;
  if (!inspection || (tab === "output" && !inspection.output.text))
    throw new Error("the engine gave no view");
  return time;
}

/**
 * The medians of a whole view, of the rival, and of an edit in one function. They take turns, so that a slow spell of
 * the machine falls on all.
 */
async function race(page) {
  const open = ([url, text]) => ({ worker: new Worker(url, { type: "module" }), text });
  const text = readFileSync(file, "utf8");
  const track = await page.evaluateHandle(open, [page.workers()[0].url(), text]);
  const middle = text.indexOf("  ret ", text.length / 2);
  const [ours, theirs, edits] = [[], [], []];
  for (let round = 0; round < 9; round++) {
    // A change above the functions has all of them read again.
    ours.push(await track.evaluate(sink, { at: 0, insert: `; ${round}\n`, tab: "output" }));
    const start = performance.now();
    execFileSync(rival, [...rivalArguments, file], { stdio: "ignore" });
    theirs.push(performance.now() - start);

    await track.evaluate(sink, { at: middle, insert: "", tab: "graph" });
    edits.push(await track.evaluate(sink, { at: middle, insert: " ", tab: "graph" }));
  }
  return [ours, theirs, edits].map(median);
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
const verdict = await editToVerdict(page);
const view = await race(page);
console.log(JSON.stringify({ bytes: firstVisit(), first: await firstGraph(browser), paint, verdict, view }));
await browser.close();
await server.close();
