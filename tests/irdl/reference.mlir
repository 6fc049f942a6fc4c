// RUN: stratir doc --irdl-file=%S/Inputs/shapes.irdl | FileCheck %s

// CHECK-NOT:  arith
// CHECK:      # The `geo` dialect
// CHECK:      ### `geo.draw`
// CHECK:      | `points` | operand | `list: a !geo.point` |
// CHECK:      ### `geo.make`
// CHECK-EMPTY:
// CHECK-NEXT: Makes a point.
// CHECK:      geo.make `(` $x `,` $y `)` attr-dict `:` type($x)
// CHECK:      Traits: `Pure`
// CHECK:      ### `!geo.point`
// CHECK:      A point whose coordinates are floats.
// CHECK:      | `coordinate` | parameter | `f32 or f64` |
// CHECK:      ### `#geo.colour`
