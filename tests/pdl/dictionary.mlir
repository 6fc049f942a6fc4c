// RUN: stratir opt %s --verify-roundtrip | FileCheck %s

// With no attributes to match, the braces are the op's own dictionary.
// CHECK: operation "a.b" {note}
pdl.pattern : benefit(1) {
  %op = operation "a.b" {note}
  rewrite %op with "native"
}
