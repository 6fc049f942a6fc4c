// RUN: stratir opt --ensure-debug-info-scope-on-llvm-func --mlir-print-debuginfo %s | FileCheck %s
// RUN: stratir translate --mlir-to-llvmir --ensure-debug-info-scope-on-llvm-func=emission-kind=Full %s | FileCheck %s --check-prefix=LLVM
// RUN: not stratir opt --ensure-debug-info-scope-on-llvm-func=emission-kind=Most %s 2>&1 | FileCheck %s --check-prefix=WRONG

// WRONG: `emission-kind` must be `None`, `Full`, `LineTablesOnly` or `DebugDirectivesOnly`, not `Most`

// CHECK-DAG: #[[FILE:.*]] = #llvm.di_file<"a.mlir" in "dir">
// CHECK-DAG: #[[MODULE:.*]] = #llvm.di_file<"all.mlir" in "/">
// CHECK-DAG: #[[UNIT:.*]] = #llvm.di_compile_unit<{{.*}} file = #[[MODULE]], producer = "MLIR", isOptimized = true, emissionKind = LineTablesOnly>
// CHECK-DAG: #llvm.di_subprogram<scope = #[[FILE]], name = "outside", {{.*}} line = 2, scopeLine = 2, subprogramFlags = Optimized,
// CHECK-DAG: #llvm.di_subprogram<{{.*}} compileUnit = #[[UNIT]], scope = #[[FILE]], name = "placed", {{.*}} line = 3, {{.*}} "Definition|Optimized"
// CHECK-DAG: #llvm.di_subprogram<{{.*}} scope = #[[MODULE]], name = "unplaced", {{.*}} line = 1,

// LLVM: define void @placed() !dbg ![[PLACED:[0-9]+]]
// LLVM-NEXT: call void @outside(), !dbg ![[OTHER:[0-9]+]]
// LLVM-NEXT: call void @outside(), !dbg ![[INLINED:[0-9]+]]
// LLVM-NEXT: call void @outside(), !dbg ![[CALLER:[0-9]+]]
// LLVM-DAG: distinct !DICompileUnit({{.*}}emissionKind: FullDebug
// LLVM-DAG: ![[OTHER]] = !DILocation(line: 7, column: 8, scope: ![[BLOCK:[0-9]+]])
// LLVM-DAG: ![[BLOCK]] = {{.*}}!DILexicalBlockFile(scope: ![[PLACED]],
// LLVM-DAG: ![[INLINED]] = !DILocation(line: 1, column: 2, scope: !{{[0-9]+}}, inlinedAt: ![[CALLER]])
// LLVM-DAG: ![[CALLER]] = !DILocation(line: 9, column: 9, scope: ![[PLACED]])
module {
  llvm.func @outside() loc("dir/a.mlir":2:3)
  llvm.func @placed() {
    llvm.call @outside() : () -> () loc("b.py":7:8)
    llvm.call @outside() : () -> () loc(callsite("c.py":1:2 at "dir/a.mlir":9:9))
    llvm.call @outside() : () -> () loc(callsite(unknown at "dir/a.mlir":9:9))
    llvm.return loc("dir/a.mlir":4:3)
  } loc("dir/a.mlir":3:3)
  llvm.func @unplaced() {
    llvm.call @placed() : () -> () loc(unknown)
    llvm.return loc(unknown)
  } loc(unknown)
} loc("/all.mlir":1:1)
