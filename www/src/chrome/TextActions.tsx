import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { openFiles } from "../state/files";
import { open } from "../state/store";
import { showDialog, showEditor } from "../state/ui";

export function startAfresh(): void {
  open({ text: "" });
  showEditor();
  const focus = (): void => document.querySelector<HTMLElement>(".source .cm-content")?.focus();
  focus();
  // The editor may only just be shown.
  requestAnimationFrame(focus);
}

export function TextActions(): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const onFile = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    void openFiles([...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <span class="text-actions">
      <button type="button" class="plain" title="Start with an empty text" onClick={startAfresh}>
        New
      </button>
      <button type="button" class="plain" onClick={() => picker.current?.click()}>
        Open file
      </button>
      <button type="button" class="plain" onClick={() => showDialog("drafts")}>
        Drafts
      </button>
      <input ref={picker} type="file" hidden onChange={onFile} />
    </span>
  );
}
