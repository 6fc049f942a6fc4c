// RUN: stratir opt %s --irdl-file=%S/Inputs/shapes.irdl --verify-roundtrip | FileCheck %s
// RUN: stratir opt %s --irdl-file=%S/Inputs/shapes.irdl --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: stratir opt %s --irdl-file=%S/Inputs/shapes.irdl --canonicalize --cse | FileCheck %s --check-prefix=CLEAN

// Bytecode that was written with the dialect opens without it, and the reverse.
// RUN: stratir opt %s --irdl-file=%S/Inputs/shapes.irdl --emit-bytecode | stratir opt --allow-unregistered-dialect --emit-bytecode \
// RUN:   | stratir opt --irdl-file=%S/Inputs/shapes.irdl | FileCheck %s

// CHECK:      %0 = geo.open "sheet" {pages = 2 : i64}
// CHECK-NEXT: %1 = geo.make(%arg0, %arg0) : f32
// CHECK:      %3 = geo.distance %1 to %2 : !geo.point<f32>
// CHECK:      geo.draw %0[%1, %2] width %arg1 : !geo.point<f32>, !geo.point<f32>
// CHECK-NEXT: geo.draw %0[]{{$}}
// CHECK-NEXT: geo.each %1 : !geo.point<f32> {
// CHECK-NEXT: ^bb0(%arg2: !geo.point<f32>):
// CHECK-NEXT:   geo.done
// CHECK:      "geo.fill"() {resultSegmentSizes = array<i32: 2, 0>, with = #geo.colour<"red", 5.000000e-01 : f64>, z} : () -> (i8, i8)

// GENERIC: "geo.open"() {pages = 2 : i64, title = "sheet"} : () -> !geo.canvas
// GENERIC: "geo.make"(%arg0, %arg0) : (f32, f32) -> !geo.point<f32>
// GENERIC: "geo.distance"(%1, %2) : (!geo.point<f32>, !geo.point<f32>) -> f32
// GENERIC: "geo.draw"(%0, %1, %2, %arg1) {operandSegmentSizes = array<i32: 1, 2, 1>}

// CLEAN:      %[[POINT:.*]] = geo.make
// CLEAN-NEXT: %[[LENGTH:.*]] = geo.distance %[[POINT]] to %[[POINT]]
// CLEAN-NEXT: geo.draw
// CLEAN-NEXT: geo.draw
// CLEAN-NEXT: "geo.fill"
// CLEAN-NEXT: return %[[LENGTH]], %[[LENGTH]]
func.func @sketch(%x: f32, %width: index) -> (f32, f32) {
  %canvas = geo.open "sheet" {pages = 2}
  %a = geo.make(%x, %x) : f32
  %b = geo.make(%x, %x) : f32
  %there = geo.distance %a to %b : !geo.point<f32>
  %back = geo.distance %b to %a : !geo<point<f32>>
  %unused = geo.make(%there, %back) : f32
  geo.draw %canvas[%a, %b] width %width : !geo.point<f32>, !geo.point<f32>
  geo.draw %canvas[]
  geo.each %a : !geo.point<f32> {
  ^bb0(%item: !geo.point<f32>):
    geo.done
  }
  %filled:2 = "geo.fill"() {z, with = #geo.colour<"red", 0.5>, resultSegmentSizes = array<i32: 2, 0>} : () -> (i8, i8)
  return %there, %back : f32, f32
}
