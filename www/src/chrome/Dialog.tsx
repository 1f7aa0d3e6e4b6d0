import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { showDialog } from "../state/ui";

type Props = { title: string; class?: string; children: ComponentChildren };

export function Dialog({ title, children, class: kind }: Props): JSX.Element {
  const self = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => self.current?.showModal(), []);
  return (
    <dialog
      ref={self}
      class={kind}
      aria-label={title}
      onClose={() => showDialog(null)}
      {...{ closedby: "any" }}
    >
      <div class="bar">
        <h2>{title}</h2>
        <span class="gap" />
        <button type="button" onClick={() => self.current?.close()}>
          Close
        </button>
      </div>
      <div class="sheet">{children}</div>
    </dialog>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const said = useSignal<string | null>(null);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      said.value = "Copied";
    } catch {
      said.value = "Not allowed: copy it by hand";
    }
    setTimeout(() => {
      said.value = null;
    }, 2000);
  };
  return (
    <button type="button" aria-live="polite" disabled={!text} onClick={copy}>
      {said.value ?? label}
    </button>
  );
}

/** Something to copy, in full view. */
export function Copyable({
  name,
  text,
  rows = 1,
}: {
  name: string;
  text: string;
  rows?: number;
}): JSX.Element {
  return (
    <div class="copyable">
      <textarea
        readOnly
        aria-label={name}
        rows={rows}
        value={text}
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
      <CopyButton text={text} label={`Copy ${name}`} />
    </div>
  );
}
