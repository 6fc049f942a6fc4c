// Sums the products of two arrays of floats.
!v = vector<4xf32>
!m = memref<2048xf32>

func.func @kernel(%a: !m, %b: !m, %start: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 4 : index
  %end = arith.constant 2048 : index
  %result = scf.for %i = %c0 to %end step %step iter_args(%carried = %start) -> !v {
    %x = vector.load %a[%i] : !m, !v
    %y = vector.load %b[%i] : !m, !v
    %product = arith.mulf %x, %y : !v
    %sum = arith.addf %product, %carried : !v
    scf.yield %sum : !v
  }
  return %result : !v
}
