import { registerSW } from "virtual:pwa-register";
import { render } from "preact";
import { findClang } from "./clang/download";
import { markInTheBackground } from "./teach/exercises";
import "../../core/src/graph/graph.css";
import { App } from "./App";
import { listenForKeys } from "./chrome/keys";
import { autosave } from "./drafts/autosave";
import { startDrafts } from "./drafts/drafts";
import { engine } from "./engine/engine";
import { updateAddress } from "./state/address";
import { compareInTheBackground } from "./state/comparing";
import { acceptDrops } from "./state/files";
import { followAddress } from "./state/navigation";
import { acceptPastes } from "./state/pasting";
import { current } from "./state/store";
import { followTheme } from "./state/theme";
import { isEmbedded, update } from "./state/ui";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/panes.css";
import "./styles/lists.css";
import "./styles/comparison.css";
import "./styles/gallery.css";
import "./styles/drafts.css";
import "./styles/run.css";
import "./styles/grid.css";
import "./styles/clang.css";
import "./styles/teach.css";
import "./styles/graph.css";
import "./styles/editor.css";
import "./styles/modes.css";
import "./styles/phone.css";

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
compareInTheBackground();
markInTheBackground();
void findClang();
acceptPastes();
listenForKeys();
render(<App />, document.body);

const reload = registerSW({
  onNeedRefresh() {
    update.value = () => void reload();
  },
});
