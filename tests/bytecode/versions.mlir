// RUN: stratir opt %s --allow-unregistered-dialect --mlir-print-debuginfo -o %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=0 \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=1 \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=2 \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=3 \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=4 \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: stratir opt %s --allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=5 \
// RUN:   | stratir opt --allow-unregistered-dialect --mlir-print-debuginfo | diff - %t
// RUN: not stratir opt %s --emit-bytecode --emit-bytecode-version=7 2>&1 | FileCheck %s --check-prefix=NEWER
// RUN: not stratir opt %s --emit-bytecode-version=5 2>&1 | FileCheck %s --check-prefix=ALONE

// NEWER: `--emit-bytecode-version` is from 0 to 6, not `7`
// ALONE: `--emit-bytecode-version` needs `--emit-bytecode`

func.func @branches(%flag: i1, %a: i32 loc(unknown), %buffer: memref<?x8xf32>) -> i32 {
  %sum = llvm.add %a, %a : i32
  cf.cond_br %flag, ^use(%a, %sum : i32, i32), ^define
^last:
  return %late : i32
^use(%x: i32, %y: i32):
  %chosen = scf.if %flag -> i32 {
    %doubled = arith.addi %x, %y overflow<nsw> : i32
    scf.yield %doubled : i32
  } else {
    scf.yield %x : i32
  }
  "t.both"(%x, %chosen) ({
    "t.use"(%x, %y, %x) : (i32, i32, i32) -> ()
  }, {}) {note = "kept"} : (i32, i32) -> ()
  cf.br ^define
^define:
  %late = arith.muli %a, %a : i32
  %view = memref.subview %buffer[0, 0] [2, 4] [1, 1] : memref<?x8xf32> to memref<2x4xf32, strided<[8, 1]>>
  cf.br ^last
}

module @inner {
  %0 = "t.cycle"(%1) : (i8) -> i8
  %1 = "t.cycle"(%0) : (i8) -> i8
  "undotted"() : () -> ()
}
