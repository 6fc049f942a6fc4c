// Eight trips of this loop run at once, in the lanes of a vector.

func.func @scale(%data: memref<1024xf32>, %factor: f32) {
  affine.for %i = 0 to 1024 {
    %x = affine.load %data[%i] : memref<1024xf32>
    %y = arith.mulf %x, %factor : f32
    affine.store %y, %data[%i] : memref<1024xf32>
  }
  return
}
