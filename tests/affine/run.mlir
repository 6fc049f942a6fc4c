// RUN: stratir run --lower-affine %s
// RUN: stratir run -O --lower-affine %s
// RUN: stratir run --affine-expand-index-ops --canonicalize --lower-affine %s

// The exit status is the number of the last check that fails.
func.func private @check(%got: index, %wanted: index, %number: i32, %status: i32) -> i32 {
  %is_right = arith.cmpi eq, %got, %wanted : index
  %0 = arith.select %is_right, %status, %number : i32
  return %0 : i32
}

func.func @divide(%x: index, %s: index) -> (index, index, index, index, index, index, index, index) attributes {no_inline} {
  %0 = affine.apply affine_map<(x) -> (x floordiv 4)>(%x)
  %1 = affine.apply affine_map<(x) -> (x ceildiv 4)>(%x)
  %2 = affine.apply affine_map<(x) -> (x mod 4)>(%x)
  %3 = affine.apply affine_map<(x)[s] -> (x ceildiv s)>(%x)[%s]
  %4 = affine.apply affine_map<(x) -> (x floordiv -3)>(%x)
  %5:3 = affine.delinearize_index %x into (2, %s) : index, index, index
  return %0, %1, %2, %3, %4, %5#0, %5#1, %5#2 : index, index, index, index, index, index, index, index
}

// With no trips, each result is the identity of its reduction.
func.func @reduce(%n: index) -> (index, index, index) attributes {no_inline} {
  %0:3 = affine.parallel (%i, %j) = (max(1, symbol(%n) - 9), 0) to (symbol(%n), min(4, 7)) step (1, 2)
      reduce ("addi", "muli", "maxs") -> (i32, i32, si32) {
    %sum = affine.apply affine_map<(i, j) -> (i + j)>(%i, %j)
    %k = arith.index_cast %sum : index to i32
    %signed = builtin.unrealized_conversion_cast %k : i32 to si32
    affine.yield %k, %k, %signed : i32, i32, si32
  }
  %greatest = builtin.unrealized_conversion_cast %0#2 : si32 to i32
  %1 = arith.index_cast %0#0 : i32 to index
  %2 = arith.index_cast %0#1 : i32 to index
  %3 = arith.index_cast %greatest : i32 to index
  return %1, %2, %3 : index, index, index
}

func.func @main() -> i32 {
  %s0 = arith.constant 0 : i32
  %five = arith.constant 5 : index

  %negative = arith.constant -7 : index
  %of_negative:8 = call @divide(%negative, %five) : (index, index) -> (index, index, index, index, index, index, index, index)
  %w1 = arith.constant -2 : index
  %n1 = arith.constant 1 : i32
  %s1 = call @check(%of_negative#0, %w1, %n1, %s0) : (index, index, i32, i32) -> i32
  %w2 = arith.constant -1 : index
  %n2 = arith.constant 2 : i32
  %s2 = call @check(%of_negative#1, %w2, %n2, %s1) : (index, index, i32, i32) -> i32
  %w3 = arith.constant 1 : index
  %n3 = arith.constant 3 : i32
  %s3 = call @check(%of_negative#2, %w3, %n3, %s2) : (index, index, i32, i32) -> i32
  %w4 = arith.constant -1 : index
  %n4 = arith.constant 4 : i32
  %s4 = call @check(%of_negative#3, %w4, %n4, %s3) : (index, index, i32, i32) -> i32
  %w5 = arith.constant 2 : index
  %n5 = arith.constant 5 : i32
  %s5 = call @check(%of_negative#4, %w5, %n5, %s4) : (index, index, i32, i32) -> i32
  %w6 = arith.constant -1 : index
  %n6 = arith.constant 6 : i32
  %s6 = call @check(%of_negative#5, %w6, %n6, %s5) : (index, index, i32, i32) -> i32
  %w7 = arith.constant 0 : index
  %n7 = arith.constant 7 : i32
  %s7 = call @check(%of_negative#6, %w7, %n7, %s6) : (index, index, i32, i32) -> i32
  %w8 = arith.constant 3 : index
  %n8 = arith.constant 8 : i32
  %s8 = call @check(%of_negative#7, %w8, %n8, %s7) : (index, index, i32, i32) -> i32

  %greatest = arith.constant 9223372036854775807 : index
  %of_greatest:8 = call @divide(%greatest, %five) : (index, index) -> (index, index, index, index, index, index, index, index)
  %w9 = arith.constant 2305843009213693951 : index
  %n9 = arith.constant 9 : i32
  %s9 = call @check(%of_greatest#0, %w9, %n9, %s8) : (index, index, i32, i32) -> i32
  %w10 = arith.constant 2305843009213693952 : index
  %n10 = arith.constant 10 : i32
  %s10 = call @check(%of_greatest#1, %w10, %n10, %s9) : (index, index, i32, i32) -> i32
  %w11 = arith.constant 3 : index
  %n11 = arith.constant 11 : i32
  %s11 = call @check(%of_greatest#2, %w11, %n11, %s10) : (index, index, i32, i32) -> i32
  %w12 = arith.constant 1844674407370955162 : index
  %n12 = arith.constant 12 : i32
  %s12 = call @check(%of_greatest#3, %w12, %n12, %s11) : (index, index, i32, i32) -> i32
  %w13 = arith.constant -3074457345618258603 : index
  %n13 = arith.constant 13 : i32
  %s13 = call @check(%of_greatest#4, %w13, %n13, %s12) : (index, index, i32, i32) -> i32
  %w14 = arith.constant 922337203685477580 : index
  %n14 = arith.constant 14 : i32
  %s14 = call @check(%of_greatest#5, %w14, %n14, %s13) : (index, index, i32, i32) -> i32
  %w15 = arith.constant 1 : index
  %n15 = arith.constant 15 : i32
  %s15 = call @check(%of_greatest#6, %w15, %n15, %s14) : (index, index, i32, i32) -> i32
  %w16 = arith.constant 2 : index
  %n16 = arith.constant 16 : i32
  %s16 = call @check(%of_greatest#7, %w16, %n16, %s15) : (index, index, i32, i32) -> i32

  %three = arith.constant 3 : index
  %of_three:3 = call @reduce(%three) : (index) -> (index, index, index)
  %w17 = arith.constant 10 : index
  %n17 = arith.constant 17 : i32
  %s17 = call @check(%of_three#0, %w17, %n17, %s16) : (index, index, i32, i32) -> i32
  %w18 = arith.constant 24 : index
  %n18 = arith.constant 18 : i32
  %s18 = call @check(%of_three#1, %w18, %n18, %s17) : (index, index, i32, i32) -> i32
  %w19 = arith.constant 4 : index
  %n19 = arith.constant 19 : i32
  %s19 = call @check(%of_three#2, %w19, %n19, %s18) : (index, index, i32, i32) -> i32

  %one = arith.constant 1 : index
  %of_one:3 = call @reduce(%one) : (index) -> (index, index, index)
  %w20 = arith.constant 0 : index
  %n20 = arith.constant 20 : i32
  %s20 = call @check(%of_one#0, %w20, %n20, %s19) : (index, index, i32, i32) -> i32
  %w21 = arith.constant 1 : index
  %n21 = arith.constant 21 : i32
  %s21 = call @check(%of_one#1, %w21, %n21, %s20) : (index, index, i32, i32) -> i32
  %w22 = arith.constant -2147483648 : index
  %n22 = arith.constant 22 : i32
  %s22 = call @check(%of_one#2, %w22, %n22, %s21) : (index, index, i32, i32) -> i32
  return %s22 : i32
}
