import type { JSX } from "preact";
import { Gallery } from "./chrome/Gallery";
import { Header } from "./chrome/Header";
import { Help } from "./chrome/Help";
import { Llc } from "./chrome/Llc";
import { Reduce } from "./chrome/Reduce";
import { Share } from "./chrome/Share";
import { Splitter } from "./chrome/Splitter";
import { Tabs } from "./chrome/Tabs";
import { DraftList } from "./drafts/DraftList";
import { Comparison } from "./panes/Comparison";
import { Findings } from "./panes/Findings";
import { PageNotices } from "./panes/Notices";
import { Result } from "./panes/Result";
import { hasStages, Side } from "./panes/Side";
import { Source } from "./panes/Source";
import { Toolbar } from "./panes/Toolbar";
import { dialog, isEmbedded, isPresenting, phonePane, showsEditor } from "./state/ui";
import { isConcealed } from "./teach/concealment";
import { Teach } from "./teach/Teach";

const DIALOGS = {
  examples: Gallery,
  share: Share,
  drafts: DraftList,
  help: Help,
  reduce: Reduce,
  llc: Llc,
  teach: Teach,
};

export function App(): JSX.Element {
  const pane = phonePane.value === "lists" && !hasStages.value ? "result" : phonePane.value;
  const modes = {
    embedded: isEmbedded,
    presenting: isPresenting.value,
    concealed: isConcealed.value,
    "without-editor": !showsEditor.value,
  };
  const classes = Object.entries(modes).flatMap(([name, isOn]) => (isOn ? [name] : []));
  const OpenDialog = dialog.value && DIALOGS[dialog.value];

  return (
    <div class={`app ${classes.join(" ")}`} data-pane={pane}>
      <Header />
      <PageNotices />
      <main>
        <Source />
        <Splitter name="editor-width" label="Width of the editor" initial={29} />
        <div class="work">
          <Toolbar />
          <Result />
          <div class="verdicts">
            <Comparison />
            <Findings />
          </div>
          <Side />
        </div>
      </main>
      <nav aria-label="Panes">
        <Tabs
          label="Panes"
          tabs={[
            ["editor", "Code"],
            ["result", "Result"],
            ...(hasStages.value ? [["lists", "Stages"] as ["lists", string]] : []),
          ]}
          chosen={pane}
          onChoose={(pane) => {
            phonePane.value = pane;
          }}
        />
      </nav>
      {OpenDialog && <OpenDialog />}
    </div>
  );
}
