// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: llvm.func @expect
// CHECK-NEXT:    llvm.return %arg0
llvm.func @expect(%b: i1) -> i1 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %int = llvm.zext %b : i1 to i32
  %long = llvm.sext %int : i32 to i64
  %r = llvm.icmp "ne" %long, %zero : i64
  llvm.return %r : i1
}

// The flag held only for the masked value.
// CHECK-LABEL: llvm.func @masked
// CHECK-NEXT:    llvm.trunc %arg0 : i64 to i8
llvm.func @masked(%x: i64) -> i8 {
  %mask = llvm.mlir.constant(255 : i64) : i64
  %low = llvm.and %x, %mask : i64
  %r = llvm.trunc %low overflow<nuw> : i64 to i8
  llvm.return %r : i8
}

// CHECK-LABEL: llvm.func @needless_mask
// CHECK-NEXT:    %[[WIDE:.*]] = llvm.zext
// CHECK-NEXT:    llvm.return %[[WIDE]]
llvm.func @needless_mask(%x: i8) -> i32 {
  %mask = llvm.mlir.constant(511 : i32) : i32
  %wide = llvm.zext %x : i8 to i32
  %r = llvm.and %wide, %mask : i32
  llvm.return %r : i32
}

llvm.func @take(i1, i1, i1, i1)

// CHECK-LABEL: llvm.func @ranges
// CHECK-DAG:     %[[TRUE:.*]] = llvm.mlir.constant(true)
// CHECK-DAG:     %[[FALSE:.*]] = llvm.mlir.constant(false)
// CHECK:         %[[UNSIGNED:.*]] = llvm.icmp "ult"
// CHECK:         %[[EDGE:.*]] = llvm.icmp "slt"
// CHECK:         llvm.call @take(%[[TRUE]], %[[FALSE]], %[[UNSIGNED]], %[[EDGE]])
llvm.func @ranges(%x: i8) {
  %most = llvm.mlir.constant(127 : i32) : i32
  %beyond = llvm.mlir.constant(128 : i32) : i32
  %wide = llvm.sext %x : i8 to i32
  %always = llvm.icmp "slt" %wide, %beyond : i32
  %never = llvm.icmp "eq" %wide, %beyond : i32
  %unsigned = llvm.icmp "ult" %wide, %beyond : i32
  %edge = llvm.icmp "slt" %wide, %most : i32
  llvm.call @take(%always, %never, %unsigned, %edge) : (i1, i1, i1, i1) -> ()
  llvm.return
}
