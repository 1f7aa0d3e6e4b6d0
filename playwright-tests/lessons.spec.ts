// Lessons on a projector, and a teacher's own.

import { expect, read, test } from "./app";

const words = (app) => app.page.locator(".lesson p");

/** For each graph: the size of its code on screen, and which of these blocks are not wholly in view. */
const framing = (app, names) =>
  app.page.locator(".canvases figure:not(.tree) svg.graph:visible").evaluateAll(
    (graphs, names) =>
      graphs.map((graph) => {
        const frame = graph.getBoundingClientRect();
        const all = [...graph.querySelectorAll("[data-block]")];
        const meant = all.filter((block) =>
          names ? names.includes(block.dataset.block) : "lit" in block.dataset,
        );
        const isCut = (block) => {
          const { left, top, right, bottom } = block.getBoundingClientRect();
          return (
            left < frame.left - 1 ||
            top < frame.top - 1 ||
            right > frame.right + 1 ||
            bottom > frame.bottom + 1
          );
        };
        const code = graph.querySelector(".row text");
        return {
          isLegible: Number.parseFloat(getComputedStyle(code).fontSize) * code.getScreenCTM().a >= 14,
          cut: meant.filter(isCut).map((block) => block.dataset.block),
        };
      }),
    names,
  );

for (const { name, stops } of JSON.parse(read("examples/lessons.json"))) {
  test(`PgDn alone goes through the lesson ${name}, and each stop frames its subject`, async ({ app }) => {
    await app.page.setViewportSize({ width: 1280, height: 720 });
    await app.open(`?present#lesson=${name}`);
    for (const [index, { say, step, frame, conceals }] of stops.entries()) {
      await expect(words(app)).toHaveText(say.replaceAll("`", ""));
      await expect(words(app)).toBeInViewport({ ratio: 1 });
      if (step) await expect(app.moment).toContainText(step.replaceAll("`", ""));
      await expect(app.page.locator(".progress.busy, .comparison progress")).toHaveCount(0);
      await expect(app.button(/Reveal/)).toHaveCount(conceals ? 1 : 0);

      const faults = async () =>
        (await framing(app, frame)).filter(({ isLegible, cut }) => !isLegible || cut.length);
      await expect.soft.poll(faults, { message: `stop ${index + 1}`, timeout: 3000 }).toEqual([]);
      await app.press("PageDown");
    }
  });
}

test("a reload, Back and Share keep the lesson and its stop", async ({ app, stranger }) => {
  await app.open("#lesson=ssa");
  await app.press("PageDown", "PageDown", "PageDown");
  const lesson = app.page.locator(".lesson");
  await expect(lesson).toContainText("4 of 7");
  await app.page.reload();
  await expect(app.moment).toContainText("latch is in the frontier");
  await app.page.goBack();
  await expect(lesson).toContainText("3 of 7");

  await app.block("latch").first().click();
  await stranger.open(await app.shared("link"));
  await expect(stranger.page.locator(".lesson")).toContainText("3 of 7");
  await expect(stranger.chosen.first()).toHaveAttribute("data-block", "latch");
});

test("concealed findings do not show in the list of functions", async ({ app }) => {
  await app.open("#lesson=lost-result");
  await expect(app.menu("Function")).toContainText("issue");
  await expect(app.menu("Function")).not.toContainText("(error)");
  await app.press("r");
  await expect(app.menu("Function")).toContainText("(error)");
});

test("a teacher writes a lesson, reorders it, and a student takes it", async ({ app, stranger }) => {
  const markup = "<img src=x onerror=alert(1)> [a](javascript:alert(1))";
  const addStop = async (number, say) => {
    await app.button("Teach").click();
    await app.button("Add this view as a stop").click();
    await app.page.getByLabel(`Words of stop ${number}`).fill(say);
  };
  await app.open("#example=one-phi");
  await addStop(1, "Here is the PHI.");
  await app.page.getByLabel("Title").fill("My <b>lesson</b>");
  await app.button("Close").click();
  await app.example("Liveness");
  await app.press("ArrowRight", "ArrowRight");
  await expect(app.moment).toContainText("Visit 1");
  await addStop(2, markup);
  await app.button("Move stop 2 up").click();

  await app.page.reload();
  await app.button("Teach").click();
  await expect(app.page.getByLabel("Words of stop 1")).toHaveValue(markup);
  await app.button("Remove stop 2").click();
  await app.button("Undo").click();
  const link = app.page.getByLabel("lesson link", { exact: true });
  await expect(link).toHaveValue(/#v1/);
  const file = await app.download("Save as a file");

  await stranger.open(await link.inputValue());
  await expect(stranger.page.locator(".lesson h2")).toHaveText("My <b>lesson</b>");
  await expect(words(stranger)).toHaveText(markup);
  await expect(stranger.moment).toContainText("Visit 1");
  await stranger.press("PageDown");
  await expect(words(stranger)).toHaveText("Here is the PHI.");
  await expect(stranger.block("end")).toContainText("phi");

  await stranger.button("Done").click();
  await stranger.openFile("lesson.edgecase.json", file);
  await expect(words(stranger)).toHaveText(markup);
});
