// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

// The program's own declaration does not get in the way.
func.func private @printf(!llvm.ptr)

func.func @main() {
  // CHECK: ( ( 1.5, -0, 1e+10 ), ( 0.123457, inf, -inf ) )
  %floats = arith.constant dense<[[1.5, -0.0, 1.0e10], [0.1234567, 0x7F800000, 0xFF800000]]> : vector<2x3xf32>
  vector.print %floats : vector<2x3xf32>
  // CHECK-NEXT: ( -1, 2 ), ( 255, 2 )
  %bytes = arith.constant dense<[-1, 2]> : vector<2xi8>
  %unsigned = vector.bitcast %bytes : vector<2xi8> to vector<2xui8>
  vector.print %bytes : vector<2xi8> punctuation <comma>
  vector.print %unsigned : vector<2xui8>
  // CHECK-NEXT: ( 1 )
  %flag = arith.constant dense<true> : vector<i1>
  vector.print %flag : vector<i1>
  // CHECK-NEXT: 100%d of 18446744073709551615
  %all = arith.constant -1 : index
  vector.print str "100%d of "
  vector.print %all : index
  // CHECK-NEXT: 1.09961
  %half = arith.constant 1.1 : f16
  vector.print %half : f16
  // CHECK-NEXT: ( ( 0, 1, 2, 3, 4, 5, 6, 7, 8 ), ( 9, 10, 11, 12, 13, 14, 15, 16, 17 ) )
  %step = vector.step : vector<18xindex>
  %rows = vector.shape_cast %step : vector<18xindex> to vector<2x9xindex>
  vector.print %rows : vector<2x9xindex>
  return
}
