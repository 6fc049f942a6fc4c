; What the dialect has no property for comes back from MLIR's text, also after the passes.
; RUN: stratir translate --import-llvm --verify-diagnostics %s
; RUN: stratir translate --import-llvm %s | stratir translate --mlir-to-llvmir | FileCheck %s
; RUN: stratir translate --mlir-to-llvmir -O %s | FileCheck %s

; CHECK: source_filename = "kept.c"
source_filename = "kept.c"

; CHECK: @counter = dllexport thread_local(initialexec) global i32 0, partition "p", code_model "large", no_sanitize_address, sanitize_memtag
@counter = dllexport thread_local(initialexec) global i32 0, partition "p", code_model "large", no_sanitize_address, sanitize_memtag
; CHECK: @same = thread_local(localexec) alias i32, ptr @counter, partition "p"
@same = thread_local(localexec) alias i32, ptr @counter, partition "p"
; CHECK: @owner = internal global i8 0
@owner = internal global i8 0
; CHECK: @entry = global i8 0, !associated ![[OWNER:[0-9]+]], !type ![[NAMED:[0-9]+]], !type ![[LOCAL:[0-9]+]]
@entry = global i8 0, !associated !{ptr @owner}, !type !{i64 0, !"_ZTS1A"}, !type !{i64 8, !0}
; CHECK: @port = external global i8, !absolute_symbol ![[RANGE:[0-9]+]]
@port = external global i8, !absolute_symbol !{i64 0, i64 256}

; CHECK: declare dllimport void @outside(i32 noext "key"="value")
declare dllimport void @outside(i32 noext "key"="value")
declare i32 @personality(...)
declare void @llvm.acme.barrier(i32) convergent nounwind
; CHECK: declare void @llvm.acme.log(i32, ...)
declare void @llvm.acme.log(i32, ...)

; CHECK-LABEL: define double @calls(ptr %0, double %1)
; CHECK-SAME: !kcfi_type ![[HASH:[0-9]+]]
; CHECK: call void @outside(i32 noext "key"="value" 1) nounwind nobuiltin "no-builtins"
; CHECK: call void %0() nocf_check
; CHECK: call i32 asm "activemask.b32 $0;", "=r"() convergent
; CHECK: call void @llvm.acme.barrier(i32 0) convergent
; CHECK: call void (i32, ...) @llvm.acme.log(i32 0, ptr @port)
; CHECK: load volatile i8, ptr %0, !nosanitize
; CHECK: call i1 @llvm.type.test(ptr %0, metadata ![[CLASS:[0-9]+]])
; CHECK: call double @llvm.experimental.constrained.fadd.f64(double %1, double %1, metadata !"round.dynamic", metadata !"fpexcept.strict")
; CHECK: invoke void %0() noinline nomerge
define double @calls(ptr %f, double %x) personality ptr @personality !kcfi_type !{i32 -7} {
  call void @outside(i32 noext "key"="value" 1) nounwind nobuiltin "no-builtins"
  call void %f() nocf_check
  call i32 asm "activemask.b32 $0;", "=r"() convergent
  call void @llvm.acme.barrier(i32 0)
  call void (i32, ...) @llvm.acme.log(i32 0, ptr @port)
  load volatile i8, ptr %f, !nosanitize !{}
  call i1 @llvm.type.test(ptr %f, metadata !0)
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  invoke void %f() noinline nomerge to label %done unwind label %pad
done:
  ret double %sum
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; CHECK: !llvm.module.flags = !{![[SDK:[0-9]+]], ![[WIDE:[0-9]+]]}
; CHECK: !\31st\20list = !{![[MIXED:[0-9]+]]}
; CHECK-DAG: ![[OWNER]] = !{ptr @owner}
; CHECK-DAG: ![[NAMED]] = !{i64 0, !"_ZTS1A"}
; CHECK-DAG: ![[LOCAL]] = !{i64 8, ![[CLASS]]}
; CHECK-DAG: ![[CLASS]] = distinct !{}
; CHECK-DAG: ![[RANGE]] = !{i64 0, i64 256}
; CHECK-DAG: ![[HASH]] = !{i32 -7}
; CHECK-DAG: ![[SDK]] = !{i32 2, !"SDK Version", [2 x i32] [i32 10, i32 15]}
; CHECK-DAG: ![[WIDE]] = !{i32 1, !"Large Data Threshold", i64 65536}
; CHECK-DAG: ![[MIXED]] = distinct !{![[MIXED]], null, ptr null, float 0.5, <2 x i8> undef, i1 true}
; CHECK-DAG: declare void @llvm.acme.barrier(i32)
; CHECK-DAG: declare i1 @llvm.type.test(ptr, metadata)
; CHECK: !llvm.ident = !{!{{[0-9]+}}, !{{[0-9]+}}}
!llvm.module.flags = !{!1, !2}
!\31st\20list = !{!3}
!llvm.ident = !{!4, !5}
!0 = distinct !{}
!1 = !{i32 2, !"SDK Version", [2 x i32] [i32 10, i32 15]}
!2 = !{i32 1, !"Large Data Threshold", i64 65536}
!3 = distinct !{!3, null, ptr null, float 0.5, <2 x i8> undef, i1 true}
!4 = !{!"one"}
!5 = !{!"two"}
