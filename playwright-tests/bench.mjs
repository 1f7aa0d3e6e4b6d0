// Measures the built page in Chromium, for conformance/bench.py. Takes two large LLVM files, and a command to race on
// the first. Prints JSON.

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

const [file, otherFile, rival, ...rivalArguments] = process.argv.slice(2);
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

/** Each key changes the first line on screen that has `word`. */
async function editToPaint(page, text, { word, key, count }) {
  const updates = () =>
    page.evaluate(() => performance.getEntriesByName("edgecase:update").map(({ duration }) => duration));
  const rest = async () => {
    // The comparison of the last edit brings an update of its own.
    await page.waitForTimeout(150);
    await page.waitForFunction(() => !document.querySelector(".progress.busy, .comparison progress"));
    await page.waitForTimeout(150);
  };
  const update = async (act) => {
    await rest();
    const before = (await updates()).length;
    await act();
    await page.waitForFunction(
      (before) => performance.getEntriesByName("edgecase:update").length > before,
      before,
    );
    return (await updates())[before];
  };

  const buffer = Buffer.from(text);
  await update(() =>
    page.locator("input[type=file]").setInputFiles({ name: "f.ll", mimeType: "text/plain", buffer }),
  );
  await update(() => page.getByLabel("Pass", { exact: true }).selectOption("machine-sink"));
  await page.getByRole("textbox", { name: "Reproducer" }).getByText(word, { exact: true }).first().click();
  // The browser is still optimizing the wasm.
  await page.waitForTimeout(2000);
  await page.keyboard.press("End");

  const times = [];
  while (times.length < count) {
    times.push(await update(() => page.keyboard.press(times.length % 2 ? "Backspace" : key)));
  }
  if (await page.locator(".stale").count()) throw new Error("the edits broke the text");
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

/** From the text sent to a worker until the page has the view and its output. Runs in the page. */
async function sink(track, top) {
  const question = { options: { passes: ["machine-sink"] }, viewpoint: { tab: "output" } };
  const edit = { from: 0, to: track.length, insert: top + track.text };
  track.length = edit.insert.length;

  const start = performance.now();
  track.worker.postMessage({ name: "view", args: [question], edit });
  const { data } = await new Promise((resolve) =>
    track.worker.addEventListener("message", resolve, { once: true }),
  );
  const read = (...range) => new TextDecoder().decode(data.value.subarray(...range));
  const { inspection } = JSON.parse(read(data.value.lastIndexOf(10)));
  if (!inspection || !read(...inspection.output.text)) throw new Error("the engine gave no view");
  return performance.now() - start;
}

/** The medians of a whole view and of the rival. They take turns, so that a slow spell of the machine falls on both. */
async function race(page) {
  const open = ([url, text]) => ({ worker: new Worker(url, { type: "module" }), text, length: 0 });
  const track = await page.evaluateHandle(open, [page.workers()[0].url(), readFileSync(file, "utf8")]);
  const [ours, theirs] = [[], []];
  for (let round = 0; round < 9; round++) {
    // A change above the functions has all of them read again.
    ours.push(await track.evaluate(sink, `; ${round}\n`));
    const start = performance.now();
    execFileSync(rival, [...rivalArguments, file], { stdio: "ignore" });
    theirs.push(performance.now() - start);
  }
  return [ours, theirs].map(median);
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
const paint = {};
for (const blocks of [100, 2000]) {
  // A constant in the first block changes, so the graph is laid out anew.
  const typing = { word: "icmp", key: "1", count: 41 };
  paint[blocks] = await editToPaint(page, diamonds(Math.round(blocks / 3)), typing);
}
const verdict = await editToVerdict(page);
const view = await race(page);
const edits = [];
for (const large of [file, otherFile]) {
  edits.push(await editToPaint(page, readFileSync(large), { word: "br", key: " ", count: 9 }));
}
const first = await firstGraph(browser);
console.log(JSON.stringify({ bytes: firstVisit(), first, paint, verdict, view, edits }));
await browser.close();
await server.close();
