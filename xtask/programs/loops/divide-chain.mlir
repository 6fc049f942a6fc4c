// Divides by a constant what the last trip gave.
!v = i32
!m = memref<2048xi32>

func.func @kernel(%a: !m, %b: !m, %start: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 1 : index
  %end = arith.constant 2048 : index
  %result = scf.for %i = %c0 to %end step %step iter_args(%carried = %start) -> !v {
    %x = memref.load %a[%i] : !m
    %ten = arith.constant 10 : !v
    %sum = arith.addi %x, %carried : !v
    %quotient = arith.divui %sum, %ten : !v
    scf.yield %quotient : !v
  }
  return %result : !v
}
