import type { JSX } from "preact";

/** Words in which names stand in backticks. */
export function Message({ text }: { text: string }): JSX.Element {
  const parts = text
    .split("`")
    .map((part, index) => (index % 2 ? <code key={`${index} ${part}`}>{part}</code> : part));
  return <>{parts}</>;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
