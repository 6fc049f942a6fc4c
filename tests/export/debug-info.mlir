// RUN: stratir translate --mlir-to-llvmir %s | FileCheck %s

#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#node_self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #node_self, sizeInBits = 64>
#static = #llvm.di_derived_type<tag = DW_TAG_variable, name = "count", baseType = #next>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", elements = #static>
#outer_self = #llvm.di_subprogram<recId = distinct[2]<>, isRecSelf = true>
#retained = #llvm.di_local_variable<scope = #llvm.di_lexical_block<scope = #outer_self, file = #file, line = 2>, name = "x", type = #node>
#outer = #llvm.di_subprogram<recId = distinct[2]<>, id = distinct[3]<>, compileUnit = #unit, name = "outer", file = #file, subprogramFlags = Definition, retainedNodes = #retained>
#block = #llvm.di_lexical_block<scope = #outer, file = #file, line = 2>
#x = #llvm.di_local_variable<scope = #block, name = "x", type = #node>
#inner = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #unit, name = "inner", file = #file, subprogramFlags = Definition>
#head = #llvm.di_global_variable<scope = #llvm.di_namespace<name = "n", exportSymbols = false>, name = "head", file = #file, line = 1, type = #next>

// CHECK: @head = external global ptr, !dbg ![[HEAD:[0-9]+]]
llvm.mlir.global external @head() {dbg_exprs = [#llvm.di_global_variable_expression<var = #head>]} : !llvm.ptr

// CHECK:      define void @outer(ptr %0) !dbg ![[OUTER:[0-9]+]] {
// CHECK-NEXT:     #dbg_value(ptr %0, ![[X:[0-9]+]], !DIExpression(DW_OP_plus_uconst, 8), ![[IN_BLOCK:[0-9]+]])
// CHECK-NEXT:   fence seq_cst, !dbg ![[INLINED:[0-9]+]]
// CHECK-NEXT:   fence acquire{{$}}
// CHECK-NEXT:   call void @inner(), !dbg ![[LINE_ZERO:[0-9]+]]
llvm.func @outer(%p: !llvm.ptr) {
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_plus_uconst(8)]> = %p : !llvm.ptr loc(fused<#block>["a.c":3:4])
  // These would be invalid: the place is unknown, or is in another function than the variable.
  llvm.intr.dbg.value #x = %p : !llvm.ptr loc(unknown)
  llvm.intr.dbg.value #x = %p : !llvm.ptr loc(callsite(fused<#inner>["a.c":9:1] at "a.c":5:6))
  llvm.fence seq_cst loc(callsite(fused<#inner>["a.c":9:1] at "a.c":5:6))
  llvm.fence acquire loc(fused<#inner>["a.c":9:1])
  llvm.call @inner() : () -> () loc(fused<#inner>["a.c":9:1])
  llvm.return
} loc(fused<#outer>["a.c":1:1])

// CHECK: define void @inner() !dbg ![[INNER:[0-9]+]] {
llvm.func @inner() {
  llvm.return
} loc(fused<#inner>["a.c":8:1])

// A subprogram can have only one function.
// CHECK:      define void @copy() {
// CHECK-NEXT:   ret void{{$}}
llvm.func @copy() {
  llvm.return
} loc(fused<#inner>["a.c":8:1])

// CHECK: !llvm.dbg.cu = !{![[UNIT:[0-9]+]]}
// CHECK: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: ![[NODE:[0-9]+]], size: 64)
// CHECK: ![[BLOCK:[0-9]+]] = distinct !DILexicalBlock(scope: ![[OUTER]],
// CHECK: name: "count", {{.*}} flags: DIFlagStaticMember)
// CHECK: ![[NODE]] = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node",
// CHECK: ![[X]] = !DILocalVariable(name: "x", scope: ![[BLOCK]], type: ![[NODE]])
// CHECK: ![[OUTER]] = distinct !DISubprogram(name: "outer", {{.*}} spFlags: DISPFlagDefinition, unit: ![[UNIT]], retainedNodes:
// CHECK-NEXT: ![[IN_BLOCK]] = !DILocation(line: 3, column: 4, scope: ![[BLOCK]])
// CHECK: ![[CALL:[0-9]+]] = !DILocation(line: 5, column: 6, scope: ![[OUTER]])
// CHECK: ![[INLINED]] = !DILocation(line: 9, column: 1, scope: ![[INNER]], inlinedAt: ![[CALL]])
// CHECK: ![[LINE_ZERO]] = !DILocation(line: 0, column: 0, scope: ![[OUTER]])
// CHECK: ![[GLOBALS:[0-9]+]] = !{![[HEAD]]}
// CHECK: ![[UNIT]] = distinct !DICompileUnit({{.*}} emissionKind: FullDebug, globals: ![[GLOBALS]],
