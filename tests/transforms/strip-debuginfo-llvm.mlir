// RUN: stratir translate %s --mlir-to-llvmir | FileCheck %s --check-prefix=BEFORE
// RUN: stratir translate %s --strip-debuginfo --mlir-to-llvmir | FileCheck %s --implicit-check-not=dbg --implicit-check-not=!DI

// BEFORE: #dbg_value
// CHECK: br label {{.*}} !llvm.loop
// CHECK: llvm.loop.mustprogress
#file = #llvm.di_file<"a.c" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "f", file = #file,
  subprogramFlags = Definition, type = #llvm.di_subroutine_type<>>
#global = #llvm.di_global_variable<scope = #unit, name = "g", file = #file, line = 1, type = #int, isDefined = true>
#place = loc(fused<#f>["a.c":2:1])

llvm.mlir.global @g(0 : i32) {dbg_exprs = [#llvm.di_global_variable_expression<var = #global, expr = <>>]} : i32

llvm.func @f(%x: i32) {
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #f, name = "x", type = #int> = %x : i32 loc(#place)
  llvm.br ^loop
^loop:
  llvm.br ^loop {loop_annotation = #llvm.loop_annotation<mustProgress = true, startLoc = #place>}
} loc(#place)
