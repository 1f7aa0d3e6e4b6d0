import type { JSX } from "preact";
import { Header } from "./chrome/Header";
import { Help } from "./chrome/Help";
import { LessonBar } from "./chrome/LessonBar";
import { Llc } from "./chrome/Llc";
import { Reduce } from "./chrome/Reduce";
import { Share } from "./chrome/Share";
import { Splitter } from "./chrome/Splitter";
import { Tabs } from "./chrome/Tabs";
import { DraftList } from "./drafts/DraftList";
import { Lists } from "./panes/Lists";
import { PageNotice, UnsavedNotice } from "./panes/Notices";
import { Result } from "./panes/Result";
import { Source } from "./panes/Source";
import { dialog, isEmbedded, isPresenting, isRevealed, phonePane, showsEditor } from "./state/ui";

export function App(): JSX.Element {
  const modes = {
    embedded: isEmbedded,
    presenting: isPresenting.value,
    concealed: isPresenting.value && !isRevealed.value,
    "without-editor": isPresenting.value && !showsEditor.value,
  };
  const classes = Object.entries(modes).flatMap(([name, isOn]) => (isOn ? [name] : []));
  return (
    <div class={`app ${classes.join(" ")}`} data-pane={phonePane.value}>
      <Header />
      <PageNotice />
      <UnsavedNotice />
      <LessonBar />
      <main>
        <Source />
        <Splitter name="editor-width" label="Width of the editor" axis="x" initial={36} />
        <div class="right">
          <Result />
          <Splitter name="result-height" label="Height of the graph" axis="y" initial={77} />
          <Lists />
        </div>
      </main>
      <nav aria-label="Panes">
        <Tabs
          label="Panes"
          tabs={[
            ["editor", "Code"],
            ["result", "Result"],
            ["lists", "Findings and steps"],
          ]}
          chosen={phonePane.value}
          onChoose={(pane) => {
            phonePane.value = pane;
          }}
        />
      </nav>
      {dialog.value === "share" && <Share />}
      {dialog.value === "drafts" && <DraftList />}
      {dialog.value === "help" && <Help />}
      {dialog.value === "reduce" && <Reduce />}
      {dialog.value === "llc" && <Llc />}
    </div>
  );
}
