// What the page, the worker and the engine say to each other. `crates/stratir-playground/src/protocol.rs` has the
// engine's side.

export const FILES = ["ir", "irdl", "pdl"] as const;
export type File = (typeof FILES)[number];

export const SOURCES = [...FILES, "pipeline"] as const;
export type Source = (typeof SOURCES)[number];

export type Request = Record<Source, string>;

export const VIEWS = ["passes", "llvm", "wgsl"] as const;
export type View = (typeof VIEWS)[number];
export type Target = Exclude<View, "passes">;

export interface Problem {
  file: Source;
  from: number;
  to: number;
  severity: "error" | "warning" | "info";
  message: string;
}

export interface Pass {
  name: string;
  summary: string;
}

export interface Step {
  kind: "step";
  name: string;
  text: string;
  log: string;
  /** The worker adds this to each step but the first. */
  changes?: Changes;
}

export type Mark = "same" | "added" | "removed" | "renumbered";

/** The lines of two steps in one text, with a mark for each. */
export interface Changes {
  text: string;
  marks: Mark[];
}

export interface Output {
  kind: "output";
  target: Target;
  text: string;
  refused: boolean;
}

export type EngineEvent =
  | { kind: "passes"; passes: Pass[] }
  | { kind: "problems"; problems: Problem[] }
  | Step
  | Output
  | { kind: "panic"; message: string }
  | { kind: "done" };

export interface Job {
  engine: WebAssembly.Module;
  request: Request;
}
