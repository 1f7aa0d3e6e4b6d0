import type { JSX } from "preact";

export function RunPane(): JSX.Element {
  return <p class="empty">Only C++ and ClangIR can be run.</p>;
}
