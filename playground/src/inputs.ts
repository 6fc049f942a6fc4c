// The left pane: the editors, the pipeline box and the list of problems.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { badge, byId, element, Tabs } from "./dom";
import { basics, mlir } from "./editor";
import { FILES, type File, type Pass, type Problem, type Request, SOURCES, type Source } from "./protocol";

const TITLES: Record<Source, string> = { ir: "IR", irdl: "Dialect", pdl: "Patterns", pipeline: "Pipeline" };
const HINTS: Record<Source, string> = {
  ir: "MLIR text, of any stock dialect or of your own.",
  irdl: "Define dialects in IRDL here, and use their ops under IR.",
  pdl: "Write patterns in PDL here, and put apply-pdl in the pipeline.",
  pipeline: "canonicalize, func.func(cse)",
};

interface Listener {
  /** The user has changed a text. */
  edited(source: Source): void;
  switched(): void;
}

export class Inputs {
  /** What the pipeline box completes. */
  passes: Pass[] = [];
  #file: File = "ir";
  #problems: Problem[] = [];
  readonly #listener: Listener;
  readonly #views: Record<Source, EditorView>;
  readonly #tabs = new Tabs(byId("files"), (index) => this.#switchTo(FILES[index] ?? "ir"));

  constructor(listener: Listener) {
    this.#listener = listener;
    const code = [mlir, lineNumbers(), bracketMatching(), highlightSelectionMatches(), keymap.of(searchKeymap)];
    const inOwnBox = (file: File) => this.#create(file, byId("editors").appendChild(element("div", "")), code);
    const completion = autocompletion({ override: [(context) => this.#complete(context)], icons: false });
    this.#views = {
      ir: inOwnBox("ir"),
      irdl: inOwnBox("irdl"),
      pdl: inOwnBox("pdl"),
      pipeline: this.#create("pipeline", byId("pipeline"), [EditorView.lineWrapping, completion]),
    };
  }

  get file(): File {
    return this.#file;
  }

  get request(): Request {
    const text = (source: Source) => this.#views[source].state.doc.toString();
    return { ir: text("ir"), irdl: text("irdl"), pdl: text("pdl"), pipeline: text("pipeline") };
  }

  /** Each editor can undo this, so choosing an example loses nothing. */
  load(request: Request, file: File): void {
    for (const source of SOURCES) {
      const view = this.#views[source];
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: request[source] },
        annotations: [Transaction.remote.of(true), isolateHistory.of("full")],
        selection: { anchor: 0 },
        scrollIntoView: true,
      });
    }
    this.#file = file;
    this.showProblems([]);
  }

  /** They must be about the present texts. */
  showProblems(problems: Problem[]): void {
    this.#problems = problems;
    for (const source of SOURCES) {
      const view = this.#views[source];
      const own = problems.filter((problem) => problem.file === source);
      view.dispatch(setDiagnostics(view.state, own));
    }
    byId("problems").replaceChildren(...problems.map((problem) => this.#listItem(problem)));
    this.#showTabs();
  }

  #create(source: Source, parent: HTMLElement, extensions: Extension): EditorView {
    const onEdit = EditorView.updateListener.of((update) => {
      if (update.docChanged && !update.transactions.some((each) => each.annotation(Transaction.remote))) {
        this.#listener.edited(source);
      }
    });
    // Mod-Enter is the page's, and Tab is left free to move the focus.
    const editing = defaultKeymap.filter((binding) => binding.key !== "Mod-Enter");
    const keys = keymap.of([...editing, ...historyKeymap, { key: "F8", run: nextDiagnostic }]);
    const common = [basics(TITLES[source]), placeholder(HINTS[source]), history(), keys, onEdit];
    return new EditorView({ parent, extensions: [extensions, common] });
  }

  #complete(context: CompletionContext) {
    const word = context.matchBefore(/[\w.-]*/);
    const isInOptions = /\{[^}]*$/.test(context.state.sliceDoc(0, context.pos));
    if (!word || isInOptions || (!word.text && !context.explicit)) return null;
    const options = this.passes.map((pass) => ({ label: pass.name, detail: pass.summary }));
    return { from: word.from, options, validFor: /^[\w.-]*$/ };
  }

  #listItem(problem: Problem): HTMLElement {
    const view = this.#views[problem.file];
    const line = view.state.doc.lineAt(problem.from);
    const place = `${TITLES[problem.file]} ${line.number}:${problem.from - line.from + 1} ${problem.severity}: `;
    const button = element("button", "", element("span", problem.severity, place), problem.message);
    button.addEventListener("click", () => {
      if (problem.file !== "pipeline") this.#switchTo(problem.file);
      view.dispatch({ selection: { anchor: Math.min(problem.from, view.state.doc.length) }, scrollIntoView: true });
      view.focus();
    });
    return element("li", "", button);
  }

  #switchTo(file: File): void {
    this.#file = file;
    this.#showTabs();
    this.#listener.switched();
  }

  #showTabs(): void {
    const labels = FILES.map((file) => {
      const errors = this.#problems.filter((problem) => problem.file === file && problem.severity === "error").length;
      if (errors > 0) return [TITLES[file], badge("errors", errors === 1 ? "1 error" : `${errors} errors`)];
      return file === "ir" ? [TITLES[file]] : [TITLES[file], badge("", file.toUpperCase())];
    });
    this.#tabs.show(labels, FILES.indexOf(this.#file));
    for (const file of FILES) {
      this.#views[file].dom.parentElement?.toggleAttribute("hidden", file !== this.#file);
    }
  }
}
