// RUN: stratir opt %s --split-input-file --verify-diagnostics

func.func @f(%a: f32) {
  // expected-error @+1 {{to be a signless integer}}
  llvm.add %a, %a : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{a predicate in quotes}}
  llvm.icmp eq %a, %a : i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{overflowFlags}}
  "llvm.add"(%a, %a) <{overflowFlags = 4 : i32}> : (i32, i32) -> i32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{must give a wider integer}}
  llvm.zext %a : i32 to i32
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @+1 {{two vectors of one length}}
  llvm.sext %a : vector<2xi8> to vector<[2]xi32>
  return
}

// -----

func.func @f(%a: i64) {
  // expected-error @+1 {{only into a pointer}}
  llvm.bitcast %a : i64 to !llvm.ptr
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{address space}}
  llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1>
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{a vector of pointers}}
  llvm.bitcast %p : !llvm.ptr to vector<1x!llvm.ptr>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{expected the types of the size and the result}}
  llvm.alloca %a x i8 : !llvm.ptr
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{in memory}}
  llvm.alloca %a x !llvm.target<"x"> : (i32) -> !llvm.ptr
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs an `alignment`}}
  llvm.load %p atomic monotonic : !llvm.ptr -> i32
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot have this ordering}}
  llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{only if it is atomic}}
  llvm.load %p {syncscope = "a"} : !llvm.ptr -> i32
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{only if it gives a pointer}}
  llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32
  return
}

// -----

func.func @f(%a: i24, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot access i24 atomically}}
  llvm.store %a, %p atomic release {alignment = 4} : i24, !llvm.ptr
  return
}

// -----

func.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{needs a float}}
  llvm.atomicrmw fadd %p, %a monotonic : !llvm.ptr, i32
  return
}

// -----

func.func @f(%a: i128, %p: !llvm.ptr) {
  // expected-error @+1 {{needs i8, i16, i32 or i64}}
  llvm.atomicrmw add %p, %a monotonic : !llvm.ptr, i128
  return
}

// -----

func.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{`monotonic` or stronger}}
  llvm.atomicrmw add %p, %a unordered : !llvm.ptr, i32
  return
}

// -----

func.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot release when it fails}}
  llvm.cmpxchg %p, %a, %a seq_cst release : !llvm.ptr, i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{stronger than `monotonic`}}
  llvm.fence monotonic
  return
}

// -----

func.func @f(%a: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{which must be constant}}
  llvm.getelementptr %p[0, %a] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<2 x i8>)>
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{which has no such field}}
  llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, array<2 x i8>)>
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{which has no parts}}
  llvm.getelementptr %p[0, 0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, array<2 x i8>)>
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{one operand for each dynamic index}}
  llvm.getelementptr %p[-2147483648] : (!llvm.ptr) -> !llvm.ptr, i8
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{use `inbounds`}}
  llvm.getelementptr inbounds_flag %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
  return
}

// -----

func.func @f(%s: !llvm.struct<(i32, array<2 x i8>)>) {
  // expected-error @+2 {{no such part}}
  llvm.extractvalue %s[1, 2] : !llvm.struct<(i32, array<2 x i8>)>
  return
}

// -----

func.func @f(%s: !llvm.struct<(i32, array<2 x i8>)>) {
  // expected-error @+1 {{names a part of type i32}}
  "llvm.extractvalue"(%s) <{position = array<i64: 0>}> : (!llvm.struct<(i32, array<2 x i8>)>) -> i8
  return
}

// -----

func.func @f(%v: vector<[2]xi8>) {
  // expected-error @+1 {{only element 0}}
  llvm.shufflevector %v, %v [0, 1] : vector<[2]xi8>
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{a weight for each of its 2 successors}}
  llvm.cond_br %c weights([1]), ^exit, ^exit
^exit:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{a weight that is not zero}}
  llvm.cond_br %c weights([0, 0]), ^exit, ^exit
^exit:
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{needs an integer}}
  llvm.switch %a : f32, ^exit [1: ^exit]
^exit:
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{one case value for each successor}}
  "llvm.switch"(%a)[^exit, ^exit] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^exit:
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{of the type that it switches on}}
  "llvm.switch"(%a)[^exit, ^exit] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^exit:
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{one list of operands for each successor}}
  "llvm.indirectbr"(%p)[^exit] <{indbr_operand_segments = array<i32>}> : (!llvm.ptr) -> ()
^exit:
  return
}
