// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @sum_beyond_32_bits(
// CHECK: return %idx4294967297
func.func @sum_beyond_32_bits(%x: index) -> index {
  %a = index.constant 4294967295
  %b = index.constant 2
  %r = index.add %a, %b
  return %r : index
}

// CHECK-LABEL: @floor(
// CHECK: return %idx-4
func.func @floor(%x: index) -> index {
  %a = index.constant -7
  %b = index.constant 2
  %r = index.floordivs %a, %b
  return %r : index
}

// CHECK-LABEL: @ceil(
// CHECK: return %idx-3
func.func @ceil(%x: index) -> index {
  %a = index.constant -7
  %b = index.constant 2
  %r = index.ceildivs %a, %b
  return %r : index
}

// CHECK-LABEL: @quotient_depends_on_width(
// CHECK: index.divu
func.func @quotient_depends_on_width(%x: index) -> index {
  %a = index.constant -2
  %b = index.constant 2
  %r = index.divu %a, %b
  return %r : index
}

// CHECK-LABEL: @by_zero_in_32_bits(
// CHECK: index.remu
func.func @by_zero_in_32_bits(%x: index) -> index {
  %a = index.constant 0
  %b = index.constant 4294967296
  %r = index.remu %a, %b
  return %r : index
}

// CHECK-LABEL: @long_shift(
// CHECK: index.shl
func.func @long_shift(%x: index) -> index {
  %a = index.constant 1
  %b = index.constant 32
  %r = index.shl %a, %b
  return %r : index
}

// CHECK-LABEL: @neutral(
// CHECK: return %arg0
func.func @neutral(%x: index) -> index {
  %a = index.constant 1
  %r = index.mul %a, %x
  return %r : index
}

// CHECK-LABEL: @joined(
// CHECK: index.add %arg0, %idx6
func.func @joined(%x: index) -> index {
  %a = index.constant 3
  %b = index.add %x, %a
  %r = index.add %b, %a
  return %r : index
}

// CHECK-LABEL: @order(
// CHECK: return %true
func.func @order(%x: index) -> i1 {
  %a = index.constant -1
  %b = index.constant 1
  %r = index.cmp slt(%a, %b)
  return %r : i1
}

// CHECK-LABEL: @order_depends_on_width(
// CHECK: index.cmp
func.func @order_depends_on_width(%x: index) -> i1 {
  %a = index.constant 2147483648
  %b = index.constant 1
  %r = index.cmp slt(%a, %b)
  return %r : i1
}

// CHECK-LABEL: @bounded(
// CHECK: return %false
func.func @bounded(%x: index) -> i1 {
  %a = index.constant 4
  %b = index.maxs %x, %a
  %r = index.cmp slt(%b, %a)
  return %r : i1
}

// CHECK-LABEL: @bounded_otherwise(
// CHECK: index.cmp
func.func @bounded_otherwise(%x: index) -> i1 {
  %a = index.constant 4
  %b = index.maxu %x, %a
  %r = index.cmp slt(%b, %a)
  return %r : i1
}

// CHECK-LABEL: @difference(
// CHECK: index.cmp ne(%arg0, %0)
func.func @difference(%x: index) -> i1 {
  %a = index.constant 0
  %s = index.sizeof
  %b = index.sub %x, %s
  %r = index.cmp ne(%b, %a)
  return %r : i1
}

// CHECK-LABEL: @difference_may_wrap(
// CHECK: index.sub
func.func @difference_may_wrap(%x: index) -> i1 {
  %a = index.constant 0
  %s = index.sizeof
  %b = index.sub %x, %s
  %r = index.cmp slt(%b, %a)
  return %r : i1
}

// CHECK-LABEL: @extended(
// CHECK: return %idx255
func.func @extended(%x: index) -> index {
  %a = arith.constant -1 : i8
  %r = index.castu %a : i8 to index
  return %r : index
}

// CHECK-LABEL: @cast_depends_on_width(
// CHECK: index.castu
func.func @cast_depends_on_width(%x: index) -> i64 {
  %a = index.constant -1
  %r = index.castu %a : index to i64
  return %r : i64
}
