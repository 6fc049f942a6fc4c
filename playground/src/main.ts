// Joins the panes, the engine and the address.

import { byId } from "./dom";
import { Engine } from "./engine";
import { Inputs } from "./inputs";
import { decode, encode, type State } from "./link";
import { type Request, SOURCES, type View } from "./protocol";
import { Results } from "./results";
import { Run } from "./run";

interface Example extends Request {
  title: string;
  view: View;
}

declare const EXAMPLES: [Example, ...Example[]];

/** How long typing must pause before a run starts. */
const TYPING_PAUSE_MS = 250;
/** A run is shown when it ends. One that takes longer than this is shown as it goes, at this interval. */
const REFRESH_MS = 400;
const COPIED_MS = 1500;
const LAST_STEP = Number.MAX_SAFE_INTEGER;
/** Chromium opens no longer address. */
const LONGEST_LINK = 2 << 20;

const examples = byId<HTMLSelectElement>("examples");
const runButton = byId("run");
const shareButton = byId("share");
const notice = byId("notice");

const results = new Results(updateAddress);
const inputs = new Inputs({
  edited(source) {
    if (source === "pipeline") results.select({ step: LAST_STEP });
    notice.textContent = "";
    // What the present run still has to say is about other text.
    abandon();
    pendingStart = window.setTimeout(start, TYPING_PAUSE_MS);
    clearTimeout(pendingAddress);
    pendingAddress = window.setTimeout(updateAddress, TYPING_PAUSE_MS);
  },
  switched: updateAddress,
});

let engine: Engine | undefined;
let current: Run | undefined;
let pendingStart: number | undefined;
let pendingAddress: number | undefined;
let refresh: number | undefined;

function start(): void {
  abandon();
  const request = inputs.request;
  const chosen = EXAMPLES.findIndex((example) => SOURCES.every((source) => example[source] === request[source]));
  examples.value = String(chosen);
  if (!engine) return;
  const run = new Run();
  current = run;
  showStatus(run);
  refresh = window.setInterval(() => show(run), REFRESH_MS);
  engine.run(request, (event) => {
    if (event.kind === "passes") inputs.passes = event.passes;
    run.add(event);
    if (run.phase !== "running") {
      abandon();
      show(run);
    }
  });
}

function abandon(): void {
  clearTimeout(pendingStart);
  clearInterval(refresh);
  engine?.stop();
  current = undefined;
  runButton.textContent = "Run";
}

function stop(): void {
  const run = current;
  if (!run) return;
  abandon();
  run.phase = "stopped";
  show(run);
}

function show(run: Run): void {
  inputs.showProblems([...run.problems]);
  results.show(run);
  showStatus(run);
  runButton.textContent = run.phase === "running" ? "Stop" : "Run";
}

function showStatus(run: Run): void {
  const status = byId("status");
  // A screen reader would say it again.
  if (status.textContent !== run.summary) status.textContent = run.summary;
}

function load({ file, view, step, marksChanges, ...request }: State): void {
  clearTimeout(pendingAddress);
  inputs.load(request, file);
  results.select({ view, step, marksChanges });
  notice.textContent = "";
  start();
}

function loadExample(example: Example): void {
  load({ ...example, file: "ir", step: 1, marksChanges: results.selection.marksChanges });
}

async function loadAddress(): Promise<void> {
  if (location.hash.length <= 1) return loadExample(EXAMPLES[0]);
  try {
    load(await decode(location.hash));
  } catch {
    loadExample(EXAMPLES[0]);
    notice.textContent = "This link is cut short, damaged or too large, so here is an example instead.";
  }
}

/** Returns whether the address now holds the state. */
async function updateAddress(): Promise<boolean> {
  const fragment = await encode({ ...inputs.request, file: inputs.file, ...results.selection });
  const fits = fragment.length < LONGEST_LINK - location.href.length + location.hash.length;
  history.replaceState(null, "", fits ? fragment : "#");
  if (!fits) notice.textContent = "The text is too large for a link, so reloading the page will lose it.";
  return fits;
}

async function share(): Promise<void> {
  if (!(await updateAddress())) return;
  try {
    await navigator.clipboard.writeText(location.href);
    shareButton.textContent = "Copied";
    setTimeout(() => shareButton.replaceChildren("Copy link"), COPIED_MS);
  } catch {
    notice.textContent = "The browser keeps its clipboard from this page. The link is in the address bar.";
  }
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function onKey(event: KeyboardEvent): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    start();
  } else if (event.key === "Escape" && !event.defaultPrevented) {
    stop();
  }
}

async function main(): Promise<void> {
  const prompt = Object.assign(new Option("Examples…", "-1"), { disabled: true });
  examples.append(prompt, ...EXAMPLES.map((example, index) => new Option(example.title, String(index))));
  examples.addEventListener("change", () => {
    loadExample(EXAMPLES[Number(examples.value)] ?? EXAMPLES[0]);
    updateAddress();
  });
  runButton.addEventListener("click", () => (runButton.textContent === "Stop" ? stop() : start()));
  shareButton.addEventListener("click", share);
  byId("theme").addEventListener("click", switchTheme);
  addEventListener("keydown", onKey);
  addEventListener("hashchange", loadAddress);

  await loadAddress();
  try {
    engine = await Engine.load(byId("engine").textContent);
    start();
  } catch (error) {
    byId("status").textContent = `The compiler cannot start in this browser: ${error}`;
  }
}

main();
