// RUN: stratir run %s | FileCheck %s
// RUN: stratir translate --mlir-to-llvmir %s -o %t.ll
// RUN: stratir run %t.ll | FileCheck %s

// Machine code and LLVM IR get the same value from each initializer.

// Signed and unsigned division.
// CHECK: {{^}}-12{{$}}
llvm.mlir.global internal @division() : i64 {
  %a = llvm.mlir.constant(-7 : i64) : i64
  %b = llvm.mlir.constant(2 : i64) : i64
  %q = llvm.sdiv %a, %b : i64
  %r = llvm.urem %a, %b : i64
  %s = llvm.shl %q, %b : i64
  %0 = llvm.intr.smin(%s, %r) : (i64, i64) -> i64
  llvm.return %0 : i64
}

// Half floats, which only the evaluator can compute with.
// CHECK: {{^}}12{{$}}
llvm.mlir.global internal @floats() : i64 {
  %a = llvm.mlir.constant(-7 : i32) : i32
  %b = llvm.mlir.constant(2.0 : f16) : f16
  %x = llvm.sitofp %a : i32 to f16
  %q = llvm.fdiv %x, %b : f16
  %n = llvm.fneg %q : f16
  %w = llvm.fpext %n : f16 to f64
  %m = llvm.fmul %w, %w : f64
  %0 = llvm.fptoui %m : f64 to i64
  llvm.return %0 : i64
}

// Comparisons, and a choice between aggregates.
// CHECK: {{^}}3{{$}}
llvm.mlir.global internal @choice() : i64 {
  %a = llvm.mlir.constant(-1 : i8) : i8
  %b = llvm.mlir.constant(1 : i8) : i8
  %nan = llvm.mlir.constant(0x7FC00000 : f32) : f32
  %less = llvm.icmp "slt" %a, %b : i8
  %odd = llvm.fcmp "une" %nan, %nan : f32
  %both = llvm.and %less, %odd : i1
  %yes = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : tensor<2x2xi64>) : !llvm.array<2 x array<2 x i64>>
  %no = llvm.mlir.zero : !llvm.array<2 x array<2 x i64>>
  %list = llvm.select %both, %yes, %no : i1, !llvm.array<2 x array<2 x i64>>
  %0 = llvm.extractvalue %list[1, 0] : !llvm.array<2 x array<2 x i64>>
  llvm.return %0 : i64
}

// A member that was replaced whole, and then in part.
// CHECK: {{^}}57{{$}}
llvm.mlir.global internal @members() : i64 {
  %zero = llvm.mlir.zero : !llvm.struct<(i8, array<2 x i64>)>
  %pair = llvm.mlir.constant(dense<[50, 6]> : tensor<2xi64>) : !llvm.array<2 x i64>
  %seven = llvm.mlir.constant(7 : i64) : i64
  %a = llvm.insertvalue %pair, %zero[1] : !llvm.struct<(i8, array<2 x i64>)>
  %b = llvm.insertvalue %seven, %a[1, 1] : !llvm.struct<(i8, array<2 x i64>)>
  %inner = llvm.extractvalue %b[1] : !llvm.struct<(i8, array<2 x i64>)>
  %x = llvm.extractvalue %inner[0] : !llvm.array<2 x i64>
  %y = llvm.extractvalue %inner[1] : !llvm.array<2 x i64>
  %0 = llvm.add %x, %y : i64
  llvm.return %0 : i64
}

// Lane by lane, and across lanes.
// CHECK: {{^}}9{{$}}
llvm.mlir.global internal @lanes() : i64 {
  %a = llvm.mlir.constant(dense<[1, 2, 3, 4]> : vector<4xi32>) : vector<4xi32>
  %b = llvm.mlir.constant(dense<3> : vector<4xi32>) : vector<4xi32>
  %two = llvm.mlir.constant(2 : i32) : i32
  %square = llvm.mul %a, %a : vector<4xi32>
  %small = llvm.icmp "ult" %a, %b : vector<4xi32>
  %mixed = llvm.select %small, %b, %square : vector<4xi1>, vector<4xi32>
  %back = llvm.shufflevector %a, %mixed [7, 0, 6, -1] : vector<4xi32>
  %lane = llvm.extractelement %back[%two : i32] : vector<4xi32>
  %0 = llvm.zext %lane : i32 to i64
  llvm.return %0 : i64
}

