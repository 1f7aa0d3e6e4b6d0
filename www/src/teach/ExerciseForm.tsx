import { computed, signal } from "@preact/signals";
import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import { text } from "../state/store";
import { answer } from "../state/view";
import { definitionOf, sketchOf } from "./exercises";
import { Handout } from "./Handout";

const form = signal({ task: "", most: "", forbidden: "" });

/** The teacher's own `@tgt` is the solution, and so is left out. So are comments, which may speak of it. */
const source = computed(() => {
  const hasErrors = answer.value?.view.problem !== null;
  if (hasErrors || text.value.includes("```") || !definitionOf("src").test(text.value)) return null;
  const code = text.value.replace(definitionOf("tgt"), "").replace(/^[ \t]*;.*\n/gm, "");
  return /@tgt\b/.test(code) ? null : `${code.trim()}\n`;
});

const handout = computed(() => {
  const { task, most, forbidden } = form.value;
  if (!source.value) return null;
  const max_instructions = most === "" ? null : Number(most);
  return sketchOf({
    task,
    source: source.value,
    max_instructions,
    forbidden: forbidden.toLowerCase().match(/\w+/g) ?? [],
  });
});

export function ExerciseForm(): JSX.Element {
  if (!handout.value) {
    return (
      <p>
        <Message text="First put LLVM IR with a function `@src` into the editor, and nothing else. Students then write `@tgt`, and are told at once whether it is proved." />
      </p>
    );
  }
  const field = (name: keyof typeof form.value, clean = (typed: string): string => typed) => ({
    value: form.value[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }): void => {
      form.value = { ...form.peek(), [name]: clean(currentTarget.value) };
    },
  });
  return (
    <>
      <p class="quiet">
        <Message text="Students get your `@src`, which they cannot change. Your `@tgt` and your lines of comment are left out." />
      </p>
      <textarea aria-label="Task" placeholder="The task" rows={3} {...field("task")} />
      <div class="bar limits">
        <label>
          Most instructions
          <input
            type="text"
            inputMode="numeric"
            size={4}
            {...field("most", (typed) => typed.replace(/\D/g, "").slice(0, 6))}
          />
        </label>
        <label>
          Forbidden opcodes
          <input type="text" placeholder="mul, call" {...field("forbidden")} />
        </label>
      </div>
      <Handout name="exercise" sketch={handout.value} />
      <p class="quiet">
        Answers come back as links. <code>edgecase mark EXERCISE ANSWER</code> marks one against this link.
      </p>
    </>
  );
}
