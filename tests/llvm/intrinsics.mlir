// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

#alias_scope_domain = #llvm.alias_scope_domain<id = "d">
#di_file = #llvm.di_file<"a.c" in "/">
#alias_scope = #llvm.alias_scope<id = "s", domain = #alias_scope_domain>
#di_label = #llvm.di_label<scope = #di_file>
#di_local_variable = #llvm.di_local_variable<scope = #di_file, name = "x">

// CHECK-LABEL: func.func @integer
func.func @integer(%arg0: i32, %arg1: vector<4xi32>) {
  // CHECK-NEXT: %0 = llvm.intr.bitreverse(%arg0) : (i32) -> i32
  %0 = llvm.intr.bitreverse(%arg0) : (i32) -> i32
  // CHECK-NEXT: %1 = llvm.intr.bswap(%arg0) : (i32) -> i32
  %1 = llvm.intr.bswap(%arg0) : (i32) -> i32
  // CHECK-NEXT: %2 = llvm.intr.ctpop(%arg0) : (i32) -> i32
  %2 = llvm.intr.ctpop(%arg0) : (i32) -> i32
  // CHECK-NEXT: %3 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = true}> : (vector<4xi32>) -> vector<4xi32>
  %3 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = true}> : (vector<4xi32>) -> vector<4xi32>
  // CHECK-NEXT: %4 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = true}> : (vector<4xi32>) -> vector<4xi32>
  %4 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = true}> : (vector<4xi32>) -> vector<4xi32>
  // CHECK-NEXT: %5 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = false}> : (i32) -> i32
  %5 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = false}> : (i32) -> i32
  // CHECK-NEXT: %6 = llvm.intr.smax(%arg0, %arg0) : (i32, i32) -> i32
  %6 = llvm.intr.smax(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %7 = llvm.intr.smin(%arg0, %arg0) : (i32, i32) -> i32
  %7 = llvm.intr.smin(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %8 = llvm.intr.umax(%arg0, %arg0) : (i32, i32) -> i32
  %8 = llvm.intr.umax(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %9 = llvm.intr.umin(%arg0, %arg0) : (i32, i32) -> i32
  %9 = llvm.intr.umin(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %10 = llvm.intr.sadd.sat(%arg0, %arg0) : (i32, i32) -> i32
  %10 = llvm.intr.sadd.sat(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %11 = llvm.intr.uadd.sat(%arg0, %arg0) : (i32, i32) -> i32
  %11 = llvm.intr.uadd.sat(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %12 = llvm.intr.ssub.sat(%arg0, %arg0) : (i32, i32) -> i32
  %12 = llvm.intr.ssub.sat(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %13 = llvm.intr.usub.sat(%arg0, %arg0) : (i32, i32) -> i32
  %13 = llvm.intr.usub.sat(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %14 = llvm.intr.sshl.sat(%arg0, %arg0) : (i32, i32) -> i32
  %14 = llvm.intr.sshl.sat(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %15 = llvm.intr.ushl.sat(%arg0, %arg0) : (i32, i32) -> i32
  %15 = llvm.intr.ushl.sat(%arg0, %arg0) : (i32, i32) -> i32
  // CHECK-NEXT: %16 = llvm.intr.fshl(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
  %16 = llvm.intr.fshl(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
  // CHECK-NEXT: %17 = llvm.intr.fshr(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
  %17 = llvm.intr.fshr(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
  // CHECK-NEXT: %18 = llvm.intr.scmp(%arg0, %arg0) : (i32, i32) -> i8
  %18 = llvm.intr.scmp(%arg0, %arg0) : (i32, i32) -> i8
  // CHECK-NEXT: %19 = llvm.intr.ucmp(%arg0, %arg0) : (i32, i32) -> i8
  %19 = llvm.intr.ucmp(%arg0, %arg0) : (i32, i32) -> i8
  // CHECK-NEXT: %20 = "llvm.intr.sadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %20 = "llvm.intr.sadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  // CHECK-NEXT: %21 = "llvm.intr.uadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %21 = "llvm.intr.uadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  // CHECK-NEXT: %22 = "llvm.intr.ssub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %22 = "llvm.intr.ssub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  // CHECK-NEXT: %23 = "llvm.intr.usub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %23 = "llvm.intr.usub.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  // CHECK-NEXT: %24 = "llvm.intr.smul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %24 = "llvm.intr.smul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  // CHECK-NEXT: %25 = "llvm.intr.umul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %25 = "llvm.intr.umul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
  return
}

// CHECK-LABEL: func.func @float
func.func @float(%arg0: f32, %arg1: vector<4xf32>, %arg2: i32, %arg3: f64) {
  // CHECK-NEXT: %0 = llvm.intr.fabs(%arg0) : (f32) -> f32
  %0 = llvm.intr.fabs(%arg0) : (f32) -> f32
  // CHECK-NEXT: %1 = llvm.intr.sqrt(%arg0) : (f32) -> f32
  %1 = llvm.intr.sqrt(%arg0) : (f32) -> f32
  // CHECK-NEXT: %2 = llvm.intr.exp(%arg0) : (f32) -> f32
  %2 = llvm.intr.exp(%arg0) : (f32) -> f32
  // CHECK-NEXT: %3 = llvm.intr.exp2(%arg0) : (f32) -> f32
  %3 = llvm.intr.exp2(%arg0) : (f32) -> f32
  // CHECK-NEXT: %4 = llvm.intr.exp10(%arg0) : (f32) -> f32
  %4 = llvm.intr.exp10(%arg0) : (f32) -> f32
  // CHECK-NEXT: %5 = llvm.intr.log(%arg0) : (f32) -> f32
  %5 = llvm.intr.log(%arg0) : (f32) -> f32
  // CHECK-NEXT: %6 = llvm.intr.log2(%arg0) : (f32) -> f32
  %6 = llvm.intr.log2(%arg0) : (f32) -> f32
  // CHECK-NEXT: %7 = llvm.intr.log10(%arg0) : (f32) -> f32
  %7 = llvm.intr.log10(%arg0) : (f32) -> f32
  // CHECK-NEXT: %8 = llvm.intr.ceil(%arg0) : (f32) -> f32
  %8 = llvm.intr.ceil(%arg0) : (f32) -> f32
  // CHECK-NEXT: %9 = llvm.intr.floor(%arg0) : (f32) -> f32
  %9 = llvm.intr.floor(%arg0) : (f32) -> f32
  // CHECK-NEXT: %10 = llvm.intr.trunc(%arg0) : (f32) -> f32
  %10 = llvm.intr.trunc(%arg0) : (f32) -> f32
  // CHECK-NEXT: %11 = llvm.intr.round(%arg0) : (f32) -> f32
  %11 = llvm.intr.round(%arg0) : (f32) -> f32
  // CHECK-NEXT: %12 = llvm.intr.roundeven(%arg0) : (f32) -> f32
  %12 = llvm.intr.roundeven(%arg0) : (f32) -> f32
  // CHECK-NEXT: %13 = llvm.intr.rint(%arg0) : (f32) -> f32
  %13 = llvm.intr.rint(%arg0) : (f32) -> f32
  // CHECK-NEXT: %14 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
  %14 = llvm.intr.nearbyint(%arg0) : (f32) -> f32
  // CHECK-NEXT: %15 = llvm.intr.sin(%arg0) : (f32) -> f32
  %15 = llvm.intr.sin(%arg0) : (f32) -> f32
  // CHECK-NEXT: %16 = llvm.intr.cos(%arg0) : (f32) -> f32
  %16 = llvm.intr.cos(%arg0) : (f32) -> f32
  // CHECK-NEXT: %17 = llvm.intr.tan(%arg0) : (f32) -> f32
  %17 = llvm.intr.tan(%arg0) : (f32) -> f32
  // CHECK-NEXT: %18 = llvm.intr.asin(%arg0) : (f32) -> f32
  %18 = llvm.intr.asin(%arg0) : (f32) -> f32
  // CHECK-NEXT: %19 = llvm.intr.acos(%arg0) : (f32) -> f32
  %19 = llvm.intr.acos(%arg0) : (f32) -> f32
  // CHECK-NEXT: %20 = llvm.intr.atan(%arg0) : (f32) -> f32
  %20 = llvm.intr.atan(%arg0) : (f32) -> f32
  // CHECK-NEXT: %21 = llvm.intr.sinh(%arg0) : (f32) -> f32
  %21 = llvm.intr.sinh(%arg0) : (f32) -> f32
  // CHECK-NEXT: %22 = llvm.intr.cosh(%arg0) : (f32) -> f32
  %22 = llvm.intr.cosh(%arg0) : (f32) -> f32
  // CHECK-NEXT: %23 = llvm.intr.tanh(%arg0) : (f32) -> f32
  %23 = llvm.intr.tanh(%arg0) : (f32) -> f32
  // CHECK-NEXT: %24 = llvm.intr.sqrt(%arg1) {fastmathFlags = #llvm.fastmath<nnan, nsz>} : (vector<4xf32>) -> vector<4xf32>
  %24 = llvm.intr.sqrt(%arg1) {fastmathFlags = #llvm.fastmath<nnan, nsz>} : (vector<4xf32>) -> vector<4xf32>
  // CHECK-NEXT: %25 = llvm.intr.copysign(%arg0, %arg0) : (f32, f32) -> f32
  %25 = llvm.intr.copysign(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %26 = llvm.intr.pow(%arg0, %arg0) : (f32, f32) -> f32
  %26 = llvm.intr.pow(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %27 = llvm.intr.atan2(%arg0, %arg0) : (f32, f32) -> f32
  %27 = llvm.intr.atan2(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %28 = llvm.intr.maxnum(%arg0, %arg0) : (f32, f32) -> f32
  %28 = llvm.intr.maxnum(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %29 = llvm.intr.minnum(%arg0, %arg0) : (f32, f32) -> f32
  %29 = llvm.intr.minnum(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %30 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
  %30 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %31 = llvm.intr.minimum(%arg0, %arg0) : (f32, f32) -> f32
  %31 = llvm.intr.minimum(%arg0, %arg0) : (f32, f32) -> f32
  // CHECK-NEXT: %32 = llvm.intr.fma(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
  %32 = llvm.intr.fma(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
  // CHECK-NEXT: %33 = llvm.intr.fmuladd(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
  %33 = llvm.intr.fmuladd(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
  // CHECK-NEXT: %34 = llvm.intr.powi(%arg0, %arg2) : (f32, i32) -> f32
  %34 = llvm.intr.powi(%arg0, %arg2) : (f32, i32) -> f32
  // CHECK-NEXT: %35 = llvm.intr.ldexp(%arg0, %arg2) : (f32, i32) -> f32
  %35 = llvm.intr.ldexp(%arg0, %arg2) : (f32, i32) -> f32
  // CHECK-NEXT: %36 = llvm.intr.frexp(%arg0) : (f32) -> !llvm.struct<(f32, i32)>
  %36 = llvm.intr.frexp(%arg0) : (f32) -> !llvm.struct<(f32, i32)>
  // CHECK-NEXT: %37 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
  %37 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
  // CHECK-NEXT: %38 = llvm.intr.lround(%arg0) : (f32) -> i64
  %38 = llvm.intr.lround(%arg0) : (f32) -> i64
  // CHECK-NEXT: %39 = llvm.intr.llround(%arg0) : (f32) -> i64
  %39 = llvm.intr.llround(%arg0) : (f32) -> i64
  // CHECK-NEXT: %40 = llvm.intr.lrint(%arg0) : (f32) -> i64
  %40 = llvm.intr.lrint(%arg0) : (f32) -> i64
  // CHECK-NEXT: %41 = llvm.intr.llrint(%arg0) : (f32) -> i64
  %41 = llvm.intr.llrint(%arg0) : (f32) -> i64
  // CHECK-NEXT: %42 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
  %42 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
  // CHECK-NEXT: %43 = llvm.intr.experimental.constrained.uitofp %arg2 tonearest ignore : i32 to f32
  %43 = llvm.intr.experimental.constrained.uitofp %arg2 tonearest ignore : i32 to f32
  // CHECK-NEXT: %44 = llvm.intr.experimental.constrained.sitofp %arg2 tonearest ignore : i32 to f32
  %44 = llvm.intr.experimental.constrained.sitofp %arg2 tonearest ignore : i32 to f32
  // CHECK-NEXT: %45 = llvm.intr.experimental.constrained.fptrunc %arg3 dynamic strict : f64 to f32
  %45 = llvm.intr.experimental.constrained.fptrunc %arg3 dynamic strict : f64 to f32
  // CHECK-NEXT: %46 = llvm.intr.experimental.constrained.fpext %arg0 maytrap : f32 to f64
  %46 = llvm.intr.experimental.constrained.fpext %arg0 maytrap : f32 to f64
  return
}

// CHECK-LABEL: func.func @memory
func.func @memory(%arg0: !llvm.ptr, %arg1: !llvm.ptr<1>, %arg2: i64, %arg3: i32, %arg4: i8) {
  // CHECK-NEXT: "llvm.intr.memcpy"(%arg0, %arg1, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr<1>, i64) -> ()
  "llvm.intr.memcpy"(%arg0, %arg1, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr<1>, i64) -> ()
  // CHECK-NEXT: "llvm.intr.memmove"(%arg0, %arg1, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr<1>, i64) -> ()
  "llvm.intr.memmove"(%arg0, %arg1, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr<1>, i64) -> ()
  // CHECK-NEXT: "llvm.intr.memcpy"(%arg0, %arg0, %arg3) <{alias_scopes = [#alias_scope], arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = true, noalias_scopes = [#alias_scope]}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%arg0, %arg0, %arg3) <{alias_scopes = [#alias_scope], arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = true, noalias_scopes = [#alias_scope]}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  // CHECK-NEXT: "llvm.intr.memcpy.inline"(%arg0, %arg0) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memcpy.inline"(%arg0, %arg0) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  // CHECK-NEXT: "llvm.intr.memset"(%arg0, %arg4, %arg2) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memset"(%arg0, %arg4, %arg2) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  // CHECK-NEXT: "llvm.intr.memset.inline"(%arg0, %arg4) <{isVolatile = true, len = 8 : i32}> : (!llvm.ptr, i8) -> ()
  "llvm.intr.memset.inline"(%arg0, %arg4) <{isVolatile = true, len = 8 : i32}> : (!llvm.ptr, i8) -> ()
  // CHECK-NEXT: llvm.intr.lifetime.start %arg1 : !llvm.ptr<1>
  llvm.intr.lifetime.start %arg1 : !llvm.ptr<1>
  // CHECK-NEXT: llvm.intr.lifetime.end %arg1 : !llvm.ptr<1>
  llvm.intr.lifetime.end %arg1 : !llvm.ptr<1>
  // CHECK-NEXT: %0 = llvm.intr.invariant.start -1, %arg1 : !llvm.ptr<1>
  %0 = llvm.intr.invariant.start -1, %arg1 : !llvm.ptr<1>
  // CHECK-NEXT: llvm.intr.invariant.end %arg0, 4, %arg1 : !llvm.ptr<1>
  llvm.intr.invariant.end %arg0, 4, %arg1 : !llvm.ptr<1>
  // CHECK-NEXT: %1 = llvm.intr.launder.invariant.group %arg0 : !llvm.ptr
  %1 = llvm.intr.launder.invariant.group %arg0 : !llvm.ptr
  // CHECK-NEXT: %2 = llvm.intr.strip.invariant.group %arg0 : !llvm.ptr
  %2 = llvm.intr.strip.invariant.group %arg0 : !llvm.ptr
  // CHECK-NEXT: %3 = "llvm.intr.threadlocal.address"(%arg0) : (!llvm.ptr) -> !llvm.ptr
  %3 = "llvm.intr.threadlocal.address"(%arg0) : (!llvm.ptr) -> !llvm.ptr
  // CHECK-NEXT: llvm.intr.experimental.noalias.scope.decl #alias_scope
  llvm.intr.experimental.noalias.scope.decl #alias_scope
  // CHECK-NEXT: %4 = llvm.intr.ptrmask %arg0, %arg2 : (!llvm.ptr, i64) -> !llvm.ptr
  %4 = llvm.intr.ptrmask %arg0, %arg2 : (!llvm.ptr, i64) -> !llvm.ptr
  // CHECK-NEXT: "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  return
}

// CHECK-LABEL: func.func @hints
func.func @hints(%arg0: !llvm.ptr, %arg1: i1, %arg2: i32, %arg3: f32, %arg4: !llvm.ptr<1>, %arg5: i64) {
  // CHECK-NEXT: llvm.intr.dbg.declare #di_local_variable = %arg0 : !llvm.ptr
  llvm.intr.dbg.declare #di_local_variable = %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.dbg.value #di_local_variable = %arg0 : !llvm.ptr
  llvm.intr.dbg.value #di_local_variable = %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.dbg.declare #di_local_variable #llvm.di_expression<[DW_OP_deref]> = %arg0 : !llvm.ptr
  llvm.intr.dbg.declare #di_local_variable #llvm.di_expression<[DW_OP_deref]> = %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_deref]> = %arg0 : !llvm.ptr
  llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_deref]> = %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.dbg.label #di_label
  llvm.intr.dbg.label #di_label
  // CHECK-NEXT: llvm.intr.assume %arg1 : i1
  llvm.intr.assume %arg1 : i1
  // CHECK-NEXT: llvm.intr.assume %arg1 ["align"(%arg0, %arg2 : !llvm.ptr, i32), "cold"()] : i1
  llvm.intr.assume %arg1 ["align"(%arg0, %arg2 : !llvm.ptr, i32), "cold"()] : i1
  // CHECK-NEXT: %0 = llvm.intr.expect %arg2, %arg2 : i32
  %0 = llvm.intr.expect %arg2, %arg2 : i32
  // CHECK-NEXT: %1 = llvm.intr.expect.with.probability %arg2, %arg2, 2.500000e-01 : i32
  %1 = llvm.intr.expect.with.probability %arg2, %arg2, 2.500000e-01 : i32
  // CHECK-NEXT: %2 = "llvm.intr.is.constant"(%arg2) : (i32) -> i1
  %2 = "llvm.intr.is.constant"(%arg2) : (i32) -> i1
  // CHECK-NEXT: %3 = llvm.intr.ssa.copy %arg3 : f32
  %3 = llvm.intr.ssa.copy %arg3 : f32
  // CHECK-NEXT: "llvm.intr.var.annotation"(%arg4, %arg0, %arg0, %arg2, %arg0) : (!llvm.ptr<1>, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  "llvm.intr.var.annotation"(%arg4, %arg0, %arg0, %arg2, %arg0) : (!llvm.ptr<1>, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  // CHECK-NEXT: %4 = "llvm.intr.ptr.annotation"(%arg4, %arg0, %arg0, %arg2, %arg0) : (!llvm.ptr<1>, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr<1>
  %4 = "llvm.intr.ptr.annotation"(%arg4, %arg0, %arg0, %arg2, %arg0) : (!llvm.ptr<1>, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr<1>
  // CHECK-NEXT: %5 = "llvm.intr.annotation"(%arg5, %arg0, %arg0, %arg2) : (i64, !llvm.ptr, !llvm.ptr, i32) -> i64
  %5 = "llvm.intr.annotation"(%arg5, %arg0, %arg0, %arg2) : (i64, !llvm.ptr, !llvm.ptr, i32) -> i64
  return
}

// CHECK-LABEL: func.func @control
func.func @control(%arg0: !llvm.ptr, %arg1: !llvm.ptr<1>) {
  // CHECK-NEXT: llvm.intr.vastart %arg0 : !llvm.ptr
  llvm.intr.vastart %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.vaend %arg0 : !llvm.ptr
  llvm.intr.vaend %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.stackrestore %arg0 : !llvm.ptr
  llvm.intr.stackrestore %arg0 : !llvm.ptr
  // CHECK-NEXT: llvm.intr.vacopy %arg1 to %arg0 : !llvm.ptr, !llvm.ptr<1>
  llvm.intr.vacopy %arg1 to %arg0 : !llvm.ptr, !llvm.ptr<1>
  // CHECK-NEXT: %0 = llvm.intr.stacksave : !llvm.ptr
  %0 = llvm.intr.stacksave : !llvm.ptr
  // CHECK-NEXT: %1 = llvm.intr.eh.typeid.for %arg0 : (!llvm.ptr) -> i32
  %1 = llvm.intr.eh.typeid.for %arg0 : (!llvm.ptr) -> i32
  // CHECK-NEXT: llvm.intr.trap
  llvm.intr.trap
  // CHECK-NEXT: llvm.intr.debugtrap
  llvm.intr.debugtrap
  // CHECK-NEXT: llvm.intr.ubsantrap <{failureKind = -56 : i8}>
  llvm.intr.ubsantrap <{failureKind = -56 : i8}>
  return
}

// CHECK-LABEL: func.func @coroutines
func.func @coroutines(%arg0: i32, %arg1: !llvm.ptr, %arg2: !llvm.token, %arg3: i1) {
  // CHECK-NEXT: %0 = llvm.intr.coro.id %arg0, %arg1, %arg1, %arg1 : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %0 = llvm.intr.coro.id %arg0, %arg1, %arg1, %arg1 : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  // CHECK-NEXT: %1 = llvm.intr.coro.begin %arg2, %arg1 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %1 = llvm.intr.coro.begin %arg2, %arg1 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  // CHECK-NEXT: %2 = llvm.intr.coro.free %arg2, %arg1 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %2 = llvm.intr.coro.free %arg2, %arg1 : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  // CHECK-NEXT: %3 = llvm.intr.coro.size : i64
  %3 = llvm.intr.coro.size : i64
  // CHECK-NEXT: %4 = llvm.intr.coro.align : i64
  %4 = llvm.intr.coro.align : i64
  // CHECK-NEXT: %5 = llvm.intr.coro.save %arg1 : (!llvm.ptr) -> !llvm.token
  %5 = llvm.intr.coro.save %arg1 : (!llvm.ptr) -> !llvm.token
  // CHECK-NEXT: %6 = llvm.intr.coro.suspend %arg2, %arg3 : i8
  %6 = llvm.intr.coro.suspend %arg2, %arg3 : i8
  // CHECK-NEXT: %7 = llvm.intr.coro.end %arg1, %arg3, %arg2 : (!llvm.ptr, i1, !llvm.token) -> i1
  %7 = llvm.intr.coro.end %arg1, %arg3, %arg2 : (!llvm.ptr, i1, !llvm.token) -> i1
  // CHECK-NEXT: llvm.intr.coro.resume %arg1 : !llvm.ptr
  llvm.intr.coro.resume %arg1 : !llvm.ptr
  // CHECK-NEXT: %8 = llvm.intr.coro.promise %arg1, %arg0, %arg3 : (!llvm.ptr, i32, i1) -> !llvm.ptr
  %8 = llvm.intr.coro.promise %arg1, %arg0, %arg3 : (!llvm.ptr, i32, i1) -> !llvm.ptr
  return
}

// CHECK-LABEL: func.func @vector
func.func @vector(%arg0: vector<4xi32>, %arg1: vector<4xf32>, %arg2: f32, %arg3: vector<[4]xi32>, %arg4: !llvm.ptr, %arg5: i64) {
  // CHECK-NEXT: %0 = "llvm.intr.vector.reduce.add"(%arg0) : (vector<4xi32>) -> i32
  %0 = "llvm.intr.vector.reduce.add"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %1 = "llvm.intr.vector.reduce.mul"(%arg0) : (vector<4xi32>) -> i32
  %1 = "llvm.intr.vector.reduce.mul"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %2 = "llvm.intr.vector.reduce.and"(%arg0) : (vector<4xi32>) -> i32
  %2 = "llvm.intr.vector.reduce.and"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %3 = "llvm.intr.vector.reduce.or"(%arg0) : (vector<4xi32>) -> i32
  %3 = "llvm.intr.vector.reduce.or"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %4 = "llvm.intr.vector.reduce.xor"(%arg0) : (vector<4xi32>) -> i32
  %4 = "llvm.intr.vector.reduce.xor"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %5 = "llvm.intr.vector.reduce.smax"(%arg0) : (vector<4xi32>) -> i32
  %5 = "llvm.intr.vector.reduce.smax"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %6 = "llvm.intr.vector.reduce.smin"(%arg0) : (vector<4xi32>) -> i32
  %6 = "llvm.intr.vector.reduce.smin"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %7 = "llvm.intr.vector.reduce.umax"(%arg0) : (vector<4xi32>) -> i32
  %7 = "llvm.intr.vector.reduce.umax"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %8 = "llvm.intr.vector.reduce.umin"(%arg0) : (vector<4xi32>) -> i32
  %8 = "llvm.intr.vector.reduce.umin"(%arg0) : (vector<4xi32>) -> i32
  // CHECK-NEXT: %9 = llvm.intr.vector.reduce.fmax(%arg1) : (vector<4xf32>) -> f32
  %9 = llvm.intr.vector.reduce.fmax(%arg1) : (vector<4xf32>) -> f32
  // CHECK-NEXT: %10 = llvm.intr.vector.reduce.fmin(%arg1) : (vector<4xf32>) -> f32
  %10 = llvm.intr.vector.reduce.fmin(%arg1) : (vector<4xf32>) -> f32
  // CHECK-NEXT: %11 = llvm.intr.vector.reduce.fmaximum(%arg1) : (vector<4xf32>) -> f32
  %11 = llvm.intr.vector.reduce.fmaximum(%arg1) : (vector<4xf32>) -> f32
  // CHECK-NEXT: %12 = llvm.intr.vector.reduce.fminimum(%arg1) : (vector<4xf32>) -> f32
  %12 = llvm.intr.vector.reduce.fminimum(%arg1) : (vector<4xf32>) -> f32
  // CHECK-NEXT: %13 = "llvm.intr.vector.reduce.fadd"(%arg2, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
  %13 = "llvm.intr.vector.reduce.fadd"(%arg2, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
  // CHECK-NEXT: %14 = "llvm.intr.vector.reduce.fmul"(%arg2, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
  %14 = "llvm.intr.vector.reduce.fmul"(%arg2, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
  // CHECK-NEXT: %15 = "llvm.intr.vscale"() : () -> i64
  %15 = "llvm.intr.vscale"() : () -> i64
  // CHECK-NEXT: %16 = llvm.intr.stepvector : vector<[4]xi32>
  %16 = llvm.intr.stepvector : vector<[4]xi32>
  // CHECK-NEXT: %17 = llvm.intr.vector.insert %arg0, %arg3[0] : vector<4xi32> into vector<[4]xi32>
  %17 = llvm.intr.vector.insert %arg0, %arg3[0] : vector<4xi32> into vector<[4]xi32>
  // CHECK-NEXT: %18 = llvm.intr.vector.extract %arg3[4] : vector<4xi32> from vector<[4]xi32>
  %18 = llvm.intr.vector.extract %arg3[4] : vector<4xi32> from vector<[4]xi32>
  // CHECK-NEXT: %19 = "llvm.intr.vector.interleave2"(%arg0, %arg0) : (vector<4xi32>, vector<4xi32>) -> vector<8xi32>
  %19 = "llvm.intr.vector.interleave2"(%arg0, %arg0) : (vector<4xi32>, vector<4xi32>) -> vector<8xi32>
  // CHECK-NEXT: %20 = "llvm.intr.vector.deinterleave2"(%arg0) : (vector<4xi32>) -> !llvm.struct<(vector<2xi32>, vector<2xi32>)>
  %20 = "llvm.intr.vector.deinterleave2"(%arg0) : (vector<4xi32>) -> !llvm.struct<(vector<2xi32>, vector<2xi32>)>
  // CHECK-NEXT: %21 = llvm.intr.matrix.column.major.load %arg4, <stride = %arg5> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> from !llvm.ptr stride i64
  %21 = llvm.intr.matrix.column.major.load %arg4, <stride = %arg5> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> from !llvm.ptr stride i64
  // CHECK-NEXT: llvm.intr.matrix.column.major.store %arg1, %arg4, <stride = %arg5> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> to !llvm.ptr stride i64
  llvm.intr.matrix.column.major.store %arg1, %arg4, <stride = %arg5> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> to !llvm.ptr stride i64
  // CHECK-NEXT: %22 = llvm.intr.matrix.multiply %arg1, %arg1 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %22 = llvm.intr.matrix.multiply %arg1, %arg1 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  // CHECK-NEXT: %23 = llvm.intr.matrix.transpose %arg1 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
  %23 = llvm.intr.matrix.transpose %arg1 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
  return
}

// CHECK-LABEL: func.func @masked
func.func @masked(%arg0: i64, %arg1: !llvm.ptr, %arg2: vector<4xi1>, %arg3: vector<4xi32>, %arg4: vector<4x!llvm.ptr>) {
  // CHECK-NEXT: %0 = llvm.intr.get.active.lane.mask %arg0, %arg0 : i64, i64 to vector<4xi1>
  %0 = llvm.intr.get.active.lane.mask %arg0, %arg0 : i64, i64 to vector<4xi1>
  // CHECK-NEXT: %1 = llvm.intr.masked.load %arg1, %arg2 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xi32>
  %1 = llvm.intr.masked.load %arg1, %arg2 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xi32>
  // CHECK-NEXT: %2 = llvm.intr.masked.load %arg1, %arg2, %arg3 {alignment = 4 : i32, nontemporal} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %2 = llvm.intr.masked.load %arg1, %arg2, %arg3 {alignment = 4 : i32, nontemporal} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  // CHECK-NEXT: llvm.intr.masked.store %arg3, %arg1, %arg2 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
  llvm.intr.masked.store %arg3, %arg1, %arg2 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into !llvm.ptr
  // CHECK-NEXT: %3 = llvm.intr.masked.gather %arg4, %arg2 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xi32>
  %3 = llvm.intr.masked.gather %arg4, %arg2 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xi32>
  // CHECK-NEXT: %4 = llvm.intr.masked.gather %arg4, %arg2, %arg3 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %4 = llvm.intr.masked.gather %arg4, %arg2, %arg3 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  // CHECK-NEXT: llvm.intr.masked.scatter %arg3, %arg4, %arg2 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
  llvm.intr.masked.scatter %arg3, %arg4, %arg2 {alignment = 4 : i32} : vector<4xi32>, vector<4xi1> into vector<4x!llvm.ptr>
  // CHECK-NEXT: %5 = "llvm.intr.masked.expandload"(%arg1, %arg2, %arg3) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  %5 = "llvm.intr.masked.expandload"(%arg1, %arg2, %arg3) : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
  // CHECK-NEXT: "llvm.intr.masked.compressstore"(%arg3, %arg1, %arg2) <{arg_attrs = [{}, {llvm.align = 4 : i32}, {}]}> : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
  "llvm.intr.masked.compressstore"(%arg3, %arg1, %arg2) <{arg_attrs = [{}, {llvm.align = 4 : i32}, {}]}> : (vector<4xi32>, !llvm.ptr, vector<4xi1>) -> ()
  return
}

// CHECK-LABEL: func.func @predicated
func.func @predicated(%arg0: vector<4xi32>, %arg1: vector<4xi1>, %arg2: i32, %arg3: vector<4xf32>, %arg4: vector<4xf64>, %arg5: vector<4xi64>, %arg6: vector<4x!llvm.ptr>, %arg7: f32, %arg8: !llvm.ptr, %arg9: i64) {
  // CHECK-NEXT: %0 = "llvm.intr.vp.add"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %0 = "llvm.intr.vp.add"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %1 = "llvm.intr.vp.sub"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %1 = "llvm.intr.vp.sub"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %2 = "llvm.intr.vp.mul"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %2 = "llvm.intr.vp.mul"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %3 = "llvm.intr.vp.shl"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %3 = "llvm.intr.vp.shl"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %4 = "llvm.intr.vp.lshr"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %4 = "llvm.intr.vp.lshr"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %5 = "llvm.intr.vp.ashr"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %5 = "llvm.intr.vp.ashr"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %6 = "llvm.intr.vp.and"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %6 = "llvm.intr.vp.and"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %7 = "llvm.intr.vp.or"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %7 = "llvm.intr.vp.or"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %8 = "llvm.intr.vp.xor"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %8 = "llvm.intr.vp.xor"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %9 = "llvm.intr.vp.smax"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %9 = "llvm.intr.vp.smax"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %10 = "llvm.intr.vp.smin"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %10 = "llvm.intr.vp.smin"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %11 = "llvm.intr.vp.umax"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %11 = "llvm.intr.vp.umax"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %12 = "llvm.intr.vp.umin"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %12 = "llvm.intr.vp.umin"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %13 = "llvm.intr.vp.sdiv"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %13 = "llvm.intr.vp.sdiv"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %14 = "llvm.intr.vp.udiv"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %14 = "llvm.intr.vp.udiv"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %15 = "llvm.intr.vp.srem"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %15 = "llvm.intr.vp.srem"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %16 = "llvm.intr.vp.urem"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %16 = "llvm.intr.vp.urem"(%arg0, %arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %17 = "llvm.intr.vp.fadd"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %17 = "llvm.intr.vp.fadd"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %18 = "llvm.intr.vp.fsub"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %18 = "llvm.intr.vp.fsub"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %19 = "llvm.intr.vp.fmul"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %19 = "llvm.intr.vp.fmul"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %20 = "llvm.intr.vp.fdiv"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %20 = "llvm.intr.vp.fdiv"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %21 = "llvm.intr.vp.frem"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %21 = "llvm.intr.vp.frem"(%arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %22 = "llvm.intr.vp.fma"(%arg3, %arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %22 = "llvm.intr.vp.fma"(%arg3, %arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %23 = "llvm.intr.vp.fmuladd"(%arg3, %arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %23 = "llvm.intr.vp.fmuladd"(%arg3, %arg3, %arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %24 = "llvm.intr.vp.fneg"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %24 = "llvm.intr.vp.fneg"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %25 = "llvm.intr.vp.fptrunc"(%arg4, %arg1, %arg2) : (vector<4xf64>, vector<4xi1>, i32) -> vector<4xf32>
  %25 = "llvm.intr.vp.fptrunc"(%arg4, %arg1, %arg2) : (vector<4xf64>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %26 = "llvm.intr.vp.fpext"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
  %26 = "llvm.intr.vp.fpext"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
  // CHECK-NEXT: %27 = "llvm.intr.vp.fptoui"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  %27 = "llvm.intr.vp.fptoui"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %28 = "llvm.intr.vp.fptosi"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  %28 = "llvm.intr.vp.fptosi"(%arg3, %arg1, %arg2) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %29 = "llvm.intr.vp.trunc"(%arg5, %arg1, %arg2) : (vector<4xi64>, vector<4xi1>, i32) -> vector<4xi32>
  %29 = "llvm.intr.vp.trunc"(%arg5, %arg1, %arg2) : (vector<4xi64>, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: %30 = "llvm.intr.vp.zext"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  %30 = "llvm.intr.vp.zext"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  // CHECK-NEXT: %31 = "llvm.intr.vp.sext"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  %31 = "llvm.intr.vp.sext"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  // CHECK-NEXT: %32 = "llvm.intr.vp.uitofp"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  %32 = "llvm.intr.vp.uitofp"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %33 = "llvm.intr.vp.sitofp"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  %33 = "llvm.intr.vp.sitofp"(%arg0, %arg1, %arg2) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK-NEXT: %34 = "llvm.intr.vp.inttoptr"(%arg5, %arg1, %arg2) : (vector<4xi64>, vector<4xi1>, i32) -> vector<4x!llvm.ptr>
  %34 = "llvm.intr.vp.inttoptr"(%arg5, %arg1, %arg2) : (vector<4xi64>, vector<4xi1>, i32) -> vector<4x!llvm.ptr>
  // CHECK-NEXT: %35 = "llvm.intr.vp.ptrtoint"(%arg6, %arg1, %arg2) : (vector<4x!llvm.ptr>, vector<4xi1>, i32) -> vector<4xi64>
  %35 = "llvm.intr.vp.ptrtoint"(%arg6, %arg1, %arg2) : (vector<4x!llvm.ptr>, vector<4xi1>, i32) -> vector<4xi64>
  // CHECK-NEXT: %36 = "llvm.intr.vp.reduce.add"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %36 = "llvm.intr.vp.reduce.add"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %37 = "llvm.intr.vp.reduce.mul"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %37 = "llvm.intr.vp.reduce.mul"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %38 = "llvm.intr.vp.reduce.and"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %38 = "llvm.intr.vp.reduce.and"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %39 = "llvm.intr.vp.reduce.or"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %39 = "llvm.intr.vp.reduce.or"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %40 = "llvm.intr.vp.reduce.xor"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %40 = "llvm.intr.vp.reduce.xor"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %41 = "llvm.intr.vp.reduce.smax"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %41 = "llvm.intr.vp.reduce.smax"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %42 = "llvm.intr.vp.reduce.smin"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %42 = "llvm.intr.vp.reduce.smin"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %43 = "llvm.intr.vp.reduce.umax"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %43 = "llvm.intr.vp.reduce.umax"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %44 = "llvm.intr.vp.reduce.umin"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %44 = "llvm.intr.vp.reduce.umin"(%arg2, %arg0, %arg1, %arg2) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: %45 = "llvm.intr.vp.reduce.fadd"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %45 = "llvm.intr.vp.reduce.fadd"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  // CHECK-NEXT: %46 = "llvm.intr.vp.reduce.fmul"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %46 = "llvm.intr.vp.reduce.fmul"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  // CHECK-NEXT: %47 = "llvm.intr.vp.reduce.fmax"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %47 = "llvm.intr.vp.reduce.fmax"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  // CHECK-NEXT: %48 = "llvm.intr.vp.reduce.fmin"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %48 = "llvm.intr.vp.reduce.fmin"(%arg7, %arg3, %arg1, %arg2) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  // CHECK-NEXT: %49 = "llvm.intr.vp.select"(%arg1, %arg0, %arg0, %arg2) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  %49 = "llvm.intr.vp.select"(%arg1, %arg0, %arg0, %arg2) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  // CHECK-NEXT: %50 = "llvm.intr.vp.merge"(%arg1, %arg0, %arg0, %arg2) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  %50 = "llvm.intr.vp.merge"(%arg1, %arg0, %arg0, %arg2) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  // CHECK-NEXT: %51 = "llvm.intr.vp.load"(%arg8, %arg1, %arg2) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xi32>
  %51 = "llvm.intr.vp.load"(%arg8, %arg1, %arg2) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: "llvm.intr.vp.store"(%arg0, %arg8, %arg1, %arg2) : (vector<4xi32>, !llvm.ptr, vector<4xi1>, i32) -> ()
  "llvm.intr.vp.store"(%arg0, %arg8, %arg1, %arg2) : (vector<4xi32>, !llvm.ptr, vector<4xi1>, i32) -> ()
  // CHECK-NEXT: %52 = "llvm.intr.experimental.vp.strided.load"(%arg8, %arg9, %arg1, %arg2) : (!llvm.ptr, i64, vector<4xi1>, i32) -> vector<4xi32>
  %52 = "llvm.intr.experimental.vp.strided.load"(%arg8, %arg9, %arg1, %arg2) : (!llvm.ptr, i64, vector<4xi1>, i32) -> vector<4xi32>
  // CHECK-NEXT: "llvm.intr.experimental.vp.strided.store"(%arg0, %arg8, %arg9, %arg1, %arg2) : (vector<4xi32>, !llvm.ptr, i64, vector<4xi1>, i32) -> ()
  "llvm.intr.experimental.vp.strided.store"(%arg0, %arg8, %arg9, %arg1, %arg2) : (vector<4xi32>, !llvm.ptr, i64, vector<4xi1>, i32) -> ()
  return
}
