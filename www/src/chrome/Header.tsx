import type { JSX } from "preact";
import { examples, sketchOf } from "../examples";
import { lesson, lessons, startLesson } from "../lessons";
import { fragment, openAt } from "../state/address";
import { openFile } from "../state/files";
import { isDark, toggleTheme } from "../state/theme";
import { isEmbedded, isPresenting, present, showDialog } from "../state/ui";
import { PassPicker } from "./PassPicker";
import { TextActions } from "./TextActions";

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

/** Examples, lessons, drafts and files. */
function Opener(): JSX.Element {
  const onChange = ({ currentTarget: menu }: { currentTarget: HTMLSelectElement }): void => {
    const example = examples.find(({ name }) => name === menu.value);
    const guide = lessons.find(({ bug }) => `lesson ${bug}` === menu.value);
    menu.value = "";
    lesson.value = null;
    if (example) openAt(`#example=${example.name}`, sketchOf(example));
    if (guide) void startLesson(guide);
  };
  const onFile = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    if (input.files?.[0]) void openFile(input.files[0]);
    input.value = "";
  };
  const groups = [...new Set(examples.map(({ passes }) => passes.at(-1)))];
  return (
    <span class="opener">
      <select aria-label="Examples" onChange={onChange}>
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
      </select>
      <TextActions />
      <button type="button" onClick={() => showDialog("drafts")}>
        Drafts
      </button>
      <input id="file-picker" type="file" hidden onChange={onFile} />
    </span>
  );
}
