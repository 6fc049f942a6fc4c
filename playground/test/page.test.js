// The playground as a user meets it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { home, open, pagePath } from "./browser.js";

const DONE = /^Done in/;

/** @param {number} term */
const sum = (term) => `func.func @f() -> i32 {
  %a = arith.constant 40 : i32
  %b = arith.constant ${term} : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}`;

test("the result follows an edit, and marks what each pass changed", async (t) => {
  const ui = await open(t);
  await ui.fill("Pipeline", "cse, func.func(canonicalize)");
  await ui.fill("IR", sum(2));
  await ui.page.locator(".cm-added", { hasText: "arith.constant 42" }).waitFor();
  assert.match((await ui.page.locator(".cm-removed").allInnerTexts()).join(), /arith\.addi/);
  const steps = await ui.page.locator("#steps button").allTextContents();
  assert.deepEqual(steps, ["input", "cse no change", "canonicalize +1 −3"]);

  await ui.page.getByLabel("Mark changes").uncheck();
  assert.doesNotMatch(await ui.text("#output"), /arith\.addi/);
  await ui.tab("input").click();
  assert.match(await ui.text("#output"), /arith\.addi/);
  await ui.tab("LLVM IR").click();
  assert.match(await ui.text("#output"), /ret i32 42/);
  await ui.tab("WGSL").click();
  assert.match(await ui.text("#message"), /no kernel/);
});

test("errors are underlined where they are, and go once they are mended", async (t) => {
  const ui = await open(t);
  const underlined = () => ui.page.locator(".cm-lintRange-error").allInnerTexts();
  const wrong = `// Ünïcödé 😀😀\n${sum(2).replace("addi", "addy").replace("return %c", "return %nothing")}`;
  assert.equal(await ui.run({ IR: wrong, Pipeline: "cse, canonicalise" }), "3 errors");
  assert.deepEqual(await underlined(), ["arith.addy", "%nothing", "canonicalise"]);
  assert.match(await ui.text("#problems"), /did you mean `canonicalize`/);
  assert.match(await ui.text("#message"), /last result/);
  await ui.screenshot("errors");

  await ui.page.getByRole("button", { name: /IR 5:8/ }).click();
  await ui.page.keyboard.type("here");
  assert.match(await ui.box("IR").innerText(), /herearith\.addy/);

  assert.equal(await ui.run({ IR: sum(2), Pipeline: "cse,, cse" }), "1 error");
  assert.deepEqual(await underlined(), [","]);
  assert.match(await ui.run({ Pipeline: "builtin.module(cse)" }), DONE);
  assert.deepEqual(await underlined(), []);
});

test("each example runs, and each of its passes changes something", async (t) => {
  const ui = await open(t);
  const [, ...titles] = await ui.page.locator("option").allInnerTexts();
  assert.ok(titles.length > 5);
  for (const [index, label] of titles.entries()) {
    await ui.page.getByLabel("Example").selectOption({ label });
    assert.match(await ui.settled(), DONE, label);
    assert.equal((await ui.text("#message")) + (await ui.text("#problems")), "", label);
    assert.match(await ui.text("#output"), /func\.func|@compute|define /, label);
    await ui.screenshot(`example-${index}`);
    await ui.tab("Passes").click();
    assert.doesNotMatch(await ui.text("#steps"), /no change/, label);
  }
});

test("a dialect in IRDL is rewritten by patterns in PDL", async (t) => {
  const ui = await open(t);
  const texts = {
    Dialect: `irdl.dialect @toy { irdl.operation @copy { %t = irdl.is i32 irdl.operands(x: %t) irdl.results(y: %t) } }`,
    Patterns: `pdl.pattern : benefit(1) {
      %x = operand
      %t = type
      %op = operation "toy.copy"(%x : !pdl.value) -> (%t : !pdl.type)
      rewrite %op { replace %op with (%x : !pdl.value) }
    }`,
    IR: `func.func @f(%x: i32) -> i32 {\n  %y = "toy.copy"(%x) : (i32) -> i32\n  return %y : i32\n}`,
    Pipeline: "apply-pdl",
  };
  assert.match(await ui.run(texts), DONE);
  assert.match(await ui.text(".cm-removed >> nth=0"), /toy\.copy/);

  await ui.run({ IR: texts.IR.replaceAll("i32", "f32") });
  assert.match(await ui.text("#problems"), /^IR 2:8 error/);
  await ui.run({ IR: texts.IR, Patterns: texts.Patterns.replace("with (%x", "with (%z") });
  assert.match(await ui.text("#problems"), /^Patterns 5:\d+ error/);
  await ui.run({ Dialect: texts.Dialect.replace("@toy", "@arith") });
  assert.match(await ui.text("#problems"), /^Dialect 1:\d+ error/);
});

