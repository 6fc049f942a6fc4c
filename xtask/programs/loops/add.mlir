// Adds one array of integers to another.
!v = vector<8xi32>
!m = memref<2048xi32>

func.func @kernel(%a: !m, %b: !m, %start: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 8 : index
  %end = arith.constant 2048 : index
  %result = scf.for %i = %c0 to %end step %step iter_args(%carried = %start) -> !v {
    %x = vector.load %a[%i] : !m, !v
    %y = vector.load %b[%i] : !m, !v
    %sum = arith.addi %x, %y : !v
    vector.store %sum, %b[%i] : !m, !v
    scf.yield %carried : !v
  }
  return %result : !v
}
