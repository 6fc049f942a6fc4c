// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

// A second edge to one block gets a block of its own only if its arguments differ.
// CHECK-LABEL: define i32 @edges(i32 %0, i32 %1) {
// CHECK-NEXT:    switch i32 %0, label %3 [
// CHECK-NEXT:      i32 -1, label %3
// CHECK-NEXT:      i32 2, label %edge.0
// CHECK-NEXT:    ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
// CHECK:       edge.0:
// CHECK-NEXT:    br label %3
// CHECK:         %4 = phi i32 [ %1, %edge.0 ], [ %0, %2 ], [ %0, %2 ]
// CHECK:         ret i32 poison
llvm.func @edges(%a: i32, %b: i32) -> i32 {
  llvm.switch %a : i32, ^join(%a : i32) [
    -1: ^join(%a : i32),
    2: ^join(%b : i32)
  ] {branch_weights = array<i32: 1, 2, 3>}
^join(%x: i32):
  llvm.return %x : i32
^unreached(%y: i32):
  llvm.return %y : i32
}

// CHECK-LABEL: define i32 @used_above(i32 %0) {
// CHECK:         ret i32 %4
// CHECK:         %4 = add nuw nsw i32 %0, 7
llvm.func @used_above(%a: i32) -> i32 {
  llvm.br ^define
^use:
  llvm.return %sum : i32
^define:
  %seven = llvm.mlir.constant(7 : i32) : i32
  %sum = llvm.add %a, %seven overflow<nsw, nuw> : i32
  llvm.br ^use
}

llvm.func @personality(...) -> i32
llvm.mlir.global external constant @type_info() : !llvm.ptr

// CHECK-LABEL: define i32 @catches(i32 %0) personality ptr @personality {
// CHECK-NEXT:    %2 = invoke i32 @used_above(i32 %0) to label %3 unwind label %4
// CHECK:         landingpad { ptr, i32 } cleanup catch ptr @type_info filter [1 x ptr] [ptr @type_info]
// CHECK-NEXT:    resume { ptr, i32 } %5
llvm.func @catches(%a: i32) -> i32 attributes {personality = @personality} {
  %info = llvm.mlir.addressof @type_info : !llvm.ptr
  %empty = llvm.mlir.undef : !llvm.array<1 x ptr>
  %filter = llvm.insertvalue %info, %empty[0] : !llvm.array<1 x ptr>
  %r = llvm.invoke @used_above(%a) to ^done unwind ^pad : (i32) -> i32
^done:
  llvm.return %r : i32
^pad:
  %e = llvm.landingpad cleanup (catch %info : !llvm.ptr) (filter %filter : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
  llvm.resume %e : !llvm.struct<(ptr, i32)>
}

// Two tags in one block name the same label.
// CHECK-LABEL: define void @jumps() {
// CHECK-NEXT:    indirectbr ptr blockaddress(@jumps, %tag.3), [label %tag.3]
// CHECK:       tag.3:
// CHECK-NEXT:    br label %tag.3, !llvm.loop ![[LOOP:[0-9]+]]
llvm.func @jumps() {
  %target = llvm.blockaddress <function = @jumps, tag = <id = 4>> : !llvm.ptr
  llvm.indirectbr %target : !llvm.ptr, [^there]
^there:
  llvm.blocktag <id = 3>
  llvm.blocktag <id = 4>
  llvm.br ^there {loop_annotation = #llvm.loop_annotation<unroll = <count = 4 : i32>>}
}

// CHECK-LABEL: define i64 @lowered(i64 %0) {
// CHECK-NEXT:    mul i64 %0, %0
func.func @lowered(%i: index) -> index {
  %square = arith.muli %i, %i : index
  return %square : index
}

// CHECK: ![[COUNT:[0-9]+]] = !{!"llvm.loop.unroll.count", i32 4}
// CHECK: ![[LOOP]] = distinct !{![[LOOP]], ![[COUNT]]}
