// The examples by what one may want to do, and the lessons.

import type { JSX } from "preact";
import { type Example, examples, GOALS, sketchOf } from "../examples";
import { openAt } from "../state/address";
import { phonePane, showDialog } from "../state/ui";
import { exercises, sketchOf as sketchOfExercise } from "../teach/exercises";
import { lessons, startLesson } from "../teach/lessons";
import { Dialog } from "./Dialog";
import { Message } from "./Message";

const KINDS: Record<string, string> = {
  ll: "LLVM IR",
  mir: "MIR",
  cir: "ClangIR",
  sil: "SIL",
  cpp: "C++",
  log: "Pass log",
};

export function Gallery(): JSX.Element {
  return (
    <Dialog title="Examples" class="gallery">
      {Object.entries(GOALS).map(([goal, heading]) => (
        <Group
          key={goal}
          heading={heading}
          cards={examples.filter((each) => each.goal === goal).map(cardOf)}
        />
      ))}
      <Group
        heading="Take a guided lesson"
        cards={lessons.map((guide) => ({
          address: `#lesson=${guide.name}`,
          title: guide.title,
          about: guide.about,
          tags: [`${guide.stops.length} stops`, ...(guide.report ? [guide.report.name] : [])].join(" · "),
          open: () => startLesson(guide.name),
        }))}
      />
      <Group
        heading="Do an exercise that marks itself"
        cards={exercises.map(({ name, title, exercise }) => ({
          address: `#exercise=${name}`,
          title,
          about: exercise.task,
          tags: "",
          open: () => openAt(`#exercise=${name}`, sketchOfExercise(exercise)),
        }))}
      />
    </Dialog>
  );
}

type Card = { address: string; title: string; about: string; tags: string; open: () => void };

function cardOf(example: Example): Card {
  const { name, title, about, file, passes } = example;
  const address = `#example=${name}`;
  const tags = [KINDS[file.split(".").at(-1) ?? ""], ...passes].join(" · ");
  return { address, title, about, tags, open: () => openAt(address, sketchOf(example)) };
}

function Group({ heading, cards }: { heading: string; cards: Card[] }): JSX.Element | null {
  if (cards.length === 0) return null;
  const follow = (event: MouseEvent, card: Card): void => {
    // Such a click asks for another tab.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    card.open();
    phonePane.value = "result";
    showDialog(null);
  };
  return (
    <section aria-label={heading}>
      <h3>{heading}</h3>
      <ul>
        {cards.map((card) => (
          <li key={card.address}>
            <a href={card.address} onClick={(event) => follow(event, card)}>
              <b>{card.title}</b>
              <span>
                <Message text={card.about} />
              </span>
              {card.tags && <small>{card.tags}</small>}
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
