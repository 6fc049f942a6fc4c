// Sums the quotients by a constant, of an array of 32-bit integers.
!v = i32
!m = memref<2048xi32>

func.func @kernel(%a: !m, %b: !m, %start: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 1 : index
  %end = arith.constant 2048 : index
  %result = scf.for %i = %c0 to %end step %step iter_args(%carried = %start) -> !v {
    %x = memref.load %a[%i] : !m
    %seven = arith.constant 7 : !v
    %quotient = arith.divsi %x, %seven : !v
    %sum = arith.addi %quotient, %carried : !v
    scf.yield %sum : !v
  }
  return %result : !v
}
