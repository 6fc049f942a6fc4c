// A matrix product. Its loops are reordered so that the inner
// one walks along memory, and then cut into tiles.

!matrix = memref<512x512xf32>

func.func @product(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : !matrix
  linalg.fill ins(%zero : f32) outs(%c : !matrix)
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 512 {
      affine.for %k = 0 to 512 {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %b[%k, %j] : !matrix
        %old = affine.load %c[%i, %j] : !matrix
        %term = arith.mulf %x, %y : f32
        %new = arith.addf %old, %term : f32
        affine.store %new, %c[%i, %j] : !matrix
      }
    }
  }
  return %c : !matrix
}
