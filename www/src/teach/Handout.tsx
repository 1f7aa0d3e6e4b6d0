// A state to hand out, as a link or a file.

import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Copyable } from "../chrome/Dialog";
import { LongLink, pageAddress } from "../chrome/Share";
import { engine, messageOf } from "../engine/engine";
import { Notice } from "../panes/Notices";
import { saveState } from "../state/files";
import { open, type Sketch } from "../state/store";
import { showDialog } from "../state/ui";

/** `sketch` is another object only when it has changed. */
export function Handout({ name, sketch }: { name: string; sketch: Sketch }): JSX.Element {
  const made = useSignal<{ sketch: Sketch; link?: string; failure?: string } | null>(null);
  useEffect(() => {
    const keep = (outcome: object): void => {
      made.value = { sketch, ...outcome };
    };
    engine.call("encodeLink", sketch).then(
      (hash) => keep({ link: pageAddress() + hash }),
      (error) => keep({ failure: messageOf(error) }),
    );
  }, [sketch]);

  const { link = "", failure } = (made.value?.sketch === sketch && made.value) || {};
  const tryIt = (): void => {
    open(sketch);
    showDialog(null);
  };
  return (
    <>
      <h3>Hand it out</h3>
      {failure && <Notice tone="error" text={`There is no link: ${failure}`} />}
      <Copyable name={`${name} link`} text={link} />
      <LongLink link={link} />
      <div class="bar">
        <button type="button" onClick={() => saveState(name, sketch)}>
          Save as a file
        </button>
        <button type="button" onClick={tryIt}>
          Try it
        </button>
      </div>
    </>
  );
}
