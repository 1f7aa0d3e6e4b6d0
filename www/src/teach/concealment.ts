// Whether the findings are hidden, so that the room can be asked first.

import { computed } from "@preact/signals";
import { isPresenting, isRevealed } from "../state/ui";
import { lesson } from "./lessons";

/** In a lesson each stop says so itself, since a presenter's remote can only turn the page. */
export const isConcealed = computed(() => {
  if (isRevealed.value) return false;
  return lesson.value ? Boolean(lesson.value.stop.conceals) : isPresenting.value;
});
