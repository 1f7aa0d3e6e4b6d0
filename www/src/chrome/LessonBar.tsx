import type { JSX } from "preact";
import { lesson, turnLesson } from "../lessons";
import { Message } from "./Message";

export function LessonBar(): JSX.Element | null {
  if (!lesson.value) return null;
  const { guide, stop } = lesson.value;
  const leave = (): void => {
    lesson.value = null;
  };
  const isLast = stop === guide.stops.length - 1;
  return (
    <section class="lesson" aria-label="Lesson">
      <div>
        <h2>
          {guide.title}{" "}
          <small>
            {stop + 1} of {guide.stops.length} ·{" "}
            <a href={guide.report.url} target="_blank" rel="noopener noreferrer">
              {guide.report.name}
            </a>
          </small>
        </h2>
        <p aria-live="polite">
          <Message text={guide.stops[stop]?.say ?? ""} />
        </p>
      </div>
      <div class="bar">
        <button type="button" disabled={stop === 0} onClick={() => turnLesson(-1)}>
          Back
        </button>
        <button type="button" class="primary" onClick={isLast ? leave : () => turnLesson(1)}>
          {isLast ? "Done" : "Next"}
        </button>
        <button type="button" class="icon" aria-label="Leave the lesson" onClick={leave}>
          ×
        </button>
      </div>
    </section>
  );
}
