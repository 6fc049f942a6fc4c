// The page's whole state, as the fragment of its address. A browser never sends that to a server.

import { FILES, type File, type Request, SOURCES, VIEWS, type View } from "./protocol";

/** What the result pane shows. */
export interface Selection {
  view: View;
  /** 0 is the input. One past the end means the last. */
  step: number;
  marksChanges: boolean;
}

export interface State extends Request, Selection {
  file: File;
}

/** A later format gets another prefix, so that old links keep working. */
const PREFIX = "#v1=";
/** A short link can unpack to gigabytes. */
const MOST_BYTES = 8 << 20;

export async function encode(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Throws if the fragment is not what `encode` writes. */
export async function decode(fragment: string): Promise<State> {
  if (!fragment.startsWith(PREFIX)) throw new Error("the format is unknown");
  const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded());
  const state: State = await new Response(unpacked).json();
  const isValid =
    SOURCES.every((source) => typeof state[source] === "string") &&
    FILES.includes(state.file) &&
    VIEWS.includes(state.view) &&
    Number.isInteger(state.step) &&
    state.step >= 0 &&
    typeof state.marksChanges === "boolean";
  if (!isValid) throw new Error("a field is missing or wrong");
  return state;
}

function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  return new TransformStream({
    transform(chunk, controller) {
      total += chunk.length;
      if (total > MOST_BYTES) throw new Error("it is too large");
      controller.enqueue(chunk);
    },
  });
}
