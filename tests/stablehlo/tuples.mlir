// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

!state = tuple<tensor<i32>, tuple<!stablehlo.token, tuple<>, tensor<2xf32>>>
!inner = tuple<!stablehlo.token, tuple<>, tensor<2xf32>>

func.func private @step(%state: !state {jax.note}) -> !state {
  %count = stablehlo.get_tuple_element %state[0] : (!state) -> tensor<i32>
  %inner = stablehlo.get_tuple_element %state[1] : (!state) -> !inner
  %token = stablehlo.get_tuple_element %inner[0] : (!inner) -> !stablehlo.token
  %x = stablehlo.get_tuple_element %inner[2] : (!inner) -> tensor<2xf32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %next = stablehlo.add %count, %one : tensor<i32>
  %twice = stablehlo.add %x, %x : tensor<2xf32>
  %later = stablehlo.after_all %token : !stablehlo.token
  %none = stablehlo.tuple : tuple<>
  %new = stablehlo.tuple %later, %none, %twice : !inner
  %whole = stablehlo.tuple %next, %new : !state
  return %whole : !state
}

// A function's tuples are its arguments and results in turn, and a token is an array of no booleans.
// CHECK: 3
// CHECK-NEXT: tensor<0xi1>
// CHECK-NEXT: [8.0, 24.0]
func.func @main() -> !state {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %x = stablehlo.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %token = stablehlo.create_token : !stablehlo.token
  %none = stablehlo.tuple : tuple<>
  %inner = stablehlo.tuple %token, %none, %x : !inner
  %first = stablehlo.tuple %zero, %inner : !state
  %last = stablehlo.while(%state = %first) : !state
  cond {
    %count = stablehlo.get_tuple_element %state[0] : (!state) -> tensor<i32>
    %limit = stablehlo.constant dense<3> : tensor<i32>
    %more = stablehlo.compare LT, %count, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = func.call @step(%state) : (!state) -> !state
    stablehlo.return %next : !state
  }
  %chosen = "stablehlo.case"(%zero) ({
    stablehlo.return %last : !state
  }, {
    stablehlo.return %first : !state
  }) : (tensor<i32>) -> !state
  return %chosen : !state
}
