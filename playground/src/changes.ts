// The difference between two steps.

import { diffArrays } from "diff";
import type { Changes, Mark } from "./protocol";

/** Past this, two texts are shown as wholly different. */
const TIME_LIMIT_MS = 1000;

/** One new op renumbers all the values after it, and one new loop indents all its body. Neither should hide the rest. */
function outline(line: string): string {
  return line.trimStart().replace(/(%arg|%|\^bb)\d+|(%[\w.-]+?)_\d+\b/g, "$1$2");
}

export function changes(before: string, after: string): Changes {
  const [oldLines, newLines] = [before.trimEnd().split("\n"), after.trimEnd().split("\n")];
  const parts = diffArrays(oldLines.map(outline), newLines.map(outline), { timeout: TIME_LIMIT_MS }) ?? [
    { removed: true, added: false, count: oldLines.length },
    { removed: false, added: true, count: newLines.length },
  ];
  const lines: string[] = [];
  const marks: Mark[] = [];
  let [oldIndex, newIndex] = [0, 0];
  for (const part of parts) {
    for (let count = 0; count < part.count; count++) {
      const oldLine = part.added ? undefined : oldLines[oldIndex++];
      const newLine = part.removed ? undefined : newLines[newIndex++];
      lines.push(newLine ?? oldLine ?? "");
      marks.push(markOf(oldLine, newLine));
    }
  }
  return { text: lines.join("\n"), marks };
}

function markOf(oldLine: string | undefined, newLine: string | undefined): Mark {
  if (oldLine === undefined) return "added";
  if (newLine === undefined) return "removed";
  return oldLine.trimStart() === newLine.trimStart() ? "same" : "renumbered";
}
