; RUN: stratir translate --import-llvm %s | FileCheck %s --implicit-check-not='llvm.func @llvm.'

; CHECK: llvm.func fastcc @allocate(
; CHECK-SAME: i64 {llvm.noundef, llvm.range = #llvm.constant_range<i64, 1, -1>}
; CHECK-SAME: !llvm.ptr {llvm.align = 8 : i64, llvm.byval = i32, llvm.nocapture}) -> (!llvm.ptr {llvm.noalias})
; CHECK-SAME: frame_pointer = #llvm.framePointerKind<"non-leaf">
; CHECK-SAME: <other = read, argMem = none, inaccessibleMem = readwrite, errnoMem = read,
; CHECK-SAME{LITERAL}: no_unwind, passthrough = ["cold", ["allockind", "17"], ["allocsize", "4294967295"], ["key", "value"]]
; CHECK-SAME: target_features = #llvm.target_features<["+avx", "-sse4a"]>, uwtable_kind = #llvm.uwtableKind<sync>
declare fastcc noalias ptr @allocate(i64 noundef range(i64 1, -1), ptr byval(i32) align 8 captures(none)) cold #0
attributes #0 = { nounwind allockind("alloc,zeroed") allocsize(0) uwtable(sync) "key"="value" "frame-pointer"="non-leaf"
                  memory(read, argmem: none, inaccessiblemem: readwrite) "target-features"="+avx,-sse4a" }
declare i32 @printf(ptr, ...)
@other_name = alias void (ptr), ptr @calls

; CHECK-LABEL: llvm.func @calls
; CHECK: llvm.call fastcc tail @allocate(%{{.*}}, %arg0) {no_unwind} : (i64 {llvm.noundef}, !llvm.ptr) -> !llvm.ptr
; CHECK: llvm.call @printf(%arg0, %{{.*}}) vararg(!llvm.func<i32 (ptr, ...)>) ["deopt"(%arg0 : !llvm.ptr)]
; CHECK: llvm.call %{{.*}}(%arg0) : !llvm.ptr, (!llvm.ptr) -> i32
; CHECK: llvm.call %{{.*}}(%arg0) : !llvm.ptr, (!llvm.ptr) -> ()
; CHECK: llvm.inline_asm has_side_effects asm_dialect = intel operand_attrs = [{elementtype = i32}] "inc $0", "=*m" %arg0
define void @calls(ptr %p) {
  %memory = tail call fastcc ptr @allocate(i64 noundef 4, ptr %p) nounwind
  call i32 (ptr, ...) @printf(ptr %p, double 1.0) [ "deopt"(ptr %p) ]
  call i32 @printf(ptr %p)
  call void @other_name(ptr %p)
  call void asm sideeffect inteldialect "inc $0", "=*m"(ptr elementtype(i32) %p)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1 immarg)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

; CHECK-LABEL: llvm.func @intrinsics
; CHECK: "llvm.intr.memcpy"(%arg0, %arg0, %{{.*}}) <{arg_attrs = [{llvm.align = 4 : i64}, {}, {}], isVolatile = true}>
; CHECK: llvm.call_intrinsic "llvm.memcpy.element.unordered.atomic.p0.p0.i64"
; CHECK: llvm.call_intrinsic "llvm.objectsize.i64.p0"
; CHECK: llvm.intr.sqrt(%arg1) {fastmathFlags = #llvm.fastmath<afn>}
; CHECK: llvm.intr.lround(%arg1) : (f64) -> i64
; CHECK: llvm.intr.assume %{{.*}} ["nonnull"(%arg0 : !llvm.ptr)]
; CHECK: llvm.intr.masked.load %arg0, %arg2, %{{.*}} {alignment = 4 : i32}
; CHECK: llvm.intr.masked.gather {{.*}} {alignment = 8 : i32}
; CHECK: llvm.call_intrinsic "llvm.vp.load.v2i32.p0"({{.*}}!llvm.ptr {llvm.align = 1 : i64}
; CHECK: llvm.intr.experimental.constrained.fptrunc %arg1 towardzero maytrap
; CHECK: llvm.intr.vastart %arg0
; CHECK: llvm.intr.lifetime.start
define void @intrinsics(ptr %p, double %x, <2 x i1> %mask, ...) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %p, i64 8, i1 true)
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 4 %p, ptr align 4 %p, i64 8, i32 4)
  call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  call afn double @llvm.sqrt.f64(double %x)
  call i64 @llvm.lround.i64.f64(double %x)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %mask, <2 x i32> poison)
  call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> align 8 poison, <2 x i1> %mask, <2 x i32> poison)
  call <2 x i32> @llvm.vp.load.v2i32.p0(ptr align 1 %p, <2 x i1> %mask, i32 2)
  call float @llvm.experimental.constrained.fptrunc.f32.f64(double %x, metadata !"round.towardzero", metadata !"fpexcept.maytrap")
  call void @llvm.va_start.p0(ptr %p)
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  ret void
}
