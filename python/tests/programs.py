"""IR that several tests compile."""


def stablehlo(arguments: str, results: str, body: str) -> str:
    return f"func.func @main({arguments}) -> ({results}) {{\n{body}\n}}"


def doubling(ty: str) -> str:
    return stablehlo(f"%x: {ty}", ty, f"%y = stablehlo.add %x, %x : {ty}\nreturn %y : {ty}")


def identity(ty: str) -> str:
    return stablehlo(f"%x: {ty}", ty, f"return %x : {ty}")


CHAIN = """
func.func @main(%a: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %b = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0]
      : (tensor<256x256xf32>, tensor<256x256xf32>) -> tensor<256x256xf32>
  %c = stablehlo.dot_general %b, %a, contracting_dims = [1] x [0]
      : (tensor<256x256xf32>, tensor<256x256xf32>) -> tensor<256x256xf32>
  return %c : tensor<256x256xf32>
}
func.func @other(%x: i32) -> i32 { return %x : i32 }
"""
"""The cube of a matrix. It uses the arena and the threads, and has two functions to compile side by side."""

ADDRESS = """
func.func @main(%x: tensor<?xf32>) -> index {
  %buffer = bufferization.to_buffer %x read_only : tensor<?xf32> to memref<?xf32>
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<?xf32> -> index
  return %address : index
}"""
"""Where the code finds its input."""
