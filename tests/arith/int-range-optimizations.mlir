// RUN: stratir opt %s --int-range-optimizations --split-input-file | FileCheck %s

// CHECK-LABEL: @comparisons
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK-DAG: %[[FALSE:.*]] = arith.constant false
// CHECK: %[[OPEN:.*]] = arith.cmpi ult
// CHECK-NEXT: return %[[TRUE]], %[[FALSE]], %[[OPEN]]
func.func @comparisons(%a: i8) -> (i1, i1, i1) {
  %c255 = arith.constant 255 : i32
  %wide = arith.extui %a : i8 to i32
  %always = arith.cmpi sle, %wide, %c255 : i32
  %never = arith.cmpi ugt, %wide, %c255 : i32
  %open = arith.cmpi ult, %wide, %c255 : i32
  return %always, %never, %open : i1, i1, i1
}

// CHECK-LABEL: @remainders
// CHECK: scf.for %[[I:.*]] = %
// CHECK-NEXT: %[[KEPT:.*]] = arith.remui %[[I]], %c12
// CHECK-NEXT: memref.store %[[KEPT]], %{{.*}}[%[[I]], %[[I]]]
func.func @remainders(%out: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %c13 = arith.constant 13 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %c16 step %c4 {
    %signed = arith.remsi %i, %c13 : index
    %unsigned = arith.remui %i, %c16 : index
    %kept = arith.remui %i, %c12 : index
    memref.store %kept, %out[%signed, %unsigned] : memref<?x?xindex>
  }
  return
}

// The sum wraps, and the counter passes the sign.
// CHECK-LABEL: @wrapping
// CHECK: arith.cmpi sge
// CHECK: arith.cmpi sge
func.func @wrapping(%out: memref<i1>) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c200 = arith.constant 200 : i8
  %total = scf.for unsigned %i = %c0 to %c200 step %c1 iter_args(%sum = %c0) -> i8 : i8 {
    %first = arith.cmpi sge, %i, %c0 : i8
    memref.store %first, %out[] : memref<i1>
    %next = arith.addi %sum, %c1 : i8
    scf.yield %next : i8
  }
  %second = arith.cmpi sge, %total, %c0 : i8
  memref.store %second, %out[] : memref<i1>
  return
}

// CHECK-LABEL: @parallel_loops
// CHECK-NOT: arith.cmpi
// CHECK: memref.store %true
// CHECK-NOT: arith.cmpi
// CHECK: memref.store %true
func.func @parallel_loops(%out: memref<i1>, %sizes: memref<3x9xf32>, %which: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %n = memref.dim %sizes, %which : memref<3x9xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%which, %n) step (%c1, %c1) {
    %inside = arith.cmpi ult, %j, %c9 : index
    memref.store %inside, %out[] : memref<i1>
  }
  scf.forall (%i, %j, %k) in (%which, 100, %n) {
    %inside = arith.cmpi ult, %k, %c9 : index
    memref.store %inside, %out[] : memref<i1>
  }
  return
}

// CHECK-LABEL: @vectors
// CHECK: %[[ALL:.*]] = arith.constant dense<true> : vector<4xi1>
// CHECK: %[[SOME:.*]] = arith.cmpi ult
// CHECK-NEXT: return %[[ALL]], %[[SOME]]
func.func @vectors(%a: i8) -> (vector<4xi1>, vector<4xi1>) {
  %limit = arith.constant dense<[259, 300, 400, 500]> : vector<4xindex>
  %one = arith.index_castui %a : i8 to index
  %base = vector.broadcast %one : index to vector<4xindex>
  %steps = vector.step : vector<4xindex>
  %sum = arith.addi %base, %steps : vector<4xindex>
  %all = arith.cmpi ult, %sum, %limit : vector<4xindex>
  %c259 = arith.constant 259 : index
  %changed = vector.insert %c259, %sum[0] : index into vector<4xindex>
  %some = arith.cmpi ult, %changed, %limit : vector<4xindex>
  return %all, %some : vector<4xi1>, vector<4xi1>
}

// A branch that ranges decide passes nothing along its other edge.
// CHECK-LABEL: @decided
// CHECK: return %c7_i32
func.func @decided(%a: i8, %b: i32) -> i32 {
  %c7 = arith.constant 7 : i32
  %c256 = arith.constant 256 : i32
  %wide = arith.extui %a : i8 to i32
  %small = arith.cmpi ult, %wide, %c256 : i32
  cf.cond_br %small, ^end(%c7 : i32), ^end(%b : i32)
^end(%result: i32):
  return %result : i32
}

// -----

// CHECK-LABEL: @ids
// CHECK: %[[LANE:.*]] = gpu.lane_id upper_bound 32
// CHECK-NEXT: %[[BLOCK:.*]] = gpu.block_id y
// CHECK-NEXT: %[[KEPT:.*]] = arith.remui %[[BLOCK]], %c64
// CHECK-NEXT: memref.store %c64, %{{.*}}[%thread_id_x, %c0, %[[LANE]], %[[KEPT]]]
gpu.module @kernels {
  gpu.func @ids(%out: memref<?x?x?x?xindex>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %size = gpu.block_dim x
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %lane = gpu.lane_id upper_bound 32
    %block = gpu.block_id y
    %a = arith.remui %x, %size : index
    %b = arith.remui %lane, %size : index
    %c = arith.remui %block, %size : index
    memref.store %size, %out[%a, %y, %b, %c] : memref<?x?x?x?xindex>
    gpu.return
  }
}

// -----

// Only where `index` has 64 bits is a 32-bit number never negative in it.
// CHECK-LABEL: @wide
// CHECK: return %true
// CHECK-LABEL: @narrow
// CHECK: index.cmp sge
module {
  func.func @wide(%a: i32) -> i1 {
    %zero = index.constant 0
    %i = index.castu %a : i32 to index
    %sign = index.cmp sge(%i, %zero)
    return %sign : i1
  }
}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
  func.func @narrow(%a: i32) -> i1 {
    %zero = index.constant 0
    %i = index.castu %a : i32 to index
    %sign = index.cmp sge(%i, %zero)
    return %sign : i1
  }
}
