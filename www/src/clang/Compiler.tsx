// Under the editor: which compiler turns the text into the IR on show, and with which flags.

import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { showDialog } from "../state/ui";
import { dialect, isLog, problem, survey } from "../state/view";
import { compileWithClang, leaveClang, setFlags } from "./choice";
import { flags, outcome, usesClang } from "./compile";
import { installation, megabytes, NOTICES, removeClang, SIZE } from "./download";
import { join, split, TARGETS, targetOf, withTarget } from "./flags";
import { clangVersion } from "./runner";

const TYPING_PAUSE_MS = 500;

/** Unless Clang is here already, it names the size of the download that it starts. */
export function CompileButton({ isPrimary = false }: { isPrimary?: boolean }): JSX.Element {
  const size = installation.value.kind === "ready" ? undefined : `${megabytes(SIZE)} download`;
  return (
    <button
      type="button"
      class={`compile ${isPrimary ? "primary" : ""}`}
      aria-label="Compile with Clang"
      title={size && `${size}, kept in this browser for offline use`}
      onClick={compileWithClang}
    >
      Compile with Clang {size && <small>{size}</small>}
    </button>
  );
}

/** Whether our own front end has refused the text, whose message then offers Clang. */
export function isRefused(): boolean {
  return dialect.value === "cpp" && problem.value !== null;
}

export function Compiler(): JSX.Element | null {
  if (usesClang.value) return <ClangControls />;
  if (dialect.value === "cpp" && !isRefused()) {
    return (
      <div class="compiler">
        <p>The IR is our lowering of this C++, not Clang’s: a clean result does not clear Clang.</p>
        <CompileButton />
      </div>
    );
  }
  if (dialect.value !== "llvm" || isLog.value || !survey.value?.llc) return null;
  return (
    <div class="compiler">
      <button type="button" onClick={() => showDialog("llc")}>
        Get its MIR
      </button>
      <CompileButton />
    </div>
  );
}

function ClangControls(): JSX.Element {
  const installed = installation.value;
  const remove = (): void => {
    leaveClang();
    void removeClang();
  };
  return (
    <div class="compiler clang">
      <FlagsBox />
      <TargetPicker />
      <p>
        Clang {clangVersion.value ?? "22"} runs in your browser. It has no back end for this target, so its
        cost model is generic.{" "}
        <a href={NOTICES} target="_blank" rel="noreferrer">
          Licences
        </a>
      </p>
      <button type="button" onClick={leaveClang}>
        {outcome.value?.language === "ir" ? "Show the IR as it is" : "Use our lowering"}
      </button>
      {installed.kind === "ready" && installed.isKept && (
        <button type="button" class="plain" title="Remove Clang from this browser" onClick={remove}>
          Remove Clang
        </button>
      )}
    </div>
  );
}

/** Half a flag is an error, so the flags count after a pause, or on Enter. */
function FlagsBox(): JSX.Element {
  const typed = useSignal(flags.peek());
  useSignalEffect(() => {
    typed.value = flags.value;
  });
  const commit = (): void => {
    if (usesClang.peek() && typed.peek() !== flags.peek()) setFlags(typed.peek());
  };
  useEffect(() => {
    const timer = setTimeout(commit, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed.value]);

  return (
    <label class="flags">
      Flags
      <input
        type="text"
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={typed.value}
        onInput={({ currentTarget }) => {
          typed.value = currentTarget.value;
        }}
        onChange={commit}
      />
    </label>
  );
}

/** It only writes `--target` into the flags, where any other target can be named too. */
function TargetPicker(): JSX.Element {
  const words = split(flags.value);
  const target = targetOf(words);
  const titles = target in TARGETS ? TARGETS : { ...TARGETS, [target]: target.split("-")[0] };
  return (
    <select
      aria-label="Target"
      value={target}
      onChange={({ currentTarget }) => setFlags(join(withTarget(words, currentTarget.value)))}
    >
      {Object.entries(titles).map(([triple, title]) => (
        <option key={triple} value={triple}>
          {title}
        </option>
      ))}
    </select>
  );
}
