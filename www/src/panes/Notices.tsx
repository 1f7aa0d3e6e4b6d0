// What the user should know about the result, each with a way on.

import type { ComponentChildren, JSX } from "preact";
import { Message, sentence } from "../chrome/Message";
import { choosePasses } from "../chrome/PassPicker";
import { hasUnsaved } from "../drafts/drafts";
import { LoadError } from "../engine/engine";
import { examples } from "../examples";
import { lessons, startLesson } from "../lessons";
import { text } from "../state/store";
import { notice, showDialog } from "../state/ui";
import { crash, dialect, problem, retry, survey } from "../state/view";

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

export function PageNotice(): JSX.Element | null {
  if (!notice.value) return null;
  const dismiss = (): void => {
    notice.value = null;
  };
  return (
    <Notice tone={notice.value.isError ? "error" : "info"} text={notice.value.text}>
      {notice.value.action && <Action {...notice.value.action} />}
      <Action label="Dismiss" run={dismiss} />
    </Notice>
  );
}

export function UnsavedNotice(): JSX.Element | null {
  if (!hasUnsaved.value) return null;
  return (
    <Notice
      tone="error"
      text="A draft is not saved: the browser has no room for it, or allows no storage. Delete other drafts, or use Share to keep it as a file"
    >
      <Action label="Show the drafts" run={() => showDialog("drafts")} />
    </Notice>
  );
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
  if (text.value.trim() === "")
    return <p class="empty">Paste a reproducer, drop a file, or open one of the examples.</p>;
  const { misfit, idle_bugs, passes, named_pass } = survey.value;
  const guide = lessons.find(({ bug }) => bug === passes.find(({ pass }) => pass === named_pass)?.bug);
  const fitting = passes.filter(({ reads }) => dialect.value && reads.includes(dialect.value));
  const hasPlace = problem.value?.code !== "usage" && survey.value.snippets.length > 0;
  return (
    <>
      {problem.value && (
        <Notice
          tone="error"
          text={
            (hasPlace ? `Line ${problem.value.line}, column ${problem.value.column}: ` : "") +
            problem.value.message
          }
        >
          {guide && <Action label={`Take the ${named_pass} lesson`} run={() => startLesson(guide)} />}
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
      {dialect.value === "cpp" && !problem.value && (
        <p class="aside">
          This ClangIR is our lowering of the C++, not Clang’s: a clean result does not clear Clang.
        </p>
      )}
    </>
  );
}
