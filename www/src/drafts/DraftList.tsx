// The dialog that lists the drafts, to open, rename and delete them.

import { type Signal, useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Dialog } from "../chrome/Dialog";
import { Engine, messageOf } from "../engine/engine";
import type { Headline } from "../generated/Headline";
import { Action, Notice } from "../panes/Notices";
import { DIALECTS } from "../panes/Source";
import { open } from "../state/store";
import { showDialog } from "../state/ui";
import { draftId, leaveDraft } from "./autosave";
import {
  type Listed,
  listDrafts,
  loadDraft,
  rememberHeadline,
  removeDraft,
  renameDraft,
  restoreDraft,
  revision,
} from "./drafts";
import type { Draft } from "./format";

export function DraftList(): JSX.Element {
  const drafts = useDrafts();
  const deleted = useSignal<{ id: string; draft: Draft; title: string }[]>([]);
  const failure = useSignal<string | null>(null);

  const attempt = (work: Promise<void>): void => {
    failure.value = null;
    work.catch((error) => {
      failure.value = `The browser did not store that: ${messageOf(error)}`;
    });
  };
  const remove = async (listed: Listed): Promise<void> => {
    const { id, saved, name } = listed;
    const state = await loadDraft(id);
    if (id === draftId()) leaveDraft();
    await removeDraft(id);
    if (state)
      deleted.value = [...deleted.value, { id, draft: { saved, name, state }, title: titleOf(listed) }];
  };
  const last = deleted.value.at(-1);
  const undo = (): void => {
    if (last) restoreDraft(last.id, last.draft);
    deleted.value = deleted.value.slice(0, -1);
  };

  return (
    <Dialog title="Drafts">
      <p class="quiet">Each text that you paste or edit stays in this browser until you delete it.</p>
      {drafts.value?.length === 0 && <p class="empty">There are no drafts yet.</p>}
      <ul class="drafts">
        {drafts.value?.map((draft) => (
          <Row
            key={draft.id}
            draft={draft}
            onRename={(name) => attempt(renameDraft(draft.id, name))}
            onDelete={() => attempt(remove(draft))}
          />
        ))}
      </ul>
      {failure.value && <Notice tone="error" text={failure.value} />}
      {last && !failure.value && (
        <Notice tone="info" text={`Deleted \`${last.title}\``}>
          <Action label="Undo" run={undo} />
        </Notice>
      )}
    </Dialog>
  );
}

/** Headlines that are missing come one by one, from a worker of their own that holds up no view. */
function useDrafts(): Signal<Listed[] | null> {
  const drafts = useSignal<Listed[] | null>(null);
  const reader = useMemo(() => new Engine(), []);
  const known = useMemo(() => new Map<string, Headline | null>(), []);
  useEffect(() => () => reader.stop(), []);

  useSignalEffect(() => {
    const asked = revision.value;
    const keyOf = ({ id, saved }: Listed): string => `${id} ${saved}`;
    const withHeadline = (draft: Listed): Listed => ({ headline: known.get(keyOf(draft)), ...draft });

    void listDrafts().then(async (all) => {
      if (asked !== revision.peek()) return;
      drafts.value = all.map(withHeadline);
      for (const draft of drafts.value.filter(({ headline }) => headline === undefined)) {
        const text = (await loadDraft(draft.id))?.text ?? "";
        // Without the engine, the first line has to do.
        const headline = await reader.ask(text, "headline").catch(() => undefined);
        if (headline !== undefined) {
          known.set(keyOf(draft), headline);
          void rememberHeadline(draft, headline);
        }
        if (asked !== revision.peek()) return;
        drafts.value = all.map(withHeadline);
      }
    });
  });
  return drafts;
}

function titleOf({ name, headline, firstLine }: Listed): string {
  return name || headline?.function || firstLine;
}

type RowProps = { draft: Listed; onRename: (name: string) => void; onDelete: () => void };

function Row({ draft, onRename, onDelete }: RowProps): JSX.Element {
  const isRenaming = useSignal(false);
  const renameButton = useRef<HTMLButtonElement>(null);
  const title = titleOf(draft);

  const openDraft = async (): Promise<void> => {
    const sketch = await loadDraft(draft.id);
    if (!sketch) {
      // Another tab has deleted it, or gone on with it.
      revision.value++;
      return;
    }
    open(sketch, draft.id);
    showDialog(null);
  };
  const startRenaming = (): void => {
    isRenaming.value = true;
  };
  const finishRenaming = (name: string | null): void => {
    if (!isRenaming.value) return;
    isRenaming.value = false;
    if (name !== null) onRename(name);
    renameButton.current?.focus();
  };

  return (
    <li data-draft={draft.id} aria-current={draft.id === draftId()}>
      {isRenaming.value ? (
        <NameField name={draft.name ?? ""} placeholder={title} onDone={finishRenaming} />
      ) : (
        <button type="button" class="open" title="Open" onClick={openDraft}>
          <b class={draft.name ? "" : "from-text"}>{title}</b>
          <small>
            {draft.isUnsaved && <span class="badge error">not saved</span>} {details(draft)}
          </small>
        </button>
      )}
      <button type="button" ref={renameButton} title={`Rename ${title}`} onClick={startRenaming}>
        Rename
      </button>
      <button type="button" title={`Delete ${title}`} onClick={onDelete}>
        Delete
      </button>
    </li>
  );
}

function details({ name, headline, length, saved }: Listed): string {
  const parts = [
    name && headline?.function,
    headline && DIALECTS[headline.dialect],
    size(length),
    when(saved),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The time if it was today, and else the day. */
function when(milliseconds: number): string {
  const date = new Date(milliseconds);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

function size(characters: number): string {
  if (characters < 1000) return `${characters} B`;
  return characters < 1e6 ? `${(characters / 1000).toFixed(1)} KB` : `${(characters / 1e6).toFixed(1)} MB`;
}

type NameProps = { name: string; placeholder: string; onDone: (name: string | null) => void };

function NameField({ name, placeholder, onDone }: NameProps): JSX.Element {
  const self = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    self.current?.focus();
    self.current?.select();
  }, []);

  const accept = (): void => onDone(self.current?.value.trim() ?? null);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    // Escape would close the dialog, and Enter press the button that gets the focus.
    event.preventDefault();
    if (event.key === "Enter") accept();
    else onDone(null);
  };
  return (
    <input
      ref={self}
      type="text"
      aria-label="Name"
      defaultValue={name}
      placeholder={placeholder}
      onKeyDown={onKeyDown}
      onBlur={accept}
    />
  );
}
