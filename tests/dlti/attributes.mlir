// RUN: stratir opt %s --allow-unregistered-dialect | FileCheck %s

// Entries.
// CHECK: {a = #dlti.dl_entry<i32, 1 : i64>}
"demo.use"() {a = #dlti.dl_entry<i32, 1 : i64>} : () -> ()
// CHECK: {a = #dlti.dl_entry<"name", "value">}
"demo.use"() {a = #dlti.dl_entry<"name", "value">} : () -> ()
// CHECK: {a = #dlti.function_pointer_alignment<32, function_dependent = true>}
"demo.use"() {a = #dlti.function_pointer_alignment<32, function_dependent = true>} : () -> ()

// Tables, whose entries have two spellings.
// CHECK: {a = #dlti.dl_spec<>}
"demo.use"() {a = #dlti.dl_spec<>} : () -> ()
// CHECK: {a = #dlti.dl_spec<index = 32 : i64, "demo.key" = unit>}
"demo.use"() {a = #dlti.dl_spec<#dlti.dl_entry<index, 32>, "demo.key" = unit>} : () -> ()
// CHECK: {a = #dlti.map<!llvm.ptr = #dlti.map<"inner" = true>>}
"demo.use"() {a = #dlti.map<!llvm.ptr = #dlti.map<"inner" = true>>} : () -> ()
// CHECK: {a = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8 : i32>>}
"demo.use"() {a = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cores" = 8 : i32>>} : () -> ()
