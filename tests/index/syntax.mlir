// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

func.func @f(%arg0: index, %arg1: si8) {
  // CHECK: = index.add %arg0, %arg0
  index.add %arg0, %arg0
  // CHECK: = index.sub %arg0, %arg0
  index.sub %arg0, %arg0
  // CHECK: = index.mul %arg0, %arg0
  index.mul %arg0, %arg0
  // CHECK: = index.divs %arg0, %arg0
  index.divs %arg0, %arg0
  // CHECK: = index.divu %arg0, %arg0
  index.divu %arg0, %arg0
  // CHECK: = index.ceildivs %arg0, %arg0
  index.ceildivs %arg0, %arg0
  // CHECK: = index.ceildivu %arg0, %arg0
  index.ceildivu %arg0, %arg0
  // CHECK: = index.floordivs %arg0, %arg0
  index.floordivs %arg0, %arg0
  // CHECK: = index.rems %arg0, %arg0
  index.rems %arg0, %arg0
  // CHECK: = index.remu %arg0, %arg0
  index.remu %arg0, %arg0
  // CHECK: = index.maxs %arg0, %arg0
  index.maxs %arg0, %arg0
  // CHECK: = index.maxu %arg0, %arg0
  index.maxu %arg0, %arg0
  // CHECK: = index.mins %arg0, %arg0
  index.mins %arg0, %arg0
  // CHECK: = index.minu %arg0, %arg0
  index.minu %arg0, %arg0
  // CHECK: = index.shl %arg0, %arg0
  index.shl %arg0, %arg0
  // CHECK: = index.shrs %arg0, %arg0
  index.shrs %arg0, %arg0
  // CHECK: = index.shru %arg0, %arg0
  index.shru %arg0, %arg0
  // CHECK: = index.and %arg0, %arg0
  index.and %arg0, %arg0
  // CHECK: = index.or %arg0, %arg0
  index.or %arg0, %arg0
  // CHECK: = index.xor %arg0, %arg0
  index.xor %arg0, %arg0
  // CHECK: = index.casts %arg1 : si8 to index
  index.casts %arg1 : si8 to index
  // CHECK: = index.castu %arg0 : index to i64
  index.castu %arg0 : index to i64
  // CHECK: = index.cmp sle(%arg0, %arg0)
  index.cmp sle(%arg0, %arg0)
  // CHECK: = index.sizeof
  index.sizeof
  // CHECK: = index.constant -3
  index.constant -3
  // CHECK: = index.bool.constant true
  index.bool.constant true
  return
}
