// RUN: stratir opt %s --canonicalize --cse | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: %[[SUM:.*]] = llvm.mlir.constant(-56 : i8)
// CHECK-DAG: %[[QUOTIENT:.*]] = llvm.mlir.constant(-18 : i8)
// CHECK-DAG: %[[WIDE:.*]] = llvm.mlir.constant(200 : i64)
// CHECK-DAG: %[[LESS:.*]] = llvm.mlir.constant(true)
// CHECK: return %[[SUM]], %[[QUOTIENT]], %[[WIDE]], %[[LESS]]
func.func @constants() -> (i8, i8, i64, i1) {
  %hundred = llvm.mlir.constant(100 : i8) : i8
  %three = llvm.mlir.constant(3 : i8) : i8
  %sum = llvm.add %hundred, %hundred : i8
  %quotient = llvm.sdiv %sum, %three : i8
  %wide = llvm.zext %sum : i8 to i64
  %less = llvm.icmp "slt" %sum, %three : i8
  return %sum, %quotient, %wide, %less : i8, i8, i64, i1
}

// An attribute is cut or extended to the width of the result.
// CHECK-LABEL: @other_widths
// CHECK-DAG: %[[A:.*]] = llvm.mlir.constant(254 : i32)
// CHECK-DAG: %[[B:.*]] = llvm.mlir.constant(2 : i32)
// CHECK: return %[[A]], %[[B]], %arg0
func.func @other_widths(%x: i8) -> (i32, i32, i8) {
  %unsigned = llvm.mlir.constant(255 : ui8) : i32
  %signed = llvm.mlir.constant(255 : i8) : i32
  %true = llvm.mlir.constant(true) : i32
  %zero = llvm.mlir.constant(256 : index) : i8
  %a = llvm.add %unsigned, %signed : i32
  %b = llvm.add %true, %true : i32
  %c = llvm.add %zero, %x : i8
  return %a, %b, %c : i32, i32, i8
}

// CHECK-LABEL: @vectors
// CHECK: %[[R:.*]] = llvm.mlir.constant(dense<9> : vector<2xi8>)
// CHECK-NEXT: return %[[R]], %arg0
func.func @vectors(%x: vector<2xi8>) -> (vector<2xi8>, vector<2xi8>) {
  %three = llvm.mlir.constant(dense<3> : vector<2xi8>) : vector<2xi8>
  %zero = llvm.mlir.zero : vector<2xi8>
  %a = llvm.mul %three, %three : vector<2xi8>
  %b = llvm.or %x, %zero : vector<2xi8>
  %c = llvm.shufflevector %three, %b [2, 3] : vector<2xi8>
  return %a, %c : vector<2xi8>, vector<2xi8>
}

// CHECK-LABEL: @lanes
// CHECK-DAG: %[[A:.*]] = llvm.mlir.constant(dense<[2, 254]> : vector<2xi16>)
// CHECK-DAG: %[[B:.*]] = llvm.mlir.constant(dense<[true, false]> : vector<2xi1>)
// CHECK: return %[[A]], %[[B]]
func.func @lanes() -> (vector<2xi16>, vector<2xi1>) {
  %lanes = llvm.mlir.constant(dense<[1, -1]> : vector<2xi8>) : vector<2xi8>
  %sum = llvm.add %lanes, %lanes : vector<2xi8>
  %wide = llvm.zext %sum : vector<2xi8> to vector<2xi16>
  %greater = llvm.icmp "sgt" %sum, %lanes : vector<2xi8>
  return %wide, %greater : vector<2xi16>, vector<2xi1>
}

// CHECK-LABEL: @undefined
// CHECK: llvm.udiv
// CHECK: llvm.sdiv
// CHECK: llvm.srem
// CHECK: llvm.shl
func.func @undefined() -> (i8, i8, i8, i8) {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %least = llvm.mlir.constant(-128 : i8) : i8
  %minus = llvm.mlir.constant(-1 : i8) : i8
  %eight = llvm.mlir.constant(8 : i8) : i8
  %a = llvm.udiv %eight, %zero : i8
  %b = llvm.sdiv %least, %minus : i8
  %c = llvm.srem %least, %minus : i8
  %d = llvm.shl %minus, %eight : i8
  return %a, %b, %c, %d : i8, i8, i8, i8
}

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0, %arg1, %arg2
func.func @identities(%x: i32, %flag: i1, %float: f32) -> (i32, i1, f32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.sub %x, %x : i32
  %a = llvm.mul %one, %x : i32
  %b = llvm.and %a, %a : i32
  %c = llvm.ashr %b, %zero : i32
  %d = llvm.sext %c : i32 to i64
  %e = llvm.trunc %d : i64 to i32
  %f = llvm.bitcast %e : i32 to f32
  %g = llvm.bitcast %f : f32 to vector<2xi16>
  %h = llvm.bitcast %g : vector<2xi16> to i32
  %same = llvm.icmp "uge" %x, %x : i32
  %i = llvm.select %same, %h, %one : i1, i32
  %byte = llvm.zext %flag : i1 to i8
  %word = llvm.zext %byte : i8 to i32
  %set = llvm.icmp "ne" %word, %zero : i32
  %negated = llvm.fneg %float : f32
  %again = llvm.fneg %negated : f32
  return %i, %set, %again : i32, i1, f32
}

// CHECK-LABEL: @outer_flag_is_dropped
// CHECK-NEXT: llvm.zext %arg0 : i8 to i32
func.func @outer_flag_is_dropped(%x: i8) -> i32 {
  %a = llvm.zext %x : i8 to i16
  %b = llvm.zext nneg %a : i16 to i32
  return %b : i32
}

