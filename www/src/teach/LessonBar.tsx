import type { JSX } from "preact";
import { Message } from "../chrome/Message";
import { look } from "../state/store";
import { lesson, turnLesson } from "./lessons";

export function LessonBar(): JSX.Element | null {
  if (!lesson.value) return null;
  const { guide, number, stop, own } = lesson.value;
  const leave = (): void => look({ tour: null });
  const isLast = number === guide.stops.length - 1;
  return (
    <section class="lesson" aria-label="Lesson">
      <div class="bar">
        <h2>{guide.title || "Lesson"}</h2>
        <button type="button" class="plain icon" aria-label="Leave the lesson" onClick={leave}>
          ×
        </button>
      </div>
      <p aria-live="polite">
        <Message text={stop.say} />
      </p>
      <div class="bar turns">
        <button type="button" disabled={number === 0} onClick={() => turnLesson(-1)}>
          Back
        </button>
        <button type="button" class="primary" onClick={isLast ? leave : () => turnLesson(1)}>
          {isLast ? "Done" : "Next"}
        </button>
        <small>
          {number + 1} of {guide.stops.length}
          {own && " · by the link’s sender"}
          {guide.report && " · "}
          {guide.report && (
            <a href={guide.report.url} target="_blank" rel="noopener noreferrer">
              {guide.report.name}
            </a>
          )}
        </small>
      </div>
    </section>
  );
}
