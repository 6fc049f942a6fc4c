// RUN: stratir run %s
// RUN: stratir run -O %s

// The value at which the counter stops lies beyond the largest `i8`, and the bounds are no multiple of the step apart.
func.func @count(%lower: i8, %upper: i8) -> i32 attributes {no_inline} {
  %step = arith.constant 64 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = scf.for %i = %lower to %upper step %step iter_args(%trips = %zero) -> i32 : i8 {
    %more = arith.addi %trips, %one : i32
    scf.yield %more : i32
  }
  return %count : i32
}

func.func @main() -> i32 {
  %least = arith.constant -128 : i8
  %most = arith.constant 127 : i8
  %near = arith.constant 62 : i8
  %want1 = arith.constant 42 : i32
  %ten = arith.constant 10 : i32
  %whole = call @count(%least, %most) : (i8, i8) -> i32
  %part = call @count(%near, %most) : (i8, i8) -> i32
  %tens = arith.muli %whole, %ten : i32
  %both = arith.addi %tens, %part : i32
  %is_wrong = arith.cmpi ne, %both, %want1 : i32
  %status = arith.extui %is_wrong : i1 to i32
  return %status : i32
}
