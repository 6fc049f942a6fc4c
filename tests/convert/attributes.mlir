// RUN: stratir opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func fastcc @callee(%arg0: !llvm.ptr {llvm.byval = i64}, %arg1: i8 {llvm.signext})
// CHECK-SAME:    -> (i8 {llvm.zeroext})
// CHECK: llvm.func @_mlir_ciface_callee(%arg0: !llvm.ptr {llvm.byval = i64}, %arg1: i8 {llvm.signext})
// CHECK-SAME:    -> (i8 {llvm.zeroext})
// CHECK-NEXT:    llvm.call fastcc @callee({{.*}}) : (!llvm.ptr {llvm.byval = i64}, i8 {llvm.signext})
func.func @callee(%p: !llvm.ptr {llvm.byval = index}, %x: i8 {llvm.signext}) -> (i8 {llvm.zeroext})
    attributes {CConv = #llvm.cconv<fastcc>, llvm.emit_c_interface} {
  return %x : i8
}

// CHECK-LABEL: llvm.func @calls
// CHECK: llvm.call fastcc @callee(%arg0, %arg1) {my.note} : (!llvm.ptr, i8 {llvm.signext}) -> i8
// CHECK: llvm.call %arg2(%arg1) : !llvm.ptr, (i8 {llvm.signext}) -> (i8 {llvm.zeroext})
func.func @calls(%p: !llvm.ptr, %x: i8, %f: (i8) -> i8) {
  %0 = "func.call"(%p, %x) <{callee = @callee, arg_attrs = [{}, {llvm.signext}]}> {my.note} : (!llvm.ptr, i8) -> i8
  %1 = "func.call_indirect"(%f, %x) <{arg_attrs = [{llvm.signext}], res_attrs = [{llvm.zeroext}]}>
      : ((i8) -> i8, i8) -> i8
  return
}

// A memref's attributes go to the pointer to its elements.
// CHECK-LABEL: llvm.func @reads(%arg0: !llvm.ptr, %arg1: !llvm.ptr {llvm.noalias, my.name = "a"}, %arg2: i64)
// CHECK: llvm.load {{.*}}nontemporal
func.func @reads(%m: memref<f32> {llvm.noalias, my.name = "a"}) -> f32 {
  %x = memref.load %m[] {nontemporal = true} : memref<f32>
  return %x : f32
}

// This one is also reached through the pointer that is freed.
// CHECK-LABEL: llvm.func @frees(%arg0: !llvm.ptr, %arg1: !llvm.ptr {llvm.nonnull}, %arg2: i64)
func.func @frees(%m: memref<f32> {llvm.noalias, llvm.nonnull}) {
  memref.dealloc %m : memref<f32>
  return
}

// CHECK-LABEL: llvm.func @hints
// CHECK: llvm.cond_br {{.*}}loop_annotation
func.func @hints(%n: index) {
  scf.for %i = %n to %n step %n {
  } {llvm.loop_annotation = #llvm.loop_annotation<mustProgress = true>}
  return
}
