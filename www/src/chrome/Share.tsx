import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { printDraft } from "../drafts/format";
import { engine } from "../engine/engine";
import { fragment } from "../state/address";
import { download, STATE_ENDING } from "../state/files";
import { question, selection, state, toSketch } from "../state/store";
import { dialect, effectiveOptions, problem, stage, survey } from "../state/view";
import { Copyable, Dialog } from "./Dialog";
import { command, fileName, markdown } from "./report";

/** The longest message in common chats, and the longest address that an issue tracker keeps. */
const [CHAT, ISSUE] = [2000, 8000];

export function Share(): JSX.Element {
  const encoded = useSignal<string | null>(null);
  useEffect(() => {
    const keep = (hash: string): void => {
      encoded.value = hash;
    };
    // Without the engine there is no link, but the file still works.
    engine.ask(state.peek().text, "link", question.peek(), selection.peek()).then(keep, () => {});
  }, []);
  const { text } = state.value;
  const hash = fragment.value?.startsWith("#example=") ? fragment.value : encoded.value;
  const page = location.origin + location.pathname;
  const link = hash && page + hash;
  const { snippets = [], has_log } = survey.value ?? {};
  const options = effectiveOptions.value;
  // Like the page, the command judges every snippet unless it is told of one.
  const namesSnippet = snippets.length > 1 && (has_log || options.function !== null);
  const line = command(
    { ...options, snippet: namesSnippet ? options.snippet : null },
    fileName(dialect.value),
  );
  const shown = survey.value?.stages[stage.value];
  const findings = shown?.findings ?? (problem.value ? [problem.value] : []);
  const report = markdown({
    text,
    dialect: dialect.value,
    command: line,
    findings,
    verdict: shown?.errors === 0 ? shown.verdict : "",
    link: link && link.length <= ISSUE ? link : null,
  });
  const save = (): void => {
    const json = printDraft({ saved: Date.now(), state: toSketch(state.peek()) });
    download(`reproducer${STATE_ENDING}`, new Blob([json], { type: "application/json" }));
  };
  return (
    <Dialog title="Share">
      <h3>Link</h3>
      <p>The text and the view are in the link itself. Nothing is uploaded.</p>
      <Copyable name="link" text={link ?? "…"} />
      {link && link.length > CHAT && (
        <p class="notice warning">
          At {link.length.toLocaleString("en")} characters, this link is too long for{" "}
          {link.length > ISSUE ? "a chat or an issue" : "many chats"}. Send the file instead: dropped on this
          page, it opens the same view.
        </p>
      )}
      <p>
        <button type="button" onClick={save}>
          Save as a file
        </button>
      </p>
      <h3>Report for an issue</h3>
      <Copyable name="Markdown" text={report} rows={4} />
      <h3>The same on the command line</h3>
      <Copyable name="command" text={line} />
      <h3>In slides</h3>
      <Copyable
        name="iframe"
        text={`<iframe src="${page}?embed${hash ?? ""}" width="1200" height="680"></iframe>`}
      />
    </Dialog>
  );
}
