// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s
// RUN: stratir opt %s --stablehlo-legalize-to-linalg | FileCheck %s --check-prefix=LOWERED

// CHECK: [8, 1600] : tensor<2xui32>
// CHECK-NEXT: {{^}}3
// CHECK-NEXT: {{^}}200
// CHECK-NEXT: [200, 1]

// LOWERED-NOT: sdy.
// LOWERED: source_type = () -> (tensor<2xui32>
// LOWERED: scf.for {{.*}} -> (i32, tensor<2xi32>)
// LOWERED-NOT: stablehlo.
module attributes {mhlo.num_partitions = 1 : i32} {
  sdy.mesh @mesh = <["x"=1]>

  func.func @main() -> (
      tensor<2xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, tensor<i32>, tensor<ui32>, tensor<2xui32>) {
    %x = stablehlo.constant dense<[1, 200]> : tensor<2xui32>
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %three = stablehlo.constant dense<3> : tensor<i32>
    %loop:3 = stablehlo.while(%i = %zero, %end = %three, %y = %x) : tensor<i32>, tensor<i32>, tensor<2xui32>
    cond {
      %more = stablehlo.compare LT, %i, %end, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %one = stablehlo.constant dense<1> : tensor<i32>
      %next = stablehlo.add %i, %one : tensor<i32>
      %twice = stablehlo.composite "my.twice" %y {decomposition = @twice} : (tensor<2xui32>) -> tensor<2xui32>
      stablehlo.return %next, %end, %twice : tensor<i32>, tensor<i32>, tensor<2xui32>
    }
    %placed = sdy.sharding_constraint %loop#2 <@mesh, [{"x"}]> : tensor<2xui32>

    %least = stablehlo.constant dense<0> : tensor<ui32>
    %most = stablehlo.reduce(%x init: %least) across dimensions = [0] : (tensor<2xui32>, tensor<ui32>) -> tensor<ui32>
      reducer(%a: tensor<ui32>, %b: tensor<ui32>) {
      %greater = func.call @greater(%a, %b) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      stablehlo.return %greater : tensor<ui32>
    }

    // An index that names no region runs the last.
    %negative = stablehlo.negate %three : tensor<i32>
    %chosen = "stablehlo.case"(%negative) ({
      stablehlo.return %x : tensor<2xui32>
    }, {
      %top, %where = chlo.top_k(%x, k = 2) : tensor<2xui32> -> (tensor<2xui32>, tensor<2xi32>)
      stablehlo.return %top : tensor<2xui32>
    }) : (tensor<i32>) -> tensor<2xui32>
    return %placed, %loop#0, %most, %chosen : tensor<2xui32>, tensor<i32>, tensor<ui32>, tensor<2xui32>
  }

  func.func private @twice(%x: tensor<2xui32>) -> tensor<2xui32> {
    %sum = stablehlo.add %x, %x : tensor<2xui32>
    return %sum : tensor<2xui32>
  }

  func.func private @greater(%a: tensor<ui32>, %b: tensor<ui32>) -> tensor<ui32> {
    %greater = stablehlo.maximum %a, %b : tensor<ui32>
    return %greater : tensor<ui32>
  }
}
