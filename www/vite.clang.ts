// Puts Clang into the site, in a folder of its own that is named after its version.
//
// Its large files are compressed here, since a static host may not do that, and since the page can then name
// the size of the download. They end in `.bin`: some servers would take `.gz` for an encoding.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Plugin } from "vite";

const modules = new URL("../node_modules/", import.meta.url);
const read = (path: string): string => readFileSync(new URL(path, modules), "utf8");
const { version } = JSON.parse(read("@yowasp/clang/package.json"));
const generated = new URL("@yowasp/clang/gen/", modules);
const folder = `clang/${version}/`;

/** It takes some seconds, so it is done once for each version. */
function compressed(name: string): Buffer {
  const kept = new URL(`.cache/edgecase/${folder}${name}.bin`, modules);
  if (!existsSync(kept)) {
    const partial = new URL(`${kept}.${process.pid}`);
    mkdirSync(new URL(".", kept), { recursive: true });
    writeFileSync(partial, gzipSync(readFileSync(new URL(name, generated))));
    renameSync(partial, kept);
  }
  return readFileSync(kept);
}

/** The package has no licence file, so the standard terms are taken from others under the same licences. */
function notices(): string {
  const from = (words: string, path: string): string => read(path).slice(read(path).indexOf(words));
  const terms = {
    "Apache-2.0": read("typescript/LICENSE").split(/(?<=END OF TERMS AND CONDITIONS)/)[0],
    MIT: from("Permission is hereby granted", "../LICENSE"),
    "BSD-2-Clause": from("Redistribution and use", "terser/LICENSE"),
    ISC: from("Permission to use", "idb/LICENSE"),
  };
  const sections = Object.entries(terms).map(([name, text]) => `\n\n==== ${name} ====\n\n${text?.trim()}\n`);
  return read("../www/src/clang/notices.txt") + sections.join("");
}

export function clang(): Plugin {
  const large = readdirSync(generated).filter((name) => /\.(wasm|tar)$/.test(name));
  const download = new Map<string, Buffer>([
    ["bundle.js", readFileSync(new URL("bundle.js", generated))],
    ...large.map((name): [string, Buffer] => [`${name}.bin`, compressed(name)]),
  ]);
  const sizes = Object.fromEntries([...download].map(([name, bytes]) => [name, bytes.length]));
  // With a byte order mark, since a host need not name the encoding.
  const files = new Map([...download, ["NOTICES.txt", Buffer.from(`\uFEFF${notices()}`)]]);

  return {
    name: "clang",
    config: () => ({ define: { CLANG: JSON.stringify({ folder, sizes }) } }),
    generateBundle() {
      for (const [name, source] of files) this.emitFile({ type: "asset", fileName: folder + name, source });
    },
    configureServer({ middlewares }) {
      middlewares.use(`/${folder}`, ({ url = "" }, response, next) => {
        const name = url.slice(1).split("?")[0] ?? "";
        if (!files.has(name)) return next();
        response.setHeader("Content-Type", name.endsWith(".js") ? "text/javascript" : "text/plain");
        response.end(files.get(name));
      });
    },
  };
}
