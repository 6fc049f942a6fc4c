; RUN: stratir translate --import-llvm --mlir-print-debuginfo %s | FileCheck %s

; CHECK-DAG: #[[SELF:.*]] = #llvm.di_composite_type<recId = [[ID:distinct\[.\]<>]], isRecSelf = true>
; CHECK-DAG: #[[POINTER:.*]] = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #[[SELF]], sizeInBits = 64>
; CHECK-DAG: #[[NEXT:.*]] = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #[[POINTER]]
; CHECK-DAG: #[[NODE:.*]] = #llvm.di_composite_type<recId = [[ID]], tag = DW_TAG_structure_type, name = "node", {{.*}} elements = #[[NEXT]]>
; CHECK-DAG: #[[ARRAY:.*]] = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #[[NODE]], {{.*}}count = 2 : i64
; CHECK-DAG: #llvm.di_global_variable<{{.*}}name = "nodes", {{.*}}type = #[[ARRAY]], isDefined = true>
; CHECK-DAG: #[[WALK:.*]] = #llvm.di_subprogram<recId = {{.*}}name = "walk", {{.*}}subprogramFlags = "Definition|Optimized", {{.*}}retainedNodes =
; CHECK-DAG: #[[AT:.*]] = #llvm.di_local_variable<scope = #[[WALK]], name = "at", {{.*}}arg = 1

; CHECK: llvm.mlir.global external @nodes{{.*}}dbg_exprs = [#di_global_variable_expression]
@nodes = global [2 x ptr] zeroinitializer, !dbg !10

; CHECK: llvm.func @walk
define ptr @walk(ptr %at) !dbg !2 {
  ; CHECK: %[[POISON:.*]] = llvm.mlir.poison : i1
  ; CHECK: %[[EARLY:.*]] = llvm.mlir.poison : !llvm.ptr
  ; CHECK: llvm.intr.dbg.value #[[AT]] #llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_stack_value]> = %arg0
    #dbg_value(ptr %at, !4, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_stack_value), !8)
  ; CHECK: llvm.intr.dbg.value #[[AT]] #llvm.di_expression<[DW_OP_LLVM_fragment(0, 8)]> = %[[POISON]]
    #dbg_value(!DIArgList(ptr %at, i8 1), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_fragment, 0, 8), !8)
  ; CHECK: llvm.intr.dbg.value #[[AT]] = %[[EARLY]]
    #dbg_value(ptr %next, !4, !DIExpression(), !8)
    #dbg_declare(ptr %slot, !4, !DIExpression(), !8)
  ; CHECK: %[[SLOT:.*]] = llvm.alloca
  ; CHECK-NEXT: llvm.intr.dbg.declare #[[AT]] = %[[SLOT]]
  %slot = alloca ptr
  ; CHECK: llvm.intr.dbg.label
    #dbg_label(!13, !8)
  ; CHECK: llvm.load {{.*}} loc(#[[INLINED:.*]])
  %next = load ptr, ptr %at, !dbg !DILocation(line: 9, column: 5, scope: !9, inlinedAt: !8)
  ret ptr %next, !dbg !8
}

; CHECK: llvm.func @plain
; CHECK: llvm.return loc(#[[PLAIN:.*]])
; CHECK-DAG: #[[PLAIN]] = loc("{{.*}}debug-info.ll":[[@LINE+3]]:3)
; CHECK-DAG: #[[INLINED]] = loc(callsite(
define void @plain() {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!14}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "list.c", directory: "/src")
!2 = distinct !DISubprogram(name: "walk", scope: !1, file: !1, line: 3, type: !3,
                            spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !{!4})
!3 = !DISubroutineType(types: !{null, !5})
!4 = !DILocalVariable(name: "at", arg: 1, scope: !2, file: !1, line: 3, type: !5)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!6 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", file: !1, line: 1, size: 64, elements: !{!7})
!7 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !6, baseType: !5, size: 64)
!8 = !DILocation(line: 4, column: 2, scope: !2)
!9 = distinct !DILexicalBlock(scope: !2, file: !1, line: 8, column: 1)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "nodes", scope: !0, file: !1, line: 2, type: !12, isLocal: false, isDefinition: true)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !6, size: 128, elements: !{!DISubrange(count: 2)})
!13 = !DILabel(scope: !2, name: "again", file: !1, line: 5)
!14 = !{i32 2, !"Debug Info Version", i32 3}