test("a link holds the whole state", async (t) => {
  const ui = await open(t);
  const texts = { Dialect: "// 方言", IR: sum(5), Pipeline: "cse, canonicalize", Patterns: "// none" };
  await ui.run(texts);
  await ui.tab(/^cse/).click();
  await ui.page.getByLabel("Mark changes").uncheck();
  await ui.tab("LLVM IR").click();
  await ui.page.getByRole("button", { name: "Copy link" }).click();
  await ui.page.getByRole("button", { name: "Copied" }).waitFor();

  const other = await open(t, await ui.page.evaluate(() => navigator.clipboard.readText()));
  assert.match(await other.text("#output"), /ret i32 45/);
  assert.equal(await other.box("Patterns").innerText(), texts.Patterns);
  assert.equal(await other.box("Pipeline").innerText(), texts.Pipeline);
  await other.tab(/^Dialect/).click();
  assert.equal(await other.box("Dialect").innerText(), texts.Dialect);
  await other.tab("Passes").click();
  assert.equal(await other.tab(/^cse/).getAttribute("aria-selected"), "true");
  assert.equal(await other.page.getByLabel("Mark changes").isChecked(), false);

  const packed = (/** @type {string} */ json) => `#v1=${deflateSync(json).toString("base64url")}`;
  const huge = JSON.stringify({ ir: " ".repeat(9 << 20), irdl: "", pdl: "", pipeline: "", file: "ir", view: "llvm" });
  const whole = huge.replace(/}$/, ',"step":0,"marksChanges":true}');
  for (const address of [ui.page.url().slice(0, -9), home + packed('{"ir":5}'), home + packed(whole)]) {
    await other.run({ Pipeline: "" });
    await other.page.goto(address);
    await other.page.getByRole("alert").filter({ hasText: "damaged" }).waitFor();
    assert.match(await other.settled(), DONE);
  }
});

test("a reload loses nothing, even after a run by the keyboard", async (t) => {
  const ui = await open(t);
  await ui.run({ Pipeline: "dce" });
  await ui.page.waitForURL(/#v1=/);
  await ui.page.reload();
  await ui.settled();
  assert.equal(await ui.box("Pipeline").innerText(), "dce");
});

test("markup in the input stays text", async (t) => {
  const ui = await open(t);
  const markup = "</script><img src=x onerror=alert(1)><b id=injected>";
  await ui.run({ IR: `func.func @"${markup}"() { return }`, Pipeline: "view-op-graph, strip-debuginfo" });
  assert.ok((await ui.text("#output")).includes(markup));
  await ui.tab(/^view-op-graph/).click();
  assert.match(await ui.text("#log"), /digraph/);
  await ui.tab("LLVM IR").click();
  assert.ok((await ui.text("#output")).includes(markup));

  await ui.run({ IR: `func.call @"${markup}"() : () -> ()`, Pipeline: markup });
  await ui.page.getByRole("button", { name: "Copy link" }).click();
  await ui.page.getByRole("button", { name: "Copied" }).waitFor();
  await ui.page.reload();
  await ui.settled();
  assert.ok((await ui.text("#problems")).includes(markup));
  await ui.page.locator(".cm-lintRange-error").first().hover();
  await ui.page.locator(".cm-tooltip", { hasText: markup }).waitFor();
  assert.equal(await ui.page.locator("img:not(.cm-widgetBuffer), #injected").count(), 0);
});

test("a slow input can be stopped, or edited meanwhile", async (t) => {
  const ui = await open(t);
  // Writing a number of 16 million bits in decimal takes far longer than this test.
  const slow = sum(1).replace("40", "-1").replace("addi", "shrui").replaceAll("i32", "i16000000");
  await ui.fill("Pipeline", "canonicalize");
  await ui.fill("IR", slow);
  await ui.page.getByRole("button", { name: "Stop" }).click();
  assert.equal(await ui.settled(), "Stopped");

  await ui.page.getByRole("button", { name: "Run" }).click();
  await ui.page.getByRole("button", { name: "Stop" }).waitFor();
  assert.match(await ui.run({ IR: sum(3) }), DONE);
  assert.match(await ui.text("#output"), /43/);
});

test("a trap is shown, and the next run works", async (t) => {
  const ui = await open(t);
  // No input is known to make the engine panic, but a malformed request does.
  await ui.page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (job) {
      Worker.prototype.postMessage = postMessage;
      this.postMessage({ ...job, request: { ir: 5 } });
    };
  });
  await ui.page.getByRole("button", { name: "Run" }).click();
  assert.equal(await ui.settled(), "The compiler crashed");
  assert.match(await ui.text("#message"), /panicked at/);
  assert.match(await ui.run({ IR: sum(4) }), DONE);
});

