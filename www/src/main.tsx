import { registerSW } from "virtual:pwa-register";
import { render } from "preact";
import "../../core/src/graph/graph.css";
import { App } from "./App";
import { listenForKeys } from "./chrome/keys";
import { autosave } from "./drafts/autosave";
import { startDrafts } from "./drafts/drafts";
import { engine } from "./engine/engine";
import { updateAddress } from "./state/address";
import { acceptDrops } from "./state/files";
import { followAddress } from "./state/navigation";
import { current } from "./state/store";
import { followTheme } from "./state/theme";
import { isEmbedded, notice } from "./state/ui";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/panes.css";
import "./styles/drafts.css";
import "./styles/run.css";
import "./styles/graph.css";
import "./styles/editor.css";
import "./styles/modes.css";

// The download starts at once. If it fails, the first view says so.
engine.call("start").catch(() => {});

if (!isEmbedded) startDrafts();
current.subscribe((now) => {
  if (!now) return;
  // In this order, since an entry of the history names the draft.
  if (!isEmbedded) autosave(now.change);
  updateAddress(now.change);
});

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
