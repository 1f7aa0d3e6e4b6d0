// The files in examples/, as each folder's index.json lists them.

import type { Bug } from "./generated/Bug";
import type { OnScreen } from "./generated/OnScreen";
import type { Pass } from "./generated/Pass";
import type { Sketch } from "./state/store";

/** What a visitor may want to do, in the order of the gallery. */
export const GOALS = {
  fault: "Find the path that goes wrong",
  log: "Find the pass that broke it",
  bug: "See a real compiler bug",
  start: "Start from a small one, and edit it",
  pass: "Watch a pass decide",
  study: "Step through an analysis",
};

type Entry = {
  name: string;
  title: string;
  /** One sentence. */
  about: string;
  goal: keyof typeof GOALS;
  file: string;
  passes: Pass[];
  bugs: Bug[];
  starter: boolean;
  sight?: Partial<OnScreen>;
};
export type Example = Entry & { text: string };

const indexes = import.meta.glob<Entry[]>("../../examples/*/index.json", { eager: true, import: "default" });
const texts = import.meta.glob<string>(["../../examples/*/*", "!**/*.json"], {
  eager: true,
  import: "default",
  query: "?raw",
});

export const examples: Example[] = Object.entries(indexes).flatMap(([index, entries]) =>
  entries.map((entry) => ({
    ...entry,
    text: texts[index.replace("index.json", entry.file)] ?? "",
  })),
);

export function sketchOf({ text, passes, bugs, sight }: Example): Sketch {
  return { text, options: { passes, bugs }, sight };
}

/** Whether `text` is an example that has not been touched. */
export function isExample(text: string): boolean {
  return examples.some((example) => example.text === text);
}