// The first lane is the lowest.
// CHECK: {{^}}768{{$}}
llvm.mlir.global internal @regrouped() : i64 {
  %rest = llvm.mlir.constant(dense<0> : vector<8xi8>) : vector<8xi8>
  %byte = llvm.mlir.constant(3 : i8) : i8
  %at = llvm.mlir.constant(1 : i32) : i32
  %bytes = llvm.insertelement %byte, %rest[%at : i32] : vector<8xi8>
  %0 = llvm.bitcast %bytes : vector<8xi8> to i64
  llvm.return %0 : i64
}

// Sparse elements.
// CHECK: {{^}}-8{{$}}
llvm.mlir.global internal @sparse() : i64 {
  %all = llvm.mlir.constant(sparse<[[0, 1], [1, 1]], [5, 8]> : tensor<2x2xi64>) : !llvm.array<2 x array<2 x i64>>
  %x = llvm.extractvalue %all[1, 0] : !llvm.array<2 x array<2 x i64>>
  %y = llvm.extractvalue %all[1, 1] : !llvm.array<2 x array<2 x i64>>
  %0 = llvm.sub %x, %y : i64
  llvm.return %0 : i64
}

// A complex number is two scalars.
// CHECK: {{^}}3{{$}}
llvm.mlir.global internal @complex() : i64 {
  %all = llvm.mlir.constant(dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i64>>) : !llvm.array<2 x struct<(i64, i64)>>
  %0 = llvm.extractvalue %all[1, 0] : !llvm.array<2 x struct<(i64, i64)>>
  llvm.return %0 : i64
}

// An address passes through an aggregate and a choice, and keeps its offset.
// CHECK: {{^}}30{{$}}
llvm.mlir.global internal @table(dense<[10, 20, 30]> : tensor<3xi64>) : !llvm.array<3 x i64>
llvm.mlir.global internal @address() : !llvm.ptr {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %true = llvm.mlir.constant(true) : i1
  %eight = llvm.mlir.constant(8 : i64) : i64
  %four = llvm.mlir.constant(4 : i64) : i64
  %two = llvm.udiv %eight, %four : i64
  %last = llvm.getelementptr %table[%two] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %empty = llvm.mlir.poison : !llvm.struct<(i8, ptr)>
  %held = llvm.insertvalue %last, %empty[1] : !llvm.struct<(i8, ptr)>
  %again = llvm.extractvalue %held[1] : !llvm.struct<(i8, ptr)>
  %0 = llvm.select %true, %again, %null : i1, !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

llvm.mlir.global internal constant @format("%ld\0A\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @print(%address: !llvm.ptr) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %value = llvm.load %address : !llvm.ptr -> i64
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func @main() -> i32 {
  %division = llvm.mlir.addressof @division : !llvm.ptr
  llvm.call @print(%division) : (!llvm.ptr) -> ()
  %floats = llvm.mlir.addressof @floats : !llvm.ptr
  llvm.call @print(%floats) : (!llvm.ptr) -> ()
  %choice = llvm.mlir.addressof @choice : !llvm.ptr
  llvm.call @print(%choice) : (!llvm.ptr) -> ()
  %members = llvm.mlir.addressof @members : !llvm.ptr
  llvm.call @print(%members) : (!llvm.ptr) -> ()
  %lanes = llvm.mlir.addressof @lanes : !llvm.ptr
  llvm.call @print(%lanes) : (!llvm.ptr) -> ()
  %regrouped = llvm.mlir.addressof @regrouped : !llvm.ptr
  llvm.call @print(%regrouped) : (!llvm.ptr) -> ()
  %sparse = llvm.mlir.addressof @sparse : !llvm.ptr
  llvm.call @print(%sparse) : (!llvm.ptr) -> ()
  %complex = llvm.mlir.addressof @complex : !llvm.ptr
  llvm.call @print(%complex) : (!llvm.ptr) -> ()
  %address = llvm.mlir.addressof @address : !llvm.ptr
  %target = llvm.load %address : !llvm.ptr -> !llvm.ptr
  llvm.call @print(%target) : (!llvm.ptr) -> ()
  %status = llvm.mlir.constant(0 : i32) : i32
  llvm.return %status : i32
}
