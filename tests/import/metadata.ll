; RUN: stratir translate --import-llvm %s | FileCheck %s
; RUN: stratir translate --import-llvm --verify-diagnostics %s

; CHECK-DAG: #[[GROUP:.*]] = #llvm.access_group<id = distinct
; CHECK-DAG: #[[DOMAIN:.*]] = #llvm.alias_scope_domain<id = distinct[{{.}}]<>, description = "copy">
; CHECK-DAG: #[[SCOPE:.*]] = #llvm.alias_scope<id = "first", domain = #[[DOMAIN]]>
; CHECK-DAG: #[[ROOT:.*]] = #llvm.tbaa_root<id = "root">
; CHECK-DAG: #[[INT:.*]] = #llvm.tbaa_type_desc<id = "int", members = {<#[[ROOT]], 0>}>
; CHECK-DAG: #[[PAIR:.*]] = #llvm.tbaa_type_desc<id = "pair", members = {<#[[INT]], 0>, <#[[INT]], 4>}>
; CHECK-DAG: #[[TAG:.*]] = #llvm.tbaa_tag<base_type = #[[PAIR]], access_type = #[[INT]], offset = 4>
; CHECK-DAG: #[[UNROLL:.*]] = #llvm.loop_unroll<disable = true>
; CHECK-DAG: #[[AFTER:.*]] = #llvm.loop_annotation<unroll = #[[UNROLL]]>
; CHECK-DAG: #[[VECTORIZE:.*]] = #llvm.loop_vectorize<disable = false, width = 4 : i32, followupAll = #[[AFTER]]>
; CHECK-DAG: #[[LOOP:.*]] = #llvm.loop_annotation<vectorize = #[[VECTORIZE]], mustProgress = true, parallelAccesses = #[[GROUP]]>

; CHECK: function_entry_count = 12 : i64, reqd_work_group_size = array<i32: 8, 4, 1>
; expected-warning @+1 {{the parameter attribute `writable` is dropped}}
define void @hints(ptr writable %p, i1 %again) !prof !{!"function_entry_count", i64 12} !reqd_work_group_size !{i32 8, i32 4, i32 1} {
  ; CHECK: llvm.intr.experimental.noalias.scope.decl #[[SCOPE]]
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  br label %loop
loop:
  ; CHECK: llvm.load %arg0 {access_groups = [#[[GROUP]]], alias_scopes = [#[[SCOPE]]], tbaa = [#[[TAG]]]}
  ; expected-warning @+1 {{an instruction's metadata `noundef` is dropped}}
  %x = load i32, ptr %p, !tbaa !0, !alias.scope !4, !llvm.access.group !7, !noundef !{}
  ; CHECK: llvm.load %arg0 invariant dereferenceable<bytes = 8, mayBeNull = true>
  %q = load ptr, ptr %p, !invariant.load !{}, !dereferenceable_or_null !{i64 8}, !noundef !{}
  ; CHECK: llvm.store {{.*}} {noalias_scopes = [#[[SCOPE]]]}
  store i32 %x, ptr %q, !noalias !4
  ; CHECK: llvm.cond_br {{.*}} {loop_annotation = #[[LOOP]]}
  br i1 %again, label %loop, label %exit, !llvm.loop !8
exit:
  ret void
}

define void @warns_once(ptr writable %p) {
  load i32, ptr %p, !noundef !{}
  ret void
}

!0 = !{!1, !2, i64 4}
!1 = !{!"pair", !2, i64 0, !2, i64 4}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
!4 = !{!5}
!5 = !{!"first", !6}
!6 = distinct !{!6, !"copy"}
!7 = distinct !{}
!8 = distinct !{!8, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.vectorize.enable", i1 true}, !9, !10, !11,
                !{!"llvm.loop.parallel_accesses", !7}}
!9 = !{!"llvm.loop.vectorize.width", i32 4}
!10 = !{!"llvm.loop.vectorize.followup_all", !{!"llvm.loop.unroll.disable"}}
; expected-warning @+1 {{the loop hint `llvm.loop.estimated_trip_count` is dropped}}
!11 = !{!"llvm.loop.estimated_trip_count", i32 5}
