// The right pane: the IR after each pass, and its translations.

import { defaultKeymap } from "@codemirror/commands";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, RangeSetBuilder, Text } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { badge, byId, Tabs } from "./dom";
import { basics, llvm, mlir, wgsl } from "./editor";
import type { Selection } from "./link";
import { type Changes, type Mark, type Step, VIEWS, type View } from "./protocol";
import type { Run } from "./run";

const TITLES: Record<View, string> = { passes: "Passes", llvm: "LLVM IR", wgsl: "WGSL" };
const LANGUAGES: Record<View, Extension> = { passes: mlir, llvm, wgsl };
const SIGNS: Record<Mark, string> = { same: "", added: "+", removed: "−", renumbered: "~" };
const BACKGROUNDS: Partial<Record<Mark, Decoration>> = {
  added: Decoration.line({ class: "cm-added" }),
  removed: Decoration.line({ class: "cm-removed" }),
};

export class Results {
  #selection: Selection = { view: "passes", step: 0, marksChanges: true };
  #run: Run | undefined;
  /** The latest run that had anything to show. It stays, dimmed, while the input has errors. */
  #shown: Run | undefined;
  /** What is in the viewer, which keeps its place for as long as this stays. */
  #subject = "";
  #contents: string | Changes = "";
  readonly #selected: () => void;
  readonly #viewer = new EditorView({ parent: byId("output") });
  readonly #marks = byId<HTMLInputElement>("marks");
  readonly #views = new Tabs(byId("views"), (index) => this.#choose({ view: VIEWS[index] ?? "passes" }));
  readonly #steps = new Tabs(byId("steps"), (step) => this.#choose({ step }));

  /** `selected` hears when the user chooses something else to see. */
  constructor(selected: () => void) {
    this.#selected = selected;
    this.#marks.addEventListener("change", () => this.#choose({ marksChanges: this.#marks.checked }));
    this.#render();
  }

  get selection(): Selection {
    return this.#selection;
  }

  /** It takes effect with the next run that is shown. */
  select(change: Partial<Selection>): void {
    this.#selection = { ...this.#selection, ...change };
  }

  show(run: Run): void {
    this.#run = run;
    if (run.steps.length > 0) this.#shown = run;
    this.#render();
  }

  #choose(change: Partial<Selection>): void {
    this.select(change);
    this.#render();
    this.#selected();
  }

  #render(): void {
    const { view, marksChanges } = this.#selection;
    const steps = this.#shown?.steps ?? [];
    const index = Math.min(this.#selection.step, steps.length - 1);
    const step = view === "passes" ? steps[index] : undefined;
    const output = view === "passes" ? undefined : this.#shown?.outputs[view];

    this.#views.show(
      VIEWS.map((each) => [TITLES[each]]),
      VIEWS.indexOf(view),
    );
    this.#steps.show(steps.map(label), index);
    this.#marks.checked = marksChanges;
    byId("steps").hidden = !step;
    byId("marking").hidden = view !== "passes";
    byId("results").classList.toggle("stale", this.#shown !== this.#run);
    byId("log").textContent = step?.log ?? "";
    byId("message").textContent = this.#message();

    const translation = output?.refused ? undefined : output?.text;
    const contents = (marksChanges ? step?.changes : undefined) ?? step?.text ?? translation ?? "";
    this.#display(`${view} ${index} ${step?.name}`, contents, LANGUAGES[view]);
  }

  #message(): string {
    const { view } = this.#selection;
    const run = this.#run;
    if (!run) return "";
    if (run.phase === "crashed") return `The compiler crashed, and starts anew at the next run. ${run.crash}`;
    if (run !== this.#shown && run.phase === "done") {
      return this.#shown ? "The input has errors. Below is the last result from before them." : "The input has errors.";
    }
    if (view === "passes") return "";
    const output = run.outputs[view];
    if (output) return output.refused ? `There is no ${TITLES[view]} for this module.\n${output.text}` : "";
    return run.phase === "running" ? "" : `There is no ${TITLES[view]}, since the run did not finish.`;
  }

  #display(subject: string, contents: string | Changes, language: Extension): void {
    if (subject === this.#subject && contents === this.#contents) return;
    const { text, marks } = typeof contents === "string" ? { text: contents.trim(), marks: undefined } : contents;
    const doc = Text.of(text.split("\n"));
    const extensions = [
      basics("Result"),
      language,
      marks ? marked(doc, marks) : text ? lineNumbers() : [],
      // A change may be at the far end of a long line.
      EditorView.lineWrapping,
      EditorState.readOnly.of(true),
      // A phone need not show its keyboard.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      highlightSelectionMatches(),
      keymap.of([...defaultKeymap, ...searchKeymap]),
    ];
    this.#viewer.setState(EditorState.create({ doc, extensions }));
    const firstChange = marks?.findIndex((mark) => mark !== "same") ?? 0;
    if (subject !== this.#subject) this.#scrollTo(doc.line(Math.max(firstChange, 0) + 1).from);
    [this.#subject, this.#contents] = [subject, contents];
  }

  /** The viewer's own way to scroll would move a narrow page too. */
  #scrollTo(position: number): void {
    const scroller = this.#viewer.scrollDOM;
    const { top } = this.#viewer.lineBlockAt(position);
    scroller.scrollTo(0, top < scroller.clientHeight / 2 ? 0 : top - scroller.clientHeight / 4);
  }
}

function label({ name, changes }: Step): (Node | string)[] {
  if (!changes) return [name];
  const count = (wanted: Mark) => changes.marks.filter((mark) => mark === wanted).length;
  const counted = (["added", "removed"] as const).filter((mark) => count(mark) > 0);
  const badges = counted.map((mark) => badge(mark, `${SIGNS[mark]}${count(mark)}`));
  if (badges.length > 0) return [name, ...badges];
  return [name, badge("", count("renumbered") > 0 ? `${SIGNS.renumbered}${count("renumbered")}` : "no change")];
}

/** A colour and, for those who cannot tell the colours apart, a sign in the gutter. */
function marked(doc: Text, marks: Mark[]): Extension {
  const lines = new RangeSetBuilder<Decoration>();
  marks.forEach((mark, index) => {
    const background = BACKGROUNDS[mark];
    const { from } = doc.line(index + 1);
    if (background) lines.add(from, from, background);
  });
  const formatNumber = (line: number) => SIGNS[marks[line - 1] ?? "same"];
  return [EditorView.decorations.of(lines.finish()), lineNumbers({ formatNumber })];
}
