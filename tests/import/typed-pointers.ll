; RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s
; RUN: stratir run %s
; RUN: stratir run -O %s

; A struct may reach itself through any kind of pointer.
; CHECK-DAG: %node = type { i32, ptr, ptr, ptr addrspace(1), [2 x ptr], ptr }
; CHECK-DAG: %tree = type { %node, ptr }
%node = type { i32, %node*, %tree (%tree*)*, %node addrspace(1)*, [2 x %node**], { %tree, [1 x %node] }* }
%tree = type { %node, %tree* }
%visitor = type i32 (%node*)*

; CHECK-DAG: @table = global [2 x ptr] [ptr @first, ptr @count]
@table = global [2 x i8*] [i8* bitcast (i32 (%node*)* @first to i8*), i8* bitcast (i32* @count to i8*)]
@count = global i32 0
@root = global %tree zeroinitializer
; CHECK-DAG: @total = alias i32, ptr @count
; CHECK-DAG: @bytes = alias i8, ptr @count
@total = alias i32, i32* @count
@bytes = alias i8, bitcast (i32* @count to i8*)
@llvm.used = appending global [1 x i8*] [i8* bitcast (i32* @count to i8*)], section "llvm.metadata"

; A group that is never defined is empty. The old attributes for memory combine.
define i32 @first(%node* nocapture readonly %n) argmemonly #0 #7 {
  %p = getelementptr inbounds %node, %node* %n, i32 0, i32 0
  %v = load i32, i32* %p
  ret i32 %v
}
attributes #0 = { readonly }

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare void @llvm.lifetime.start(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare i32 @llvm.ctlz.i32(i32)
declare i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32>)

; CHECK-LABEL: define i32 @main()
; CHECK: %[[SLOT:.*]] = alloca [2 x i32]
; CHECK: call void @llvm.lifetime.start.p0(ptr %[[SLOT]])
; CHECK: call void @llvm.memset.p0.i64(ptr align 4 %[[SLOT]], i8 1, i64 8, i1 false)
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 4 @root, ptr align 4 %[[SLOT]], i64 4, i1 false)
; CHECK: call void @llvm.lifetime.end.p0(ptr %[[SLOT]])
; CHECK: call i32 @first(ptr @root)
; CHECK: call i32 @llvm.ctlz.i32(i32 %{{.*}}, i1 false)
; CHECK: call i32 @llvm.vector.reduce.add.v2i32(
define i32 @main() {
  %slot = alloca [2 x i32]
  %raw = bitcast [2 x i32]* %slot to i8*
  %words = getelementptr [2 x i32], [2 x i32]* %slot, i64 0, i64 0
  %same = bitcast i32* %words to i8*
  call void @llvm.lifetime.start(i64 8, i8* %same)
  call void @llvm.memset.p0i8.i64(i8* %raw, i8 1, i64 8, i32 4, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* bitcast (%tree* @root to i8*), i8* %raw, i64 4, i32 4, i1 false)
  call void @llvm.lifetime.end.p0i8(i64 8, i8* %raw)
  %value = call i32 bitcast (i32 (%node*)* @first to i32 (%tree*)*)(%tree* @root)
  %zeros = call i32 @llvm.ctlz.i32(i32 %value)
  %seven = call i32 @llvm.experimental.vector.reduce.add.i32.v2i32(<2 x i32> <i32 3, i32 4>)
  %result = sub i32 %zeros, %seven
  ret i32 %result
}

; A marker on anything but a slot is no longer valid.
; CHECK-LABEL: define void @unknown_slot
; CHECK-NOT: lifetime
; CHECK: ret void
define void @unknown_slot(i8* %p, %visitor %f) {
  call void @llvm.lifetime.start(i64 1, i8* %p)
  ret void
}

; CHECK: = { memory(none, argmem: read) }
