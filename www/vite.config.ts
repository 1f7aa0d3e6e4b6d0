import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import lzma from "lzma-native";
import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

const release = /^version = "(.*)"/m.exec(
  readFileSync(new URL("../Cargo.toml", import.meta.url), "utf8"),
)?.[1];
const commit = spawnSync("git", ["rev-parse", "--short", "HEAD"], { encoding: "utf8" }).stdout?.trim();

const policy = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "worker-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
];

// Only in a build, since the development server injects styles.
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: (html) =>
    html.replace(
      "<title>",
      `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}" />\n<title>`,
    ),
};

// Importing `x.wasm?xz` gives the address of a compressed copy. That is a quarter smaller than gzip makes it,
// and many static hosts do not compress wasm at all.
const compressedWasm = (): Plugin => ({
  name: "compressed-wasm",
  enforce: "pre",
  async load(id) {
    if (!id.endsWith(".wasm?xz")) return null;
    const path = id.slice(0, -"?xz".length);
    const name = `${basename(dirname(path))}.wasm.xz`;
    const file = this.emitFile({ type: "asset", name, source: await lzma.compress(readFileSync(path)) });
    return `export default import.meta.ROLLUP_FILE_URL_${file};`;
  },
});

export default defineConfig({
  base: "./",
  define: { VERSION: JSON.stringify(commit ? `${release} (${commit})` : release) },
  worker: { format: "es", plugins: () => [compressedWasm()] },
  build: { chunkSizeWarningLimit: 800, assetsInlineLimit: 0 },
  plugins: [
    contentSecurityPolicy,
    VitePWA({
      injectRegister: false,
      manifest: {
        name: "Edgecase",
        short_name: "Edgecase",
        description: "A compiler playground that shows which path goes wrong",
        icons: [{ src: "icon.svg", sizes: "any", type: "image/svg+xml" }],
      },
      workbox: {
        globPatterns: ["**/*.{html,js,css,svg}", "**/small*.xz"],
        runtimeCaching: [
          {
            urlPattern: /\.xz$/,
            handler: "CacheFirst",
            options: { cacheName: "fast", expiration: { maxEntries: 1 } },
          },
        ],
        clientsClaim: true,
      },
    }),
  ],
});
