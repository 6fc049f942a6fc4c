// Serves the built page on the loopback interface, and drives it in headless Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const pagePath = process.env.PLAYGROUND_PAGE ?? assert.fail("run `cargo xtask playground --test`");

/** An unoptimised engine on a busy machine is slow to start. */
const PATIENCE_MS = 120_000;

const folders = process.env.PATH?.split(delimiter) ?? [];
const executablePath = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
assert.ok(executablePath, "there is no `chromium` on PATH; CHROMIUM may name another");

const html = readFileSync(pagePath);
const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
export const home = `http://127.0.0.1:${port}/`;

const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  server.close();
});

/**
 * Opens the page, and fails the test at its end if there was any other request, any dialog or any error.
 * @param {import("node:test").TestContext} test
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(test, address = home, options = {}) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1360, height: 800 }, permissions, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const surprises = [];
  context.on("request", (request) => {
    const url = request.url();
    if (url !== address.split("#")[0] && !/^(blob|data):/.test(url)) surprises.push(`request for ${url}`);
  });
  // A request that the page's own policy refuses shows here.
  context.on("console", (message) => message.type() === "error" && surprises.push(message.text()));
  context.on("weberror", (error) => surprises.push(String(error.error())));
  context.on("dialog", (dialog) => surprises.push(`dialog: ${dialog.message()}`));
  test.after(async () => {
    await context.close();
    assert.deepEqual(surprises, []);
  });
  const playground = new Playground(await context.newPage());
  await playground.page.goto(address);
  await playground.settled();
  return playground;
}

class Playground {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} name */
  box(name) {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  /** @param {string | RegExp} name */
  tab(name) {
    return this.page.getByRole("tab", { name });
  }

  /** @param {string} selector */
  text(selector) {
    return this.page.locator(selector).innerText();
  }

  /**
   * Replaces the text of an editor, as pasting does.
   * @param {string} name
   * @param {string} text
   */
  async fill(name, text) {
    if (name !== "Pipeline") await this.tab(new RegExp(`^${name}`)).click();
    await this.box(name).press("ControlOrMeta+a");
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press(text ? "ControlOrMeta+v" : "Delete");
  }

  /**
   * Fills these editors, runs, and gives the status at the end.
   * @param {Record<string, string>} texts
   */
  async run(texts) {
    for (const [name, text] of Object.entries(texts)) await this.fill(name, text);
    await this.page.keyboard.press("ControlOrMeta+Enter");
    return this.settled();
  }

  settled() {
    return this.page.getByRole("status").filter({ hasNotText: "…" }).innerText();
  }

  /** @param {string} name */
  screenshot(name) {
    return this.page.screenshot({ path: join(dirname(pagePath), "screenshots", `${name}.png`), fullPage: true });
  }
}
