// Edit this or the pipeline below, and the result follows.
// Choose a pass to see what it changed.

func.func private @square(%x: i32) -> i32 {
  %product = arith.muli %x, %x : i32
  return %product : i32
}

func.func @distance(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %six = arith.muli %two, %three : i32
  %same = arith.addi %a, %zero : i32

  %gap = arith.subi %same, %b : i32
  %again = arith.subi %a, %b : i32
  %twice = arith.addi %gap, %again : i32

  %squared = call @square(%twice) : (i32) -> i32
  %result = arith.addi %squared, %six : i32
  return %result : i32
}
