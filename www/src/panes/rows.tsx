// What the lists of findings, steps and stages have in common.

import type { JSX, RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { generation, look, viewpoint } from "../state/store";
import { phonePane } from "../state/ui";

/** A list that scrolls to the row that matches `selector`, whenever `which` changes or the list is shown. */
export function useRowInView(
  which: unknown,
  selector = "[aria-current=true]",
): RefObject<HTMLUListElement | null> {
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.querySelector(selector)?.scrollIntoView({ block: "nearest" });
  }, [which, selector, phonePane.value, generation.value]);
  return list;
}

export function ErrorCount({ errors }: { errors: number }): JSX.Element {
  return (
    <span class={`count ${errors ? "bad" : ""}`}>
      {errors} {errors === 1 ? "error" : "errors"}
    </span>
  );
}

export function IconButton({
  label,
  sign,
  run,
}: {
  label: string;
  sign: string;
  run: () => void;
}): JSX.Element {
  return (
    <button type="button" class="icon" aria-label={label} title={label} onClick={run}>
      {sign}
    </button>
  );
}

/** Only graphs stand side by side. */
export function SideBySide(): JSX.Element | null {
  const { both, tab } = viewpoint.value;
  if (tab !== "graph") return null;
  return (
    <button
      type="button"
      aria-pressed={both}
      title="Beside what came before"
      onClick={() => look({ both: !both })}
    >
      Side by side
    </button>
  );
}
