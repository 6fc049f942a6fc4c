// RUN: stratir opt %s --inline | FileCheck %s

// Any other definition of this one has the same source.
llvm.func linkonce_odr @same(%x: i32) -> i32 {
  llvm.return %x : i32
}

// The linker may choose a different function for this one.
llvm.func weak @replaceable(%x: i32) -> i32 {
  llvm.return %x : i32
}

// CHECK-LABEL: llvm.func @caller
// CHECK-NEXT:    llvm.call @replaceable(%arg0)
// CHECK-NEXT:    llvm.return
llvm.func @caller(%x: i32) -> i32 {
  %a = llvm.call @same(%x) : (i32) -> i32
  %b = llvm.call @replaceable(%a) : (i32) -> i32
  llvm.return %b : i32
}
