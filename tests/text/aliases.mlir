// RUN: stratir opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect | FileCheck %s

// Names that end in a number are kept apart from the others. They must still be told apart by their whole text.

#a = 0 : i8
#a0 = 1 : i8
#a1 = 2 : i8
#a01 = 3 : i8
#a999999999 = 4 : i8
#a99999999999999999999 = 5 : i8
#1 = 6 : i8
!a1 = i7
// CHECK: [0 : i8, 1 : i8, 2 : i8, 3 : i8, 4 : i8, 5 : i8, 6 : i8, i7]
"x.op"() {all = [#a, #a0, #a1, #a01, #a999999999, #a99999999999999999999, #1, !a1]} : () -> ()

// -----

#a7 = 0
// expected-error @+1 {{the alias `#a7` is defined twice}}
#a7 = 1

// -----

#a7 = 0
// expected-error @+1 {{the alias `#a6` is not defined}}
"x.op"() {value = #a6} : () -> ()
