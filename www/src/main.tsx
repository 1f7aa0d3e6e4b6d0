import { registerSW } from "virtual:pwa-register";
import { render } from "preact";
import "../../core/src/graph/graph.css";
import { App } from "./App";
import { listenForKeys } from "./chrome/keys";
import { followAddress } from "./state/address";
import { acceptDrops } from "./state/files";
import { followTheme } from "./state/theme";
import { notice } from "./state/ui";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/panes.css";
import "./styles/run.css";
import "./styles/graph.css";
import "./styles/editor.css";
import "./styles/modes.css";

followTheme();
followAddress();
acceptDrops();
listenForKeys();
render(<App />, document.body);

const update = registerSW({
  onNeedRefresh() {
    notice.value = {
      text: "A new version of Edgecase is ready.",
      action: { label: "Reload", run: () => update() },
    };
  },
});
