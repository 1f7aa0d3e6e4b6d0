// Where the browser is: in CHROMIUM, on the PATH, or else where `scripts/setup browser` downloaded it.

import { spawnSync } from "node:child_process";

const onPath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();

export const launchOptions = { executablePath: process.env.CHROMIUM || onPath || undefined };
