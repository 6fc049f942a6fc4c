// Sums the remainders by a constant, of an array of 64-bit integers.
!v = i64
!m = memref<2048xi64>

func.func @kernel(%a: !m, %b: !m, %start: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %step = arith.constant 1 : index
  %end = arith.constant 2048 : index
  %result = scf.for %i = %c0 to %end step %step iter_args(%carried = %start) -> !v {
    %x = memref.load %a[%i] : !m
    %modulus = arith.constant 1000003 : !v
    %remainder = arith.remsi %x, %modulus : !v
    %sum = arith.addi %remainder, %carried : !v
    scf.yield %sum : !v
  }
  return %result : !v
}
