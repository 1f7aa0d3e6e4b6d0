// In place of the result, or above it: the download, the wait, and what went wrong.

import type { JSX } from "preact";
import { Action, Notice } from "../panes/Notices";
import { pointedAt, showEditor } from "../state/ui";
import { CompileButton } from "./Compiler";
import { leaveClang } from "./choice";
import { compileAgain, type Failure, isCompiling, isOutputStale, outcome, output } from "./compile";
import { installation, megabytes, SIZE } from "./download";
import { stopClang, TIME_LIMIT_S } from "./runner";

const MAX_WORDS = 20_000;

const FAILURES: Record<Failure["kind"], string> = {
  errors: "Clang does not compile this",
  crash: "Clang crashed. Your text is safe",
  "no-ir": "With these flags, Clang prints no LLVM IR",
  "too-large": "Clang’s output is too large for the page. The `edgecase` command reads more",
  "no-start":
    "Clang did not start. Your text is safe. If it happens again, remove Clang and download it anew",
  timeout: `Clang did not finish in ${TIME_LIMIT_S} seconds, and was stopped. Your text is safe`,
  stopped: "Clang was stopped",
};

export function ClangNotices(): JSX.Element | null {
  const installed = installation.value;
  if (installed.kind === "unknown") return null;
  if (installed.kind === "absent") return <Offer failure={installed.failure} />;
  if (installed.kind === "downloading") return <Download bytes={installed.bytes} />;

  const failure = outcome.value?.failure;
  return (
    <>
      {!installed.isKept && (
        <Notice
          tone="warning"
          text="The browser has no room to keep Clang, or allows no storage. It works until you close this page"
        />
      )}
      {failure && <Failed {...failure} />}
      {output.value?.isCut && (
        <Notice tone="warning" text="The log is too large for the page, so its last stages are missing" />
      )}
      {isCompiling.value && <Waiting />}
    </>
  );
}

/** A link or a draft asks for Clang, but only the user starts a download. */
function Offer({ failure }: { failure?: string }): JSX.Element {
  return (
    <>
      {failure && <Notice tone="error" text={`Clang was not downloaded: ${failure}. Your text is safe`} />}
      <div class="empty invitation">
        <h2>This view needs Clang</h2>
        <p>
          It is downloaded once from this site, and kept for offline use. It runs in your browser, and your
          text stays there.
        </p>
        <CompileButton isPrimary />
      </div>
    </>
  );
}

function Download({ bytes }: { bytes: number }): JSX.Element {
  return (
    <div class="empty invitation download">
      <h2>Downloading Clang</h2>
      <progress aria-label="Download of Clang" max={SIZE} value={bytes} />
      <p>
        {megabytes(bytes)} of {megabytes(SIZE)}
      </p>
      <Action label="Cancel" run={leaveClang} />
    </div>
  );
}

/** Over a result it floats, so that the graph does not jump at each key. */
function Waiting(): JSX.Element {
  return (
    <div class={output.value || outcome.value ? "compiling" : "empty invitation late"} role="status">
      <span>Clang is compiling…</span>
      <Action label="Stop" run={() => stopClang()} />
    </div>
  );
}

function Failed({ kind, words }: Failure): JSX.Element {
  const first = outcome.value?.diagnostics.find(({ severity }) => severity === "error");
  const showFirst = (): void => {
    showEditor();
    pointedAt.value = { offset: first?.from ?? 0 };
  };
  const hasStages = output.value && !isOutputStale.value;
  const text =
    FAILURES[kind] + (hasStages && kind === "crash" ? ", and the stages up to the crash are listed" : "");
  return (
    <Notice tone={kind === "stopped" ? "info" : "error"} text={text}>
      {first && <Action label="Go to the error" run={showFirst} />}
      {["timeout", "stopped", "no-start"].includes(kind) && <Action label="Try again" run={compileAgain} />}
      {words && (
        <pre class="clang-words" {...{ tabindex: 0 }}>
          {words.slice(0, MAX_WORDS)}
        </pre>
      )}
    </Notice>
  );
}
