import { signal, useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { shellCommand } from "../clang/command";
import { flags, outcome, output } from "../clang/compile";
import { split } from "../clang/flags";
import { editorDialect } from "../editor/places";
import { engine, messageOf } from "../engine/engine";
import { exportGraph, FORMATS } from "../graph/exports";
import { Notice } from "../panes/Notices";
import { fragment } from "../state/address";
import { saveState } from "../state/files";
import { look, selection, state, text, toSketch } from "../state/store";
import { linkTo, subjectQuestion, subjectText } from "../state/subject";
import { showDialog } from "../state/ui";
import { dialect, effectiveOptions, inspection, isLog, isStale, problem, stage, survey } from "../state/view";
import { Copyable, Dialog } from "./Dialog";
import { command, fileName, ISSUE, markdown } from "./report";

/** The longest message in common chats. */
const CHAT = 2000;
export const MAX_NOTE = 500;

/** In a log: whether the link holds only the stage on show and the one before. */
const isTwoStages = signal(false);

export function shareTwoStages(): void {
  isTwoStages.value = true;
  showDialog("share");
}

export function Share(): JSX.Element {
  const hash = useFragment();
  const page = pageAddress();
  const link = hash ? page + hash : null;
  useEffect(
    () => () => {
      isTwoStages.value = false;
    },
    [],
  );

  return (
    <Dialog title="Share">
      <h3>Link</h3>
      <p class="quiet">The text and the view are in the link itself. Nothing is uploaded.</p>
      <input
        type="text"
        aria-label="Note"
        placeholder="A note for whoever opens it (optional)"
        maxLength={MAX_NOTE}
        value={selection.value.note ?? ""}
        onInput={({ currentTarget }) => look({ note: currentTarget.value || null })}
      />
      {isLog.value && (
        <label>
          <input
            type="checkbox"
            checked={isTwoStages.value}
            onChange={() => {
              isTwoStages.value = !isTwoStages.value;
            }}
          />
          Only this stage and the one before
        </label>
      )}
      {hash === undefined ? (
        <Notice tone="warning" text="This stage cannot be shown without the rest of the log" />
      ) : (
        <Copyable name="link" text={link ?? ""} />
      )}
      <LongLink link={link ?? ""} />
      <Files />
      <Report link={link} />
      <h3>In slides</h3>
      <Copyable
        name="iframe"
        text={hash ? `<iframe src="${page}?embed${hash}" width="1200" height="680"></iframe>` : ""}
      />
    </Dialog>
  );
}

export function pageAddress(): string {
  return location.origin + location.pathname;
}

export function LongLink({ link }: { link: string }): JSX.Element | null {
  if (link.length <= CHAT) return null;
  return (
    <p class="notice warning">
      At {link.length.toLocaleString("en")} characters, this link is too long for{" "}
      {link.length > ISSUE ? "a chat or an issue" : "many chats"}. Send the file instead: dropped on this
      page, it opens the same view.
    </p>
  );
}

/** Null while it is being made, and undefined if the two stages cannot be had. */
function useFragment(): string | null | undefined {
  const encoded = useSignal<string | null | undefined>(null);
  useSignalEffect(() => {
    let isCurrent = true;
    const keep = (hash?: string): void => {
      if (isCurrent) encoded.value = hash;
    };
    encoded.value = null;
    // Without the engine there is no link, but the file still works.
    const made = isTwoStages.value
      ? engine.ask(subjectText.value, "linkToStages", subjectQuestion.value, selection.value)
      : linkTo(state.value);
    made.then(keep, () => {});
    return () => {
      isCurrent = false;
    };
  });
  return /^#(example|lesson)=/.test(fragment.value ?? "") && !isTwoStages.value
    ? fragment.value
    : encoded.value;
}

function Files(): JSX.Element {
  const remark = useSignal<{ tone: "error" | "warning"; text: string } | null>(null);
  const exportAs = async (format: (typeof FORMATS)[number]): Promise<void> => {
    try {
      const warning = await exportGraph(format);
      remark.value = warning ? { tone: "warning", text: warning } : null;
    } catch (error) {
      remark.value = { tone: "error", text: `The graph was not exported: ${messageOf(error)}` };
    }
  };

  return (
    <>
      <h3>Files</h3>
      <div class="bar">
        <button type="button" onClick={() => saveState("reproducer", toSketch(state.peek()))}>
          Save as a file
        </button>
        <span class="gap" />
        {inspection.value && !isStale.value && (
          <>
            <span class="quiet">The graph as</span>
            <span class="group">
              {FORMATS.map((format) => (
                <button
                  key={format}
                  type="button"
                  aria-label={`Export as ${format.toUpperCase()}`}
                  onClick={() => exportAs(format)}
                >
                  {format.toUpperCase()}
                </button>
              ))}
            </span>
          </>
        )}
      </div>
      {remark.value && <Notice {...remark.value} />}
    </>
  );
}

/** The findings, and the command that prints just those. */
function Report({ link }: { link: string | null }): JSX.Element {
  const { stages = [], has_log } = survey.value ?? {};
  const options = effectiveOptions.value;
  const snippet = has_log ? options.snippet : null;
  const compiler =
    outcome.value && shellCommand(outcome.value.language, split(flags.value), output.value?.only ?? null);
  const file = compiler ? "-" : isLog.value ? "reproducer.log" : fileName(dialect.value);
  const ours = isLog.value ? `edgecase stages ${file}` : command({ ...options, snippet }, file);
  const line = compiler ? `${compiler} | ${ours}` : ours;

  const shown = stages[stage.value];
  const all = isLog.value
    ? stages.flatMap((each) => (each.is_changed ? each.findings : []))
    : shown?.findings;
  const findings = all?.filter((finding) => isLog.value || snippet === null || finding.snippet === snippet);
  const report = markdown({
    text: text.value,
    dialect: editorDialect.value,
    command: line,
    findings: findings ?? (problem.value ? [problem.value] : []),
    verdict: shown?.errors === 0 ? shown.verdict : "",
    link,
  });
  return (
    <>
      <h3>Report for an issue</h3>
      <Copyable name="Markdown" text={report} rows={3} />
      <h3>The same on the command line</h3>
      <Copyable name="command" text={line} />
    </>
  );
}
