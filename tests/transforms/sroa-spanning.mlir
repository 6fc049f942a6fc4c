// RUN: stratir opt %s -O | FileCheck %s --implicit-check-not=llvm.alloca
// RUN: stratir run %s --sroa
// RUN: stratir run %s -O

// C passes a small struct as one integer, or as a pair of them.
module attributes {llvm.data_layout = "e-i64:64"} {
  // CHECK-LABEL: @swap_halves
  llvm.func @swap_halves(%both: i64) -> i64 attributes {no_inline} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %p = llvm.alloca %one x !llvm.struct<(i32, f32)> : (i32) -> !llvm.ptr
    llvm.store %both, %p : i64, !llvm.ptr
    %second = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
    %low = llvm.load %p : !llvm.ptr -> i32
    %high = llvm.load %second : !llvm.ptr -> i32
    llvm.store %high, %p : i32, !llvm.ptr
    llvm.store %low, %second : i32, !llvm.ptr
    %swapped = llvm.load %p : !llvm.ptr -> i64
    llvm.return %swapped : i64
  }

  // CHECK-LABEL: @pair
  llvm.func @pair(%a: i64, %b: i64) -> !llvm.struct<(i64, i64)> attributes {no_inline} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %p = llvm.alloca %one x !llvm.struct<(struct<(i64)>, i64)> : (i32) -> !llvm.ptr
    %second = llvm.getelementptr %p[8] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %a, %p : i64, !llvm.ptr
    llvm.store %b, %second : i64, !llvm.ptr
    %both = llvm.load %p : !llvm.ptr -> !llvm.struct<(i64, i64)>
    llvm.return %both : !llvm.struct<(i64, i64)>
  }

  llvm.func @main() -> i32 {
    %given = llvm.mlir.constant(0x1122334455667788 : i64) : i64
    %wanted = llvm.mlir.constant(0x5566778811223344 : i64) : i64
    %swapped = llvm.call @swap_halves(%given) : (i64) -> i64
    %both = llvm.call @pair(%given, %swapped) : (i64, i64) -> !llvm.struct<(i64, i64)>
    %second = llvm.extractvalue %both[1] : !llvm.struct<(i64, i64)>
    %is_wrong = llvm.icmp "ne" %second, %wanted : i64
    %status = llvm.zext %is_wrong : i1 to i32
    llvm.return %status : i32
  }
}
