// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: @arithmetic
// CHECK-NEXT: llvm.add %arg0, %arg0 : i32
// CHECK-NEXT: llvm.sub %arg0, %arg0 overflow<nsw> : i32
// CHECK-NEXT: llvm.mul %arg1, %arg1 overflow<nsw, nuw> : vector<4xi8>
// CHECK-NEXT: llvm.shl %arg0, %arg0 {overflowFlags = 1 : i32} : i32
// CHECK-NEXT: llvm.add %arg0, %arg0 overflow<nuw> : i32
// CHECK-NEXT: llvm.add %arg0, %arg0 overflow<nsw> : i32
// CHECK-NEXT: llvm.udiv exact %arg0, %arg0 : i32
// CHECK-NEXT: llvm.sdiv %arg0, %arg0 : i32
// CHECK-NEXT: llvm.urem %arg0, %arg0 : i32
// CHECK-NEXT: llvm.srem %arg0, %arg0 : i32
// CHECK-NEXT: llvm.lshr %arg0, %arg0 : i32
// CHECK-NEXT: llvm.ashr exact %arg0, %arg0 : i32
// CHECK-NEXT: llvm.and %arg0, %arg0 : i32
// CHECK-NEXT: llvm.or disjoint %arg0, %arg0 : i32
// CHECK-NEXT: llvm.xor %arg0, %arg0 : i32
// CHECK-NEXT: llvm.fadd %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f32
// CHECK-NEXT: llvm.fsub %arg2, %arg2 : f32
// CHECK-NEXT: llvm.fmul %arg2, %arg2 : f32
// CHECK-NEXT: llvm.fdiv %arg2, %arg2 : f32
// CHECK-NEXT: llvm.frem %arg2, %arg2 : f32
// CHECK-NEXT: llvm.fneg %arg2 {fastmathFlags = #llvm.fastmath<fast>} : f32
// CHECK-NEXT: llvm.icmp "ult" %arg1, %arg1 : vector<4xi8>
// CHECK-NEXT: llvm.icmp "eq" %arg3, %arg3 : !llvm.ptr
// CHECK-NEXT: llvm.fcmp "_false" %arg2, %arg2 {fastmathFlags = #llvm.fastmath<ninf>} : f32
// CHECK-NEXT: llvm.select %arg4, %arg0, %arg0 : i1, i32
// CHECK-NEXT: llvm.freeze %arg3 : !llvm.ptr
func.func @arithmetic(%arg0: i32, %arg1: vector<4xi8>, %arg2: f32, %arg3: !llvm.ptr, %arg4: i1) {
  llvm.add %arg0, %arg0 : i32
  llvm.sub %arg0, %arg0 overflow<nsw> : i32
  llvm.mul %arg1, %arg1 overflow<nuw, nsw> : vector<4xi8>
  llvm.shl %arg0, %arg0 overflow<none> {overflowFlags = 1 : i32} : i32
  "llvm.add"(%arg0, %arg0) <{overflowFlags = #llvm.overflow<nuw>}> : (i32, i32) -> i32
  "llvm.add"(%arg0, %arg0) <{overflowFlags = 1 : i8}> : (i32, i32) -> i32
  llvm.udiv exact %arg0, %arg0 : i32
  llvm.sdiv %arg0, %arg0 : i32
  llvm.urem %arg0, %arg0 : i32
  llvm.srem %arg0, %arg0 : i32
  llvm.lshr %arg0, %arg0 : i32
  llvm.ashr exact %arg0, %arg0 : i32
  llvm.and %arg0, %arg0 : i32
  llvm.or disjoint %arg0, %arg0 : i32
  llvm.xor %arg0, %arg0 : i32
  llvm.fadd %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f32
  llvm.fsub %arg2, %arg2 {fastmathFlags = #llvm.fastmath<none>} : f32
  llvm.fmul %arg2, %arg2 : f32
  llvm.fdiv %arg2, %arg2 : f32
  llvm.frem %arg2, %arg2 : f32
  llvm.fneg %arg2 {fastmathFlags = #llvm.fastmath<fast>} : f32
  llvm.icmp "ult" %arg1, %arg1 : vector<4xi8>
  llvm.icmp "eq" %arg3, %arg3 : !llvm.ptr
  llvm.fcmp "_false" %arg2, %arg2 {fastmathFlags = #llvm.fastmath<ninf>} : f32
  llvm.select %arg4, %arg0, %arg0 : i1, i32
  llvm.freeze %arg3 : !llvm.ptr
  return
}

// CHECK-LABEL: @casts
// CHECK-NEXT: llvm.bitcast %arg0 : i32 to vector<2xf16>
// CHECK-NEXT: llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<3>
// CHECK-NEXT: llvm.ptrtoint %arg2 : !llvm.ptr to i64
// CHECK-NEXT: llvm.inttoptr %arg0 dereferenceable<bytes = 4, mayBeNull = true> : i32 to !llvm.ptr
// CHECK-NEXT: llvm.sext %arg0 : i32 to i64
// CHECK-NEXT: llvm.zext nneg %arg0 : i32 to i64
// CHECK-NEXT: llvm.trunc %arg0 overflow<nuw> : i32 to i1
// CHECK-NEXT: llvm.sitofp %arg0 : i32 to f64
// CHECK-NEXT: llvm.uitofp nneg %arg0 : i32 to f64
// CHECK-NEXT: llvm.fptosi %arg1 : f32 to i8
// CHECK-NEXT: llvm.fptoui %arg1 : f32 to i8
// CHECK-NEXT: llvm.fpext %arg1 : f32 to f80
// CHECK-NEXT: llvm.fptrunc %arg1 : f32 to bf16
func.func @casts(%arg0: i32, %arg1: f32, %arg2: !llvm.ptr) {
  llvm.bitcast %arg0 : i32 to vector<2xf16>
  llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<3>
  llvm.ptrtoint %arg2 : !llvm.ptr to i64
  llvm.inttoptr %arg0 dereferenceable<bytes = 4, mayBeNull = true> : i32 to !llvm.ptr
  llvm.sext %arg0 : i32 to i64
  llvm.zext nneg %arg0 : i32 to i64
  llvm.trunc %arg0 overflow<nuw> : i32 to i1
  llvm.sitofp %arg0 : i32 to f64
  llvm.uitofp nneg %arg0 : i32 to f64
  llvm.fptosi %arg1 : f32 to i8
  llvm.fptoui %arg1 : f32 to i8
  llvm.fpext %arg1 : f32 to f80
  llvm.fptrunc %arg1 : f32 to bf16
  return
}

// CHECK-LABEL: @memory
// CHECK-NEXT: llvm.alloca %arg0 x i8 {alignment = 16 : i64} : (i32) -> !llvm.ptr<5>
// CHECK-NEXT: llvm.alloca inalloca %arg0 x !llvm.array<2 x f32> : (i32) -> !llvm.ptr
// CHECK-NEXT: llvm.load %arg1 {alignment = 4 : i64, nontemporal} : !llvm.ptr -> i32
// CHECK-NEXT: llvm.load volatile %arg1 atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> f32
// CHECK-NEXT: llvm.load %arg1 invariant invariant_group dereferenceable<bytes = 8> : !llvm.ptr -> !llvm.ptr
// CHECK-NEXT: llvm.store %arg0, %arg1 : i32, !llvm.ptr
// CHECK-NEXT: llvm.store volatile %arg0, %arg1 atomic release invariant_group {alignment = 4 : i64} : i32, !llvm.ptr
// CHECK-NEXT: llvm.getelementptr %arg1[-3] : (!llvm.ptr) -> !llvm.ptr, i8
// CHECK-NEXT: llvm.getelementptr inbounds|nuw %arg1[%arg0, 1, %arg0] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i8>)>
// CHECK-NEXT: llvm.getelementptr nusw %arg1[%arg3] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>, f32
// CHECK-NEXT: llvm.atomicrmw volatile _and %arg1, %arg0 syncscope("agent") monotonic : !llvm.ptr, i32
// CHECK-NEXT: llvm.atomicrmw fadd %arg1, %arg2 seq_cst {alignment = 8 : i64} : !llvm.ptr, vector<2xf32>
// CHECK-NEXT: llvm.cmpxchg weak volatile %arg1, %arg0, %arg0 acq_rel acquire : !llvm.ptr, i32
// CHECK-NEXT: llvm.fence syncscope("agent") seq_cst
// CHECK-NEXT: llvm.va_arg %arg1 : (!llvm.ptr) -> f64
func.func @memory(%arg0: i32, %arg1: !llvm.ptr, %arg2: vector<2xf32>, %arg3: vector<2xi64>) {
  llvm.alloca %arg0 x i8 {alignment = 16 : i64} : (i32) -> !llvm.ptr<5>
  llvm.alloca inalloca %arg0 x !llvm.array<2 x f32> {alignment = 0 : i64} : (i32) -> !llvm.ptr
  llvm.load %arg1 {alignment = 4 : i64, nontemporal} : !llvm.ptr -> i32
  llvm.load volatile %arg1 atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> f32
  llvm.load %arg1 invariant invariant_group dereferenceable<bytes = 8> : !llvm.ptr -> !llvm.ptr
  llvm.store %arg0, %arg1 : i32, !llvm.ptr
  llvm.store volatile %arg0, %arg1 atomic release invariant_group {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.getelementptr %arg1[-3] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.getelementptr inbounds|nuw %arg1[%arg0, 1, %arg0] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i8>)>
  llvm.getelementptr nusw %arg1[%arg3] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>, f32
  llvm.atomicrmw volatile _and %arg1, %arg0 syncscope("agent") monotonic : !llvm.ptr, i32
  llvm.atomicrmw fadd %arg1, %arg2 seq_cst {alignment = 8 : i64} : !llvm.ptr, vector<2xf32>
  llvm.cmpxchg weak volatile %arg1, %arg0, %arg0 acq_rel acquire : !llvm.ptr, i32
  llvm.fence syncscope("agent") seq_cst
  llvm.va_arg %arg1 : (!llvm.ptr) -> f64
  return
}

// CHECK-LABEL: @parts
// CHECK-NEXT: llvm.extractvalue %arg1[1, 0] : !llvm.struct<(f32, array<2 x i32>)>
// CHECK-NEXT: llvm.insertvalue %arg0, %arg1[1, 1] : !llvm.struct<(f32, array<2 x i32>)>
// CHECK-NEXT: llvm.extractelement %arg2[%arg0 : i32] : vector<2xi32>
// CHECK-NEXT: llvm.insertelement %arg0, %arg2[%arg0 : i32] : vector<2xi32>
// CHECK-NEXT: llvm.shufflevector %arg2, %arg2 [3, -1, 0] : vector<2xi32>
// CHECK-NEXT: llvm.shufflevector %arg3, %arg3 [0, 0] : vector<[4]xf32>
func.func @parts(%arg0: i32, %arg1: !llvm.struct<(f32, array<2 x i32>)>, %arg2: vector<2xi32>, %arg3: vector<[4]xf32>) {
  llvm.extractvalue %arg1[1, 0] : !llvm.struct<(f32, array<2 x i32>)>
  llvm.insertvalue %arg0, %arg1[1, 1] : !llvm.struct<(f32, array<2 x i32>)>
  llvm.extractelement %arg2[%arg0 : i32] : vector<2xi32>
  llvm.insertelement %arg0, %arg2[%arg0 : i32] : vector<2xi32>
  llvm.shufflevector %arg2, %arg2 [3, -1, 0] : vector<2xi32>
  llvm.shufflevector %arg3, %arg3 [0, 0] : vector<[4]xf32>
  return
}

// CHECK-LABEL: @terminators
// CHECK-NEXT: llvm.br ^bb1(%arg0 : i32)
// CHECK-NEXT: ^bb1(%0: i32):
// CHECK-NEXT: llvm.cond_br %arg1 weights([9, 1]), ^bb1(%0 : i32), ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: llvm.switch %arg0 : i32, ^bb1(%0 : i32) [
// CHECK-NEXT: -1: ^bb3,
// CHECK-NEXT: 7: ^bb1(%arg0 : i32)
// CHECK-NEXT: ] {branch_weights = array<i32: 1, 2, 3>}
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: llvm.switch %arg1 : i1, ^bb4 [
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb4:
// CHECK-NEXT: llvm.indirectbr %arg2 : !llvm.ptr, [
// CHECK-NEXT: ^bb5,
// CHECK-NEXT: ^bb1(%0 : i32)
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb5:
// CHECK-NEXT: llvm.indirectbr %arg2 : !llvm.ptr, []
// CHECK-NEXT: ^bb6:
// CHECK-NEXT: llvm.unreachable
func.func @terminators(%arg0: i32, %arg1: i1, %arg2: !llvm.ptr) {
  llvm.br ^bb1(%arg0 : i32)
^bb1(%0: i32):
  llvm.cond_br %arg1 weights([9, 1]), ^bb1(%0 : i32), ^bb2
^bb2:
  llvm.switch %arg0 : i32, ^bb1(%0 : i32) [-1: ^bb3, 7: ^bb1(%arg0 : i32)] {branch_weights = array<i32: 1, 2, 3>}
^bb3:
  llvm.switch %arg1 : i1, ^bb4 []
^bb4:
  llvm.indirectbr %arg2 : !llvm.ptr, [^bb5, ^bb1(%0 : i32)]
^bb5:
  llvm.indirectbr %arg2 : !llvm.ptr, []
^bb6:
  llvm.unreachable
}
