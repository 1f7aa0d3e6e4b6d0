import { defineConfig } from "@playwright/test";
import { launchOptions } from "./chromium.mjs";

// Every test gets the built page from a sub-folder, as a static host would serve it.
const folder = "/some/folder/";
const port = Number(process.env.TEST_PORT ?? 4174);

export default defineConfig({
  outputDir: "../test-results",
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    baseURL: `http://localhost:${port}${folder}`,
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    actionTimeout: 30_000,
    launchOptions,
  },
  // Vite allows one preview for each project unless told otherwise, and `make run` may be serving.
  webServer: {
    command: `vite preview www --port ${port} --strictPort --bypass-lock --base ${folder}`,
    cwd: "..",
    port,
  },
});
