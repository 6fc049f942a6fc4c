// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @sincos(%x: f32) {
  // expected-error @+1 {{must give a struct of two f32}}
  llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f64)>
  return
}

// -----

func.func @overflow(%a: i32, %b: i64) {
  // expected-error @+1 {{needs operands of one width}}
  "llvm.intr.sadd.with.overflow"(%a, %b) : (i32, i64) -> !llvm.struct<(i32, i1)>
  return
}

// -----

func.func @gather(%ptrs: vector<4x!llvm.ptr>, %mask: vector<4xi1>) {
  // expected-error @+1 {{needs one pointer for each lane of vector<[4]xi32>}}
  llvm.intr.masked.gather %ptrs, %mask {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<[4]xi32>
  return
}

// -----

func.func @scatter(%x: vector<2xi32>, %ptrs: vector<4x!llvm.ptr>, %m: vector<4xi1>) {
  // expected-error @+1 {{needs one pointer for each lane of vector<2xi32>}}
  llvm.intr.masked.scatter %x, %ptrs, %m {alignment = 4 : i32} : vector<2xi32>, vector<4xi1> into vector<4x!llvm.ptr>
  return
}

// -----

func.func @insert(%part: vector<[2]xi32>, %whole: vector<8xi32>) {
  // expected-error @+1 {{cannot treat a scalable vector as part of a fixed one}}
  llvm.intr.vector.insert %part, %whole[0] : vector<[2]xi32> into vector<8xi32>
  return
}

// -----

func.func @extract(%whole: vector<4097xi32>) {
  // expected-error @+1 {{at most 131072 bits}}
  llvm.intr.vector.extract %whole[0] : vector<2xi32> from vector<4097xi32>
  return
}

// -----

func.func @interleave(%half: vector<2xi32>) {
  // expected-error @+1 {{with twice the lanes}}
  "llvm.intr.vector.interleave2"(%half, %half) : (vector<2xi32>, vector<2xi32>) -> vector<4xf32>
  return
}

// -----

func.func @untagged_bundle(%c: i1) {
  // expected-error @+1 {{needs one tag for each operand bundle}}
  "llvm.intr.assume"(%c, %c) <{op_bundle_sizes = array<i32: 1>}> : (i1, i1) -> ()
  return
}

// -----

func.func @bundle_tag(%c: i1) {
  // expected-error @+1 {{needs a string as the tag}}
  "llvm.intr.assume"(%c) <{op_bundle_sizes = array<i32: 0>, op_bundle_tags = [1]}> : (i1) -> ()
  return
}

// -----

func.func @bundle_types(%c: i1) {
  // expected-error @+1 {{one type for each operand}}
  llvm.intr.assume %c ["tag"(%c, %c : i1)] : i1
  return
}

// -----

// expected-error @+1 {{expected a `failureKind` of type i8}}
llvm.intr.ubsantrap <{failureKind = 1 : i32}>
