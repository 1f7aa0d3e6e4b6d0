// For `make dev`: builds the engine again when its source changes, and then reloads the page.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

const root = fileURLToPath(new URL("..", import.meta.url));

export function engine(): Plugin {
  return {
    name: "engine",
    apply: "serve",
    configureServer(server) {
      server.watcher.add([`${root}core/src`, `${root}web/src`]);
      server.watcher.on("change", (file) => {
        // Waiting keeps the server from handing out half of a build.
        if (
          file.endsWith(".rs") &&
          spawnSync("make", ["engine"], { cwd: root, stdio: "inherit" }).status === 0
        ) {
          server.ws.send({ type: "full-reload" });
        }
      });
    },
  };
}
