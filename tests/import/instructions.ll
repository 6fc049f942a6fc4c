; RUN: stratir translate --import-llvm %s | FileCheck %s

%pair = type { i32, [4 x i16] }

; CHECK-LABEL: llvm.func @integers
; CHECK: llvm.add %arg0, %arg1 overflow<nsw, nuw> : i32
; CHECK: llvm.sdiv exact
; CHECK: llvm.or disjoint
; CHECK: llvm.trunc %{{.*}} overflow<nuw> : i32 to i8
; CHECK: llvm.zext nneg %{{.*}} : i8 to i128
; CHECK: llvm.icmp "ult"
; CHECK: llvm.select
; CHECK: llvm.freeze
define i128 @integers(i32 %a, i32 %b) {
  %sum = add nuw nsw i32 %a, %b
  %quotient = sdiv exact i32 %sum, -3
  %both = or disjoint i32 %quotient, u0x10
  %narrow = trunc nuw i32 %both to i8
  %wide = zext nneg i8 %narrow to i128
  %less = icmp samesign ult i128 %wide, 170141183460469231731687303715884105727
  %chosen = select i1 %less, i128 %wide, i128 poison
  %fixed = freeze i128 %chosen
  ret i128 %fixed
}

; CHECK-LABEL: llvm.func @floats
; CHECK: llvm.fmul %{{.*}} {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
; CHECK: llvm.fneg %{{.*}} {fastmathFlags = #llvm.fastmath<fast>}
; CHECK: llvm.fpext
; CHECK: llvm.fcmp "_true"
define i1 @floats(float) {
  fmul nnan contract float %0, 2.5e+00
  fneg fast float %2
  %9 = fpext nnan float %3 to double
  fcmp true double %9, 0x7FF0000000000000
  ret i1 %10
}

; CHECK-LABEL: llvm.func @memory
; CHECK: llvm.alloca %arg1 x !llvm.struct<"pair", (i32, array<4 x i16>)> {alignment = 16 : i64} : (i64) -> !llvm.ptr<5>
; CHECK: llvm.getelementptr inbounds|nuw %arg0[-1, 1, %arg1] : (!llvm.ptr, i64) -> !llvm.ptr
; CHECK: llvm.getelementptr %arg0[%{{.*}}] : (!llvm.ptr, i64) -> !llvm.ptr, i8
; CHECK: llvm.getelementptr %arg0[%{{.*}}, 1] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>
; CHECK: llvm.getelementptr %{{.*}}[%arg1, 1] : (vector<2x!llvm.ptr>, i64) -> vector<2x!llvm.ptr>
; CHECK: llvm.load volatile %{{.*}} atomic syncscope("agent") acquire {alignment = 2 : i64}
; CHECK: llvm.store %{{.*}} {alignment = 2 : i64, nontemporal}
; CHECK: llvm.atomicrmw volatile _xor %{{.*}} seq_cst
; CHECK: llvm.cmpxchg weak %{{.*}} acq_rel monotonic {alignment = 2 : i64}
; CHECK: llvm.extractvalue %{{.*}}[0] : !llvm.struct<(i16, i1)>
; CHECK: llvm.insertvalue %{{.*}}[1, 3]
; CHECK: llvm.fence release
; CHECK: llvm.va_arg %arg0 : (!llvm.ptr) -> f64
define void @memory(ptr %p, i64 %n) {
  %slots = alloca %pair, i64 %n, align 16, addrspace(5)
  %field = getelementptr inbounds nuw %pair, ptr %p, i64 -1, i32 1, i64 %n
  %far = getelementptr i8, ptr %p, i64 4294967296
  %lanes = getelementptr %pair, ptr %p, i64 0, <2 x i32> splat (i32 1)
  %fields = getelementptr %pair, <2 x ptr> %lanes, i64 %n, i32 1
  %old = load atomic volatile i16, ptr %field syncscope("agent") acquire, align 2
  store i16 %old, ptr %far, align 2, !nontemporal !{i32 1}
  %flipped = atomicrmw volatile xor ptr %p, i16 1 seq_cst
  %swap = cmpxchg weak ptr %p, i16 %old, i16 %flipped acq_rel monotonic, align 2
  %seen = extractvalue { i16, i1 } %swap, 0
  %whole = insertvalue %pair undef, i16 %seen, 1, 3
  fence release
  %next = va_arg ptr %p, double
  ret void
}

; CHECK-LABEL: llvm.func @vectors
; CHECK: llvm.extractelement %arg0[%{{.*}} : i64] : vector<2xi8>
; CHECK: llvm.shufflevector %arg0, %arg0 [3, -1, 0] : vector<2xi8>
; CHECK: llvm.insertelement
; CHECK: llvm.shufflevector %{{.*}} [0, 0] : vector<[2]xi8>
define <vscale x 2 x i8> @vectors(<2 x i8> %v) {
  %first = extractelement <2 x i8> %v, i64 0
  %mixed = shufflevector <2 x i8> %v, <2 x i8> %v, <3 x i32> <i32 3, i32 poison, i32 0>
  %one = insertelement <vscale x 2 x i8> poison, i8 %first, i32 0
  %all = shufflevector <vscale x 2 x i8> %one, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x i8> %all
}
