// Puts the scripts, the styles, the examples and the engine into one page. `cargo xtask playground` runs this.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const { PLAYGROUND_ENGINE: enginePath, PLAYGROUND_PAGE: pagePath } = process.env;
if (!enginePath || !pagePath) {
  throw new Error("run `cargo xtask playground`, which builds the engine first");
}

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

/** The folders of the packages that end up in the page. */
const bundledPackages = new Set();

/**
 * @param {string} entry
 * @param {Record<string, unknown>} constants
 */
function bundle(entry, constants = {}) {
  const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
  const result = buildSync({ entryPoints: [entry], bundle: true, minify: true, write: false, metafile: true, define });
  for (const input of Object.keys(result.metafile.inputs)) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) bundledPackages.add(folder);
  }
  return result.outputFiles.map((file) => file.text).join("");
}

/** Their licences ask to go along with each copy. */
function licences() {
  const notices = [...bundledPackages].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/.*node_modules\//, "")}\n\n${read(`${folder}/${file}`)}`;
  });
  return [`Stratir\n\n${read("../LICENSE")}`, ...notices].join("\n\n");
}

/** @param {{ ir: string, irdl?: string, pdl?: string }} example */
function withTexts(example) {
  const text = (/** @type {string | undefined} */ name) => (name ? read(`examples/${name}`) : "");
  return { ...example, ir: text(example.ir), irdl: text(example.irdl), pdl: text(example.pdl) };
}

const script = bundle("src/main.ts", {
  EXAMPLES: JSON.parse(read("examples/index.json")).map(withTexts),
  WORKER_SOURCE: bundle("src/worker.ts"),
});
/** @type {Record<string, string>} */
const parts = {
  script,
  "script-hash": createHash("sha256").update(script).digest("base64"),
  style: bundle("src/style.css"),
  engine: gzipSync(readFileSync(enginePath)).toString("base64"),
  licences: licences(),
};
const page = read("src/page.html").replace(/\/\*\{([a-z-]+)\}\*\//g, (_, name) => parts[name] ?? "");
mkdirSync(dirname(pagePath), { recursive: true });
writeFileSync(pagePath, page);
