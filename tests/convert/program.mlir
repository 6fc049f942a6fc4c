// RUN: stratir opt %s --convert-to-llvm | FileCheck %s

// A program that checks its own results: `main` returns 0, or aborts after it prints the number of a wrong one.
// CHECK: llvm.func @main
// CHECK-NOT: unrealized_conversion_cast

memref.global "private" constant @table : memref<2x3xindex> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global @count : memref<i32> = dense<3>
memref.global "private" @scratch : memref<24xi8> = uninitialized {alignment = 8}
llvm.func @putchar(i32) -> i32

func.func private @want(%got: index, %want: index, %number: index) {
  %same = arith.cmpi eq, %got, %want : index
  scf.if %same {
  } else {
    %zero = arith.constant 48 : i32
    %n = arith.index_cast %number : index to i32
    %digit = arith.addi %zero, %n : i32
    %0 = llvm.call @putchar(%digit) : (i32) -> i32
  }
  cf.assert %same, " is wrong"
  return
}

func.func private @forget(%m: memref<?x?xindex>) -> (memref<*xindex>, index) attributes {llvm.emit_c_interface} {
  %any = memref.cast %m : memref<?x?xindex> to memref<*xindex>
  %rank = memref.rank %any : memref<*xindex>
  return %any, %rank : memref<*xindex>, index
}

func.func @main() -> i32 {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c2 = index.constant 2
  %c3 = index.constant 3
  %c4 = index.constant 4
  %c5 = index.constant 5
  %c6 = index.constant 6
  %c21 = index.constant 21
  %want = func.constant @want : (index, index, index) -> ()

  %table = memref.get_global @table : memref<2x3xindex>
  %turned = memref.transpose %table (i, j) -> (j, i) : memref<2x3xindex> to memref<3x2xindex, strided<[1, 3]>>
  %heap = memref.alloc(%c3, %c2) {alignment = 64} : memref<?x?xindex>
  memref.copy %turned, %heap : memref<3x2xindex, strided<[1, 3]>> to memref<?x?xindex>
  %flat = memref.collapse_shape %heap [[0, 1]] : memref<?x?xindex> into memref<?xindex>
  %a = memref.load %flat[%c3] : memref<?xindex>
  func.call_indirect %want(%a, %c5, %c0) : (index, index, index) -> ()

  %column = memref.subview %heap[1, %c1] [2, 1] [1, 1] : memref<?x?xindex> to memref<2xindex, strided<[?], offset: ?>>
  %b = memref.load %column[%c1] : memref<2xindex, strided<[?], offset: ?>>
  func.call @want(%b, %c6, %c1) : (index, index, index) -> ()

  %wide = memref.expand_shape %flat [[0, 1]] output_shape [%c2, 3] : memref<?xindex> into memref<?x3xindex>
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c3) step (%c1, %c1) init (%c0) -> index {
    %item = memref.load %wide[%i, %j] : memref<?x3xindex>
    scf.reduce(%item : index) {
    ^bb0(%x: index, %y: index):
      %z = index.add %x, %y
      scf.reduce.return %z : index
    }
  }
  func.call @want(%sum, %c21, %c2) : (index, index, index) -> ()

  %any, %rank = func.call @forget(%heap) : (memref<?x?xindex>) -> (memref<*xindex>, index)
  %rows = memref.dim %any, %c0 : memref<*xindex>
  %area = index.mul %rank, %rows
  func.call @want(%area, %c6, %c3) : (index, index, index) -> ()
  memref.dealloc %any : memref<*xindex>

  %count = memref.get_global @count : memref<i32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  scf.forall (%i) in (2) {
    %old = memref.atomic_rmw muli %two, %count[] : (i32, memref<i32>) -> i32
  }
  %twelve = memref.generic_atomic_rmw %count[] : memref<i32> {
  ^bb0(%old: i32):
    %new = math.ipowi %two, %two : i32
    memref.atomic_yield %new : i32
  }
  %four = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
  %third = arith.ceildivui %twelve, %four : i32
  %d = index.casts %third : i32 to index
  func.call @want(%d, %c3, %c4) : (index, index, index) -> ()

  %bytes = memref.get_global @scratch : memref<24xi8>
  %floats = memref.view %bytes[%c4][] : memref<24xi8> to memref<4xf32>
  %e = memref.alloca_scope -> index {
    %cubes = arith.constant dense<[8.0, 126.0]> : vector<2xf32>
    %roots = math.cbrt %cubes : vector<2xf32>
    %root = llvm.extractelement %roots[%one : i32] : vector<2xf32>
    memref.store %root, %floats[%c1] : memref<4xf32>
    %back = memref.load %floats[%c1] : memref<4xf32>
    %whole = arith.fptosi %back : f32 to i32
    %as_index = index.castu %whole : i32 to index
    memref.alloca_scope.return %as_index : index
  }
  func.call @want(%e, %c5, %c5) : (index, index, index) -> ()

  scf.for %i = %c0 to %c2 step %c1 {
    %v = memory.declare_variable align 8 init([1 : i8, [2 : index, 4 : index]]) : !memory.ptr<!memory.struct<i8, !memory.array<2 x index>>, local>
    %list = memory.field %v[1] : !memory.ptr<!memory.struct<i8, !memory.array<2 x index>>, local>
    %at = memory.index %list[%c1] : !memory.ptr<!memory.array<2 x index>, local>
    %f = memory.load %at : !memory.ptr<index, local>
    memory.store %c0, %at : !memory.ptr<index, local>
    func.call @want(%f, %c4, %c6) : (index, index, index) -> ()
  }
  %status = arith.constant 0 : i32
  return %status : i32
}
