// Examples, presenting and embedding.

import { examples, expect, test } from "./app";

test("a first visit opens on a lit faulty path", async ({ app }) => {
  await app.open();
  await expect(app.page.locator(".fault [data-block].lit").first()).toBeInViewport();
  await expect(app.findings.first()).toBeVisible();
});

for (const folder of new Set(examples.map(({ folder }) => folder))) {
  test(`each example of ${folder} opens from its short link, with its findings`, async ({ app }) => {
    for (const { name, text, finds } of examples.filter((example) => example.folder === folder)) {
      await app.page.goto("about:blank");
      await app.open(`#example=${name}`);
      await expect(app.editor).toContainText(text.split("\n")[0]);
      await expect(app.blocks.first()).toBeVisible();
      await expect(
        finds.length ? app.finding(finds[0]).first() : app.page.getByText(/No errors|No verdict/).first(),
      ).toBeVisible();
    }
  });
}

test("presenting hides the findings until they are revealed, all by keys", async ({ app }) => {
  await app.open("#example=incubator-break");
  const frame = app.lit.first().locator(".frame");
  await expect(frame).not.toHaveCSS("stroke-width", "1px");
  await app.press("p");
  await expect(app.editor).toBeHidden();
  await expect(app.findings).toHaveCount(0);
  await expect(frame).toHaveCSS("stroke-width", "1px");
  await app.press("r");
  await expect(app.finding("missed-cleanup")).toBeVisible();
  await app.press("b");
  await expect(app.page.getByText("No errors.")).toBeVisible();
  await app.press("Escape");
  await expect(app.editor).toBeVisible();
});

test("the iframe that Share offers shows the same view, with less around it", async ({ app, stranger }) => {
  await app.open("#example=incubator-break");
  const iframe = await app.shared("iframe");
  await stranger.page.route("**/slides.html", (route) =>
    route.fulfill({ contentType: "text/html", body: `<link rel="icon" href="icon.svg">${iframe}` }),
  );
  await stranger.page.goto("slides.html");
  const slide = stranger.page.frameLocator("iframe");
  await expect(slide.locator("[data-finding=missed-cleanup]")).toBeVisible();
  await expect(slide.getByRole("link", { name: "Open in Edgecase" })).toBeVisible();
  await expect(slide.getByRole("button", { name: "Share" })).toHaveCount(0);
});

test("leaving present mode takes it out of the address", async ({ app }) => {
  await app.open("?present#example=incubator-break");
  await app.button("Stop presenting").click();
  await app.page.reload();
  await expect(app.editor).toBeVisible();
});
