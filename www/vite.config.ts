import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";
import { clang } from "./vite.clang.ts";
import { engine } from "./vite.engine.ts";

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

export default defineConfig({
  base: "./",
  define: { VERSION: JSON.stringify(commit ? `${release} (${commit})` : release) },
  worker: { format: "es" },
  build: { chunkSizeWarningLimit: 800, assetsInlineLimit: 0 },
  plugins: [
    contentSecurityPolicy,
    clang(),
    engine(),
    VitePWA({
      injectRegister: false,
      manifest: {
        name: "Edgecase",
        short_name: "Edgecase",
        description: "A compiler playground that shows which path goes wrong",
        icons: [{ src: "icon.svg", sizes: "any", type: "image/svg+xml" }],
      },
      workbox: {
        globPatterns: ["**/*.{html,js,css,svg,wasm}"],
        // Clang is only fetched when the user asks. The page keeps it, and a worker imports its script.
        globIgnores: ["clang/**"],
        navigateFallbackDenylist: [/\/clang\//],
        runtimeCaching: [
          {
            urlPattern: /\/clang\/[^/]+\/bundle\.js$/,
            handler: "CacheFirst",
            options: { cacheName: "edgecase-clang" },
          },
        ],
        maximumFileSizeToCacheInBytes: 32 << 20,
        clientsClaim: true,
      },
    }),
  ],
});
