// The page's handle on the worker.

import type { EngineEvent, Job, Request } from "./protocol";

declare const WORKER_SOURCE: string;

export class Engine {
  readonly #module: WebAssembly.Module;
  readonly #script = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  #worker: Worker | undefined;
  #isBusy = false;

  private constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  /** `packed` is the WebAssembly module, in gzip and then base64. */
  static async load(packed: string): Promise<Engine> {
    const { body } = await fetch(`data:application/gzip;base64,${packed}`);
    const bytes = await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    return new Engine(await WebAssembly.compile(bytes));
  }

  /** Stops any earlier run. The last event is `done` or `panic`, unless this run is stopped too. */
  run(request: Request, receive: (event: EngineEvent) => void): void {
    this.stop();
    this.#worker ??= new Worker(this.#script);
    this.#isBusy = true;
    const pass = (event: EngineEvent) => {
      if (event.kind === "done") this.#isBusy = false;
      if (event.kind === "panic") this.stop();
      receive(event);
    };
    this.#worker.onmessage = ({ data }: MessageEvent<EngineEvent>) => pass(data);
    this.#worker.onerror = (error) => pass({ kind: "panic", message: error.message ?? "Its worker did not start." });
    this.#worker.postMessage({ engine: this.#module, request } satisfies Job);
  }

  /** A running module cannot be interrupted, so its worker goes. */
  stop(): void {
    if (this.#isBusy && this.#worker) {
      this.#worker.onmessage = null;
      this.#worker.terminate();
      this.#worker = undefined;
    }
    this.#isBusy = false;
  }
}
