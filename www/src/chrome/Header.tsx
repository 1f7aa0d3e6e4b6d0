import type { JSX } from "preact";
import { fragment } from "../state/address";
import { isDark, toggleTheme } from "../state/theme";
import { isEmbedded, isPresenting, present, showDialog } from "../state/ui";
import { lessons, startLesson } from "../teach/lessons";
import { startAfresh } from "./TextActions";

export const PASTE_KEYS = /Mac|iP/.test(navigator.platform) ? "⌘V" : "Ctrl+V";

export function Header(): JSX.Element {
  return (
    <header class="bar">
      <h1 title={`Edgecase ${VERSION}`}>
        <img src="icon.svg" alt="" width="22" height="22" /> Edgecase
      </h1>
      {!isEmbedded && !isPresenting.value && <Welcome />}
      {isEmbedded ? (
        <a class="actions" href={location.pathname + (fragment.value ?? "")} target="_blank" rel="noopener">
          Open in Edgecase
        </a>
      ) : (
        <Actions />
      )}
    </header>
  );
}

/** What the page is for, and the three ways in. */
function Welcome(): JSX.Element {
  return (
    <>
      <p class="purpose">Paste IR, C or C++, and see the path that goes wrong.</p>
      <span class="ways">
        <button type="button" class="primary" onClick={startAfresh}>
          Paste your own <kbd>{PASTE_KEYS}</kbd>
        </button>
        <button type="button" onClick={() => showDialog("examples")}>
          Examples
        </button>
        <button type="button" onClick={() => lessons[0] && startLesson(lessons[0].name)}>
          Take the tour
        </button>
      </span>
    </>
  );
}

function Actions(): JSX.Element {
  if (isPresenting.value) {
    return (
      <span class="actions">
        <button type="button" onClick={() => present(false)}>
          Stop presenting
        </button>
      </span>
    );
  }
  return (
    <span class="actions">
      <button type="button" onClick={() => showDialog("share")}>
        Share
      </button>
      <button type="button" class="plain present" onClick={() => showDialog("teach")}>
        Teach
      </button>
      <button type="button" class="plain present" onClick={() => present(true)}>
        Present
      </button>
      <button
        type="button"
        class="plain icon"
        aria-label={isDark.value ? "Light theme" : "Dark theme"}
        title="Light or dark"
        onClick={toggleTheme}
      >
        ◐
      </button>
      <button
        type="button"
        class="plain icon"
        aria-label="Help"
        title="Help"
        onClick={() => showDialog("help")}
      >
        ?
      </button>
    </span>
  );
}
