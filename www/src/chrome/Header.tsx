import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { examples, sketchOf } from "../examples";
import { lesson, lessons, startLesson } from "../lessons";
import { fragment, openAt } from "../state/address";
import { type Draft, drafts, reloadDrafts } from "../state/drafts";
import { openFile } from "../state/files";
import { open } from "../state/store";
import { isDark, toggleTheme } from "../state/theme";
import { isEmbedded, isPresenting, present, showDialog } from "../state/ui";
import { PassPicker } from "./PassPicker";

export function Header(): JSX.Element {
  return (
    <header class="bar">
      <h1 title={`Edgecase ${VERSION}`}>
        <img src="icon.svg" alt="" width="22" height="22" /> Edgecase
      </h1>
      {!isEmbedded && <Opener />}
      <span class="passes">
        <PassPicker />
      </span>
      <span class="gap" />
      {isEmbedded ? (
        <a href={location.pathname + (fragment.value ?? "")} target="_blank" rel="noopener">
          Open in Edgecase
        </a>
      ) : (
        <span class="actions">
          <button type="button" class="primary" onClick={() => showDialog("share")}>
            Share
          </button>
          <button type="button" class="present" onClick={() => present(!isPresenting.value)}>
            {isPresenting.value ? "Stop presenting" : "Present"}
          </button>
          <button
            type="button"
            class="icon"
            aria-label={isDark.value ? "Light theme" : "Dark theme"}
            title="Light or dark"
            onClick={toggleTheme}
          >
            ◐
          </button>
          <button
            type="button"
            class="icon"
            aria-label="Help"
            title="Help"
            onClick={() => showDialog("help")}
          >
            ?
          </button>
        </span>
      )}
    </header>
  );
}

function describe({ saved, state }: Draft): string {
  const time = new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return `${time}: ${state.text.trimStart().slice(0, 40).split("\n")[0]}`;
}

/** Examples, lessons, drafts and files. */
function Opener(): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const onChange = ({ currentTarget: menu }: { currentTarget: HTMLSelectElement }): void => {
    const example = examples.find(({ name }) => name === menu.value);
    const guide = lessons.find(({ bug }) => `lesson ${bug}` === menu.value);
    const draft = drafts.value.find(({ id }) => `draft ${id}` === menu.value);
    menu.value = "";
    lesson.value = null;
    if (example) openAt(sketchOf(example), `#example=${example.name}`);
    if (guide) void startLesson(guide);
    if (draft) open(draft.state);
  };
  const onFile = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    if (input.files?.[0]) void openFile(input.files[0]);
    input.value = "";
  };
  const groups = [...new Set(examples.map(({ passes }) => passes.at(-1)))];
  return (
    <span class="opener">
      <select aria-label="Examples" onFocus={reloadDrafts} onChange={onChange}>
        <option value="" hidden>
          Examples
        </option>
        <optgroup label="Guided lessons">
          {lessons.map(({ bug, title }) => (
            <option key={bug} value={`lesson ${bug}`}>
              {title}
            </option>
          ))}
        </optgroup>
        {groups.map((pass) => (
          <optgroup key={pass} label={pass ?? "Without a pass"}>
            {examples
              .filter(({ passes }) => passes.at(-1) === pass)
              .map(({ name, title, starter }) => (
                <option key={name} value={name}>
                  {starter && !/starter/i.test(title) ? `${title} (starter)` : title}
                </option>
              ))}
          </optgroup>
        ))}
        {drafts.value.length > 0 && (
          <optgroup label="Your drafts">
            {drafts.value.map((draft) => (
              <option key={draft.id} value={`draft ${draft.id}`}>
                {describe(draft)}
              </option>
            ))}
          </optgroup>
        )}
      </select>
      <button type="button" onClick={() => picker.current?.click()}>
        Open file
      </button>
      <input ref={picker} type="file" hidden onChange={onFile} />
    </span>
  );
}
