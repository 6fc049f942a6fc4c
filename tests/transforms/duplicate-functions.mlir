// RUN: stratir opt %s --duplicate-function-elimination --split-input-file | FileCheck %s --implicit-check-not=@copy

// CHECK: func.func @public(
// CHECK: func.func @also_public(
// CHECK: func.func private @address_taken(
// CHECK: func.func private @swapped(
// CHECK: func.func private @marked(
// CHECK: func.func @user
// CHECK-COUNT-4: call @public(
// CHECK-NEXT: call @swapped(
// CHECK-NEXT: call @marked(
// CHECK-NEXT: constant @address_taken
func.func private @copy(%x: i32, %y: i32) -> i32 { return %x : i32 }
func.func @public(%x: i32, %y: i32) -> i32 { return %x : i32 }
func.func @also_public(%x: i32, %y: i32) -> i32 { return %x : i32 }
func.func private @address_taken(%x: i32, %y: i32) -> i32 { return %x : i32 }
func.func private @swapped(%x: i32, %y: i32) -> i32 { return %y : i32 }
func.func private @marked(%x: i32, %y: i32) -> i32 attributes {no_inline} { return %x : i32 }
func.func @user(%x: i32) -> ((i32, i32) -> i32) {
  call @copy(%x, %x) : (i32, i32) -> i32
  call @public(%x, %x) : (i32, i32) -> i32
  call @also_public(%x, %x) : (i32, i32) -> i32
  call @address_taken(%x, %x) : (i32, i32) -> i32
  call @swapped(%x, %x) : (i32, i32) -> i32
  call @marked(%x, %x) : (i32, i32) -> i32
  %address = constant @address_taken : (i32, i32) -> i32
  return %address : (i32, i32) -> i32
}

// -----

// Those that call duplicates, or themselves, are duplicates too. Declarations never are.
// CHECK:      func.func private @caller()
// CHECK-NEXT:   call @recursive()
// CHECK:      func.func private @recursive()
// CHECK:      func.func private @calls_other()
// CHECK:      func.func private @first()
// CHECK:      func.func private @second()
func.func private @caller() { call @copy_recursive() : () -> ()  return }
func.func private @copy_caller() { call @recursive() : () -> ()  return }
func.func private @recursive() { call @first() : () -> ()  call @recursive() : () -> ()  return }
func.func private @copy_recursive() { call @first() : () -> ()  call @copy_recursive() : () -> ()  return }
func.func private @calls_other() { call @second() : () -> ()  call @calls_other() : () -> ()  return }
func.func private @first()
func.func private @second()

// -----

// Linking may give each weak function another body, and a table has its own functions.
// CHECK:      llvm.func internal @local
// CHECK:      llvm.func @user
// CHECK-NEXT:   llvm.call @weak()
// CHECK-NEXT:   llvm.call @also_weak()
// CHECK-NEXT:   llvm.call @local()
// CHECK:      llvm.func internal @inner
llvm.func weak @weak() { llvm.return }
llvm.func weak @also_weak() { llvm.return }
llvm.func internal @local() { llvm.return }
llvm.func internal @copy() { llvm.return }
llvm.func @user() {
  llvm.call @weak() : () -> ()
  llvm.call @also_weak() : () -> ()
  llvm.call @copy() : () -> ()
  llvm.return
}
module { llvm.func internal @inner() { llvm.return } }
