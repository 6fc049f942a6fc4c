// RUN: stratir opt %s --mlir-print-unique-ssa-ids | FileCheck %s --check-prefix=UNIQUE
// RUN: stratir opt %s --mlir-print-elementsattrs-with-hex-if-larger=2 | FileCheck %s --check-prefix=HEX
// RUN: stratir opt %s --mlir-elide-resource-strings-if-larger=14 | FileCheck %s --check-prefix=SHORT
// RUN: stratir opt %s --mlir-elide-resource-strings-if-larger=13 | FileCheck %s --check-prefix=NONE
// RUN: stratir opt %s --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PRETTY
// RUN: stratir opt %s --mlir-print-debuginfo --verify-roundtrip --cse -o %t
// RUN: stratir opt %s --mlir-print-debuginfo --disable-caches --mlir-print-assume-verified --cse | diff - %t
// RUN: stratir opt --list-passes | FileCheck %s --check-prefix=LIST
// RUN: stratir opt %s --cse --mlir-generate-reproducer=%t
// RUN: stratir opt %t | FileCheck %s --check-prefix=REPRODUCER

// LIST: --remove-dead-values
// REPRODUCER: pipeline: "builtin.module(cse)"

// UNIQUE:      func.func @first(%arg1: i32)
// UNIQUE-NEXT:   %c1_i32 = arith.constant
// UNIQUE-NEXT:   %1 = arith.addi
// PRETTY:      func.func @first(%arg0: i32 a.c:1:2 to :5)
// PRETTY-NEXT:   arith.constant 1 : i32 "f"(a.c:2:1) at b.c:3:4
// PRETTY-NEXT:   arith.addi {{.*}} i32 <"m">["x", "y"]
// PRETTY-NEXT:   return %0 : i32 [unknown]
func.func @first(%x: i32 loc("a.c":1:2 to :5)) -> i32 {
  %one = arith.constant 1 : i32 loc(callsite("f"("a.c":2:1) at "b.c":3:4))
  %sum = arith.addi %x, %one : i32 loc(fused<"m">["x", "y"])
  return %sum : i32 loc(unknown)
}

// UNIQUE:      func.func @second(%arg0: i32)
// UNIQUE-NEXT:   %0 = arith.addi
func.func @second(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

// HEX: dense<[1, 2]>
// HEX: dense<"0x010203">
memref.global @two : memref<2xi8> = dense<[1, 2]>
memref.global @three : memref<3xi8> = dense<[1, 2, 3]>

// SHORT:      builtin: {
// SHORT-NEXT:   short: "0x0100000001"
// SHORT-NEXT: }
// NONE:     dense_resource<long>
// NONE-NOT: resources
memref.global @a : memref<1xi8> = dense_resource<short>
memref.global @b : memref<2xi8> = dense_resource<long>
{-# dialect_resources: { builtin: { short: "0x0100000001", long: "0x010000000102" } } #-}
