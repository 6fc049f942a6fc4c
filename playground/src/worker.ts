// Runs the engine, away from the page's thread.

import { changes } from "./changes";
import type { EngineEvent, Job } from "./protocol";

/** See `crates/stratir-playground/src/exports.rs`. */
interface Exports {
  memory: WebAssembly.Memory;
  reserve_request(length: number): number;
  answer_request(): void;
}

self.onmessage = async ({ data: job }: MessageEvent<Job>) => {
  try {
    await answer(job);
  } catch (trap) {
    postMessage({ kind: "panic", message: explain(trap) } satisfies EngineEvent);
  }
};

// Each job gets a new instance, since one never gives memory back.
async function answer({ engine, request }: Job): Promise<void> {
  let previous: string | undefined;
  const receive_event = (start: number, length: number) => {
    const event: EngineEvent = JSON.parse(new TextDecoder().decode(bytesAt(start, length)));
    if (event.kind === "step") {
      event.changes = previous === undefined ? undefined : changes(previous, event.text);
      previous = event.text;
    }
    postMessage(event);
  };
  const instance = await WebAssembly.instantiate(engine, { worker: { receive_event } });
  const exports = instance.exports as unknown as Exports;
  // An address above 2 GB arrives as a negative number.
  const bytesAt = (start: number, length: number) => new Uint8Array(exports.memory.buffer, start >>> 0, length);

  // Half of a surrogate pair is no text, and the engine would refuse its escape.
  const json = JSON.stringify(request, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );
  const bytes = new TextEncoder().encode(json);
  bytesAt(exports.reserve_request(bytes.length), bytes.length).set(bytes);
  exports.answer_request();
}

/** A panic has sent its own message before its trap, so what is left is a want of stack or of memory. */
function explain(trap: unknown): string {
  const cause = trap instanceof WebAssembly.RuntimeError ? "It may have run out of memory" : "It ran out of room";
  return `${cause} (${trap}).`;
}
