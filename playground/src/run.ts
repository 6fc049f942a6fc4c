// All that one run of the engine has said so far.

import type { EngineEvent, Output, Problem, Step, Target } from "./protocol";

export class Run {
  readonly problems: Problem[] = [];
  readonly steps: Step[] = [];
  readonly outputs: Partial<Record<Target, Output>> = {};
  phase: "running" | "done" | "stopped" | "crashed" = "running";
  crash = "";
  readonly #start = performance.now();
  #milliseconds = 0;

  add(event: EngineEvent): void {
    this.#milliseconds = performance.now() - this.#start;
    switch (event.kind) {
      case "problems":
        this.problems.push(...event.problems);
        break;
      case "step":
        this.steps.push(event);
        break;
      case "output":
        this.outputs[event.target] = event;
        break;
      case "panic":
        this.phase = "crashed";
        this.crash = event.message;
        break;
      case "done":
        this.phase = "done";
        break;
    }
  }

  get summary(): string {
    if (this.phase !== "done") {
      return { running: "Running…", stopped: "Stopped", crashed: "The compiler crashed" }[this.phase];
    }
    const errors = this.problems.filter((problem) => problem.severity === "error").length;
    if (errors > 0) return errors === 1 ? "1 error" : `${errors} errors`;
    return `Done in ${Math.round(this.#milliseconds)} ms`;
  }
}
