// What all the text boxes share: their look, and the colours of each language.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { drawSelection, EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** The first rule that matches gives the token its tag. */
function language(comment: string, rules: [RegExp, keyof typeof tags | null][]): Extension {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: comment } },
    token(stream) {
      if (stream.match(comment)) {
        stream.skipToEnd();
        return "comment";
      }
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  });
}

const STRING = /^"(\\.|[^"\\])*"?/;
const NUMBER = /^-?(0x[\da-f]+|\d+(\.\d*)?(e[-+]?\d+)?)/i;

export const mlir = language("//", [
  [/^"\w+\.[\w.]+"(?=\()/, "keyword"],
  [STRING, "literal"],
  [/^%[\w$.-]+/, null],
  [/^[@^#][\w$.-]*/, "labelName"],
  [/^(![\w$.]+|([\d?]+x)*([su]?i\d+|b?f\d+|index)\b|(tensor|memref|vector|complex|tuple)(?=<))/, "typeName"],
  [NUMBER, "literal"],
  [/^x(?=[\d?])/, null],
  [/^([a-z_]\w*\.[\w.]+|(module|return|call)\b)/, "keyword"],
  [/^\w+/, null],
]);

export const llvm = language(";", [
  [STRING, "literal"],
  [/^%[\w$.-]+/, null],
  [/^([@!#][\w$.-]*|[\w.]+:)/, "labelName"],
  [/^(i\d+|ptr|void|half|float|double|label)\b/, "typeName"],
  [NUMBER, "literal"],
  [/^\w+/, "keyword"],
]);

export const wgsl = language("//", [
  [/^@\w+/, "labelName"],
  [/^([iuf](16|32|64)|bool|array|atomic|ptr|vec\d)\b/, "typeName"],
  [/^(fn|let|var|const|struct|if|else|loop|continuing|break|continue|return|switch|case|default)\b/, "keyword"],
  [/^\d[\w.]*/, "literal"],
  [/^\w+/, null],
]);

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)" },
  { tag: tags.keyword, color: "var(--op)" },
  { tag: tags.typeName, color: "var(--type)" },
  { tag: tags.literal, color: "var(--literal)" },
  { tag: tags.labelName, color: "var(--symbol)" },
]);

// Every colour is a variable of the page, so one theme serves light and dark.
const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { padding: "6px 0" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--faint)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "var(--selection)",
  },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: "var(--accent-wash)" },
  ".cm-gutters": { background: "var(--panel)", color: "var(--faint)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "36px", paddingRight: "8px" },
  ".cm-tooltip, .cm-panels": { background: "var(--raised)", color: "var(--text)", border: "1px solid var(--line)" },
  ".cm-button, .cm-textfield": { background: "var(--panel)", color: "inherit", border: "1px solid var(--line)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxWidth: "min(640px, 90vw)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--selection)", color: "inherit" },
  ".cm-completionDetail": { color: "var(--faint)", font: "12px system-ui, sans-serif" },
  ".cm-lintRange": { background: "none", textDecoration: "underline wavy var(--warning)", textUnderlineOffset: "3px" },
  ".cm-lintRange-error": { background: "var(--removed-wash)", textDecorationColor: "var(--error)" },
  ".cm-added": { background: "var(--added-wash)" },
  ".cm-removed": { background: "var(--removed-wash)" },
});

export function basics(label: string): Extension {
  return [
    theme,
    syntaxHighlighting(colours),
    drawSelection(),
    EditorView.contentAttributes.of({ "aria-label": label }),
  ];
}
