// RUN: stratir opt %s --verify-roundtrip --split-input-file --verify-diagnostics | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic --split-input-file --verify-diagnostics | FileCheck %s --check-prefix=GENERIC

// CHECK:      irdl.dialect @d attributes {note} {
// CHECK-NEXT:   irdl.type @t {{$}}
// CHECK-NEXT:   irdl.operation @o {
// CHECK-NEXT:     %0 = irdl.any
// CHECK-NEXT:     %1 = irdl.is 3 : i64
// CHECK-NEXT:     %2 = irdl.base "#builtin.string"
// CHECK-NEXT:     %3 = irdl.parametric @d::@t<>
// CHECK-NEXT:     %4 = irdl.all_of(%0, %3)
// CHECK-NEXT:     %5 = irdl.c_pred "true"
// CHECK-NEXT:     %6 = irdl.region(%0) with size 2
// CHECK-NEXT:     %7 = irdl.region()
// CHECK-NEXT:     irdl.regions(a: %6, b: %7)
// CHECK-NEXT:     irdl.attributes {"a b" = %1, "c" = %2}
// CHECK-NEXT:     irdl.operands(x: %0, y: optional %3, z: variadic %4)
// GENERIC: variadicity = #irdl<variadicity_array[ single, optional, variadic]>
irdl.dialect @d attributes {note} {
  irdl.type @t {}
  irdl.operation @o {
    %any = irdl.any
    %three = irdl.is 3
    %string = irdl.base "#builtin.string"
    %t = irdl.parametric @d::@t<>
    %both = irdl.all_of(%any, %t)
    %cpp = irdl.c_pred "true"
    %a = irdl.region(%any) with size 2
    %b = irdl.region()
    irdl.regions(a: %a, b: %b)
    irdl.attributes {"a b" = %three, "c" = %string}
    irdl.operands(x: single %any, y: optional %t, z: variadic %both)
  }
}

// -----

// expected-error @+1 {{has the name `Big`, but names can have only lowercase letters, digits and underscores}}
irdl.dialect @Big

// -----

irdl.dialect @d {
  // expected-error @+1 {{has two fields with the name `x`}}
  irdl.operation @o {
    %0 = irdl.any
    irdl.operands(x: %0)
    irdl.results(x: %0)
  }
}

// -----

irdl.dialect @d {
  // expected-error @+1 {{can have only one 'irdl.parameters'}}
  irdl.type @t {
    irdl.parameters()
    // expected-note @+1 {{this is the second}}
    irdl.parameters()
  }
}

// -----

irdl.dialect @d {
  irdl.type @t {
    // expected-error @+1 {{names @t, which is not in this file as `@dialect::@name`}}
    %0 = irdl.base @t
  }
}

// -----

irdl.dialect @d {
  irdl.operation @o {
    // expected-error @+1 {{needs a size of at least 1, but has 0}}
    %0 = irdl.region with size 0
  }
}

// -----

// With no entries, the braces are the op's own dictionary.
// CHECK: irdl.attributes {"a note" = 1 : i64}
irdl.dialect @d {
  irdl.operation @o {
    "irdl.attributes"() <{attributeValueNames = []}> {"a note" = 1} : () -> ()
  }
}
