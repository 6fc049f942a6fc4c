func.func @scale(%x: i32) -> i32 {
  %two = calc.number 2 : i32
  %five = calc.number 5 : i32
  %minus = calc.negate %x : i32
  %plus = calc.negate %minus : i32
  %twice = calc.mul %two * %plus : i32
  %again = calc.mul %x * %two : i32
  %unused = calc.add %twice + %again : i32
  %more = calc.mul %x * %five : i32
  %sum = calc.add %again + %more : i32
  return %sum : i32
}

func.func @main() -> i32 {
  %six = calc.number -6 : i32
  %x = calc.negate %six : i32
  %y = call @scale(%x) : (i32) -> i32
  return %y : i32
}
