import type { JSX } from "preact";
import { lesson } from "../lessons";
import { open } from "../state/store";
import { phonePane } from "../state/ui";

function startAfresh(): void {
  lesson.value = null;
  open({ text: "" });
  phonePane.value = "editor";
  document.querySelector<HTMLElement>(".source .cm-content")?.focus();
}

/** In the header, or on a phone above the editor. */
export function TextActions(): JSX.Element {
  return (
    <span class="text-actions">
      <button type="button" title="Start with an empty text" onClick={startAfresh}>
        New
      </button>
      <button type="button" onClick={() => document.getElementById("file-picker")?.click()}>
        Open file
      </button>
    </span>
  );
}
