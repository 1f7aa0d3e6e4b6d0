import type { JSX } from "preact";
import { survey } from "../state/view";
import { Copyable, Dialog } from "./Dialog";

export function Llc(): JSX.Element {
  return (
    <Dialog title="From LLVM IR to MIR">
      <p>
        LLVM’s own MachineSink runs after instruction selection, and some of its bugs only show there. Save
        the IR as <code>input.ll</code>, run this, and paste what it prints.
      </p>
      <Copyable name="command" text={survey.value?.llc ?? ""} rows={2} />
    </Dialog>
  );
}
