// The dialect `num` is defined in the tab Dialect. Its traits
// are enough for `cse` and `canonicalize`. The rules in the tab
// Patterns then lower it to `arith`.

func.func @norm(%x: i32, %y: i32) -> i32 {
  %xx = num.square %x : i32
  %again = num.square %x : i32
  %flipped = num.complement %y : i32
  %back = num.complement %flipped : i32
  %yy = num.square %back : i32
  %sum = arith.addi %xx, %yy : i32
  %more = arith.addi %sum, %again : i32
  return %more : i32
}
