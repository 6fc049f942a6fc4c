// Multiplies, shifts and mixes integers.
!v = vector<8xi32>
!m = memref<2048xi32>

func.func @kernel(%a: !m, %b: !m, %start: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 8 : index
  %end = arith.constant 2048 : index
  %result = scf.for %i = %c0 to %end step %step iter_args(%carried = %start) -> !v {
    %x = vector.load %a[%i] : !m, !v
    %y = vector.load %b[%i] : !m, !v
    %factor = arith.constant dense<16777619> : !v
    %places = arith.constant dense<13> : !v
    %product = arith.muli %x, %factor : !v
    %shifted = arith.shrui %product, %places : !v
    %mixed = arith.xori %shifted, %y : !v
    %sum = arith.addi %mixed, %carried : !v
    scf.yield %sum : !v
  }
  return %result : !v
}