test("deep input works up to the limit, and is an error past it", async (t) => {
  const ui = await open(t);
  /** @type {(open: string, inner: string, close: string) => (depth: number) => string} */
  const nest = (open, inner, close) => (depth) => open.repeat(depth) + inner + close.repeat(depth);
  /** @type {(depth: number) => string[]} */
  const inputs = (depth) => [
    `func.func @f(%c: i1, %m: memref<i1>) { ${nest("scf.if %c {\n", "memref.store %c, %m[] : memref<i1>", "}")(depth)} return }`,
    nest("module {\n", "", "}")(depth),
    `llvm.func @f(${nest("!llvm.struct<(", "i1", ")>")(depth)})`,
    `module attributes {a.b = ${nest("{a = [", "1", "]}")(depth / 2)}} {}`,
    `module attributes {a.b = affine_map<(d)[s] -> (${nest("(", "d", " floordiv s)")(depth)})>} {}`,
    `module attributes {a.b = affine_map<(d)[s] -> (d${" floordiv s".repeat(depth)})>} {}`,
    `module {} loc(${nest('callsite("a" at ', '"b"', ")")(depth)})`,
  ];
  await ui.fill("Pipeline", "optimize");
  for (const IR of inputs(96)) assert.match(await ui.run({ IR }), DONE, IR);
  for (const IR of inputs(2000)) {
    assert.match(await ui.run({ IR }), /error/, IR);
    assert.match(await ui.text("#problems"), /deeper than the limit of 100/);
  }
});

test("the keyboard reaches everything", async (t) => {
  const ui = await open(t);
  const { keyboard } = ui.page;
  const stops = [];
  for (let count = 0; count < 11; count++) {
    await keyboard.press("Tab");
    stops.push(await ui.page.evaluate(() => document.activeElement?.id || document.activeElement?.role));
  }
  assert.equal(stops.join(" "), "examples run theme share tab textbox textbox tab tab textbox marks");
  await keyboard.press("Shift+Tab");
  await keyboard.press("Shift+Tab");
  await keyboard.press("End");
  assert.match(await ui.text("#steps [aria-selected=true]:focus"), /^inline/);

  await ui.fill("Pipeline", "");
  await keyboard.type("symbol-priv");
  await ui.page.getByRole("option", { name: /symbol-privatize/ }).waitFor();
});

test("it works from a file, and fits narrow and wide screens in both colours", async (t) => {
  const ui = await open(t, pathToFileURL(pagePath).href);
  assert.match(await ui.settled(), DONE);
  const background = () => ui.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    for (const width of [360, 1360]) {
      await ui.page.emulateMedia({ colorScheme });
      await ui.page.setViewportSize({ width, height: 800 });
      assert.equal(await ui.page.evaluate(() => document.documentElement.scrollWidth), width);
      await ui.screenshot(`${colorScheme}-${width}`);
    }
  }
  assert.notEqual(await background(), light);
  await ui.page.getByRole("button", { name: /light and dark/ }).click();
  assert.equal(await background(), light);
});