// CHECK-LABEL: @freeze
// CHECK-NEXT: llvm.mlir.poison
// CHECK-NEXT: %[[R:.*]] = llvm.freeze
// CHECK-NEXT: return %[[R]]
func.func @freeze() -> i8 {
  %poison = llvm.mlir.poison : i8
  %a = llvm.freeze %poison : i8
  %b = llvm.freeze %a : i8
  return %b : i8
}

// CHECK-LABEL: @slot_is_not_null
// CHECK-NEXT: %[[R:.*]] = llvm.mlir.constant(false)
// CHECK-NEXT: return %[[R]]
func.func @slot_is_not_null(%size: i32) -> i1 {
  %slot = llvm.alloca %size x i8 : (i32) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %equal = llvm.icmp "eq" %null, %slot : !llvm.ptr
  return %equal : i1
}

// CHECK-LABEL: @addresses
// CHECK: %[[A:.*]] = llvm.getelementptr %arg0[-1] :
// CHECK-NEXT: %[[B:.*]] = llvm.getelementptr %arg0[%{{.*}}] :
// CHECK-NEXT: return %arg0, %[[A]], %[[A]], %[[B]]
func.func @addresses(%base: !llvm.ptr) -> (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %minus = llvm.mlir.constant(true) : i1
  %large = llvm.mlir.constant(4294967296 : i64) : i64
  %a = llvm.getelementptr %base[%zero, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<2 x i8>
  %b = llvm.getelementptr %base[%minus] : (!llvm.ptr, i1) -> !llvm.ptr, i8
  %c = "llvm.getelementptr"(%base) <{elem_type = i8, rawConstantIndices = array<i32: -1>}> : (!llvm.ptr) -> !llvm.ptr
  %d = llvm.getelementptr %base[%large] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  return %a, %b, %c, %d : !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr
}

!row = !llvm.array<2 x i8>
!grid = !llvm.array<2 x !row>

// CHECK-LABEL: @aggregates
// CHECK-NEXT: %[[THREE:.*]] = llvm.mlir.constant(3 : i8)
// CHECK-NEXT: %[[A:.*]] = llvm.insertvalue %arg2, %arg0[0, 0]
// CHECK-NEXT: %[[B:.*]] = llvm.extractvalue %arg1[0]
// CHECK-NEXT: %[[C:.*]] = llvm.extractvalue %[[A]][0]
// CHECK-NEXT: %[[D:.*]] = llvm.extractvalue %arg0[0, 1]
// CHECK-NEXT: return %arg2, %[[B]], %[[C]], %[[D]], %[[THREE]]
func.func @aggregates(%grid: !grid, %row: !row, %x: i8) -> (i8, i8, !row, i8, i8) {
  %table = llvm.mlir.constant(dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>) : !grid
  %first = llvm.insertvalue %x, %grid[0, 0] : !grid
  %second = llvm.insertvalue %row, %first[1] : !grid
  %a = llvm.extractvalue %second[0, 0] : !grid
  %b = llvm.extractvalue %second[1, 0] : !grid
  %c = llvm.extractvalue %second[0] : !grid
  %d = llvm.extractvalue %c[1] : !row
  %e = llvm.extractvalue %table[1, 0] : !grid
  return %a, %b, %c, %d, %e : i8, i8, !row, i8, i8
}

// CHECK-LABEL: @effects
// CHECK-NEXT: llvm.load volatile
// CHECK-NEXT: llvm.load %arg0 atomic monotonic
// CHECK-NEXT: return
func.func @effects(%address: !llvm.ptr, %x: i32) {
  %slot = llvm.alloca %x x i8 : (i32) -> !llvm.ptr
  %quotient = llvm.sdiv %x, %x : i32
  %a = llvm.load %address : !llvm.ptr -> i32
  %b = llvm.load volatile %address : !llvm.ptr -> i32
  %c = llvm.load %address atomic unordered {alignment = 4} : !llvm.ptr -> i32
  %d = llvm.load %address atomic monotonic {alignment = 4} : !llvm.ptr -> i32
  return
}

// CHECK-LABEL: @branches
// CHECK-NOT: llvm.cond_br
// CHECK-NOT: llvm.switch
// CHECK-NOT: llvm.unreachable
// CHECK: return
func.func @branches(%x: i8) -> i8 {
  %false = llvm.mlir.constant(false) : i1
  %key = llvm.mlir.constant(255 : i32) : i8
  llvm.cond_br %false weights([1, 2]), ^never, ^next
^next:
  llvm.switch %key : i8, ^never [1: ^never, -1: ^exit(%x : i8)]
^exit(%result: i8):
  return %result : i8
^never:
  llvm.unreachable
}

// CHECK-LABEL: @annotated_loop
// CHECK: llvm.cond_br {{.*}} {loop_annotation
func.func @annotated_loop() {
  %false = llvm.mlir.constant(false) : i1
  llvm.br ^loop
^loop:
  llvm.cond_br %false, ^loop, ^exit {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^exit:
  return
}

// A folded branch must not take away a block whose address is known.
// CHECK-LABEL: @tagged_block
// CHECK: llvm.blocktag
llvm.func @tagged_block() -> !llvm.ptr {
  %false = llvm.mlir.constant(false) : i1
  %address = llvm.blockaddress <function = @tagged_block, tag = <id = 0>> : !llvm.ptr
  llvm.cond_br %false, ^tagged, ^exit
^tagged:
  llvm.blocktag <id = 0>
  llvm.br ^exit
^exit:
  llvm.return %address : !llvm.ptr
}
