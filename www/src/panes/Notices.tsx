// What the user should know about the result, each with a way on.

import type { ComponentChildren, JSX } from "preact";
import { PASTE_KEYS } from "../chrome/Header";
import { Message, sentence } from "../chrome/Message";
import { choosePasses } from "../chrome/PassPicker";
import { MAX_NOTE } from "../chrome/Share";
import { ClangNotices } from "../clang/ClangNotices";
import { CompileButton, isRefused } from "../clang/Compiler";
import { output, usesClang } from "../clang/compile";
import { hasUnsaved } from "../drafts/drafts";
import { LoadError } from "../engine/engine";
import { examples } from "../examples";
import type { Diagnostic } from "../generated/Diagnostic";
import { look, selection, text } from "../state/store";
import { notice, showDialog, update } from "../state/ui";
import { answer, crash, dialect, problem, retry, survey } from "../state/view";
import { lessons, startLesson } from "../teach/lessons";

type Props = { tone: "error" | "warning" | "info"; text: string; children?: ComponentChildren };

export function Notice({ tone, text, children }: Props): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <span>
        <Message text={sentence(text)} />
      </span>
      {children}
    </div>
  );
}

export function Action({ label, run }: { label: string; run: () => void }): JSX.Element {
  return (
    <button type="button" onClick={run}>
      {label}
    </button>
  );
}

/** Above everything else. */
export function PageNotices(): JSX.Element {
  const dismiss = (): void => {
    notice.value = null;
  };
  return (
    <>
      <SendersNote />
      {notice.value && (
        <Notice tone={notice.value.isError ? "error" : "info"} text={notice.value.text}>
          {notice.value.action && <Action {...notice.value.action} />}
          <Action label="Dismiss" run={dismiss} />
        </Notice>
      )}
      {hasUnsaved.value && (
        <Notice
          tone="error"
          text="A draft is not saved: the browser has no room for it, or allows no storage. Delete other drafts, or use Share to keep it as a file"
        >
          <Action label="Show the drafts" run={() => showDialog("drafts")} />
        </Notice>
      )}
      {update.value && (
        <Notice tone="info" text="A new version of Edgecase is ready">
          <Action label="Reload" run={update.value} />
        </Notice>
      )}
    </>
  );
}

/** Anybody can make a link, so its words are plain text, and never pass for the page's own. */
function SendersNote(): JSX.Element | null {
  const { note } = selection.value;
  if (typeof note !== "string" || !note) return null;
  return (
    <div class="notice note" role="note">
      <span>
        <b>Note from the link’s sender:</b> <q>{note.slice(0, MAX_NOTE)}</q>
      </span>
      <Action label="Remove" run={() => look({ note: null })} />
    </div>
  );
}

function Invitation(): JSX.Element {
  return (
    <div class="empty invitation">
      <h2>
        Paste with <kbd>{PASTE_KEYS}</kbd>, or drop a file
      </h2>
      <p>LLVM IR, MIR, ClangIR, Swift SIL, C or C++. A whole bug report or a pass log will do too.</p>
      <p>Nothing leaves your browser.</p>
      <Action label="Or open an example" run={() => showDialog("examples")} />
    </div>
  );
}

export function problemText({ code, line, column, message }: Diagnostic): string {
  return code === "usage" ? message : `Line ${line}, column ${column}: ${message}`;
}

export function Notices(): JSX.Element | null {
  if (crash.value) {
    const { message } = crash.value;
    const cause =
      crash.value instanceof LoadError
        ? message
        : `The engine stopped on this text (${message}) and has been restarted`;
    return (
      <Notice tone="error" text={`${cause}. Your text is safe`}>
        <Action label="Try again" run={retry} />
      </Notice>
    );
  }
  if (!survey.value) return <p class="empty late">Loading the engine. You can paste and edit meanwhile.</p>;
  if (text.value.trim() === "") return <Invitation />;
  return (
    <>
      {usesClang.value && <ClangNotices />}
      {(!usesClang.value || (output.value && answer.value?.text === output.value.text)) && <Problems />}
    </>
  );
}

function Problems(): JSX.Element | null {
  if (!survey.value) return null;
  const { misfit, idle_bugs, passes, named_pass } = survey.value;
  const guide = lessons.find(({ bug }) => bug && bug === passes.find(({ pass }) => pass === named_pass)?.bug);
  const fitting = passes.filter(({ reads }) => dialect.value && reads.includes(dialect.value));
  return (
    <>
      {problem.value && (
        <Notice tone="error" text={problemText(problem.value)}>
          {guide && <Action label={`Take the ${named_pass} lesson`} run={() => startLesson(guide.name)} />}
          {isRefused() && <CompileButton isPrimary />}
        </Notice>
      )}
      {misfit && (
        <Notice tone="warning" text={misfit}>
          {fitting.map(({ pass }) => (
            <Action key={pass} label={`Run ${pass}`} run={() => choosePasses([pass])} />
          ))}
        </Notice>
      )}
      {passes
        .filter(({ bug }) => idle_bugs.includes(bug))
        .map(({ bug, bug_needs }) => (
          <Notice key={bug} tone="warning" text={`The bug changes nothing here. It needs ${bug_needs}`}>
            <a href={`#example=${examples.find(({ bugs }) => bugs.includes(bug))?.name}`}>Open its example</a>
          </Notice>
        ))}
    </>
  );
}
