// RUN: stratir run %s --custom-calls=count | FileCheck %s
// RUN: stratir run -O %s --custom-calls=other,count | FileCheck %s
// RUN: not stratir run %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// It stands for a function of C, and adds the size of its input to its output.
func.func @stratir_custom_call_count(%inputs: index, %0: index, %outputs: index, %1: index, %2: index, %3: index) -> i32 {
  %input_word = arith.index_cast %inputs : index to i64
  %output_word = arith.index_cast %outputs : index to i64
  %input = llvm.inttoptr %input_word : i64 to !llvm.ptr
  %output = llvm.inttoptr %output_word : i64 to !llvm.ptr
  %field = llvm.getelementptr %input[4] : (!llvm.ptr) -> !llvm.ptr, i64
  %sizes = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %size = llvm.load %sizes : !llvm.ptr -> i64
  %data = llvm.load %output : !llvm.ptr -> !llvm.ptr
  %old = llvm.load %data : !llvm.ptr -> i64
  %new = arith.addi %old, %size : i64
  llvm.store %new, %data : i64, !llvm.ptr
  %success = arith.constant 0 : i32
  return %success : i32
}

func.func @greater(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>) -> tensor<i1> {
  %0 = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  stablehlo.return %0 : tensor<i1>
}

// CHECK: {{^}}4{{$}}
// CHECK-NEXT: [8.0, 5.0]
// CHECK-NEXT: [3, 0]
// CHECK-NEXT: [3]
// UNKNOWN: model.py:7:2: error: 'stablehlo.custom_call' op cannot be lowered: it calls `count`
func.func @main() -> (tensor<i64>, tensor<2xf32>, tensor<2xi32>, tensor<1xi32>) {
  %x = stablehlo.constant dense<[5.0, 1.0, 2.0, 8.0]> : tensor<4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %none = stablehlo.constant dense<-1> : tensor<i32>
  %true = stablehlo.constant dense<true> : tensor<i1>
  %places = stablehlo.iota dim = 0 : tensor<4xi32>
  stablehlo.custom_call @shape_assertion(%true) {error_message = "no", has_side_effect = true} : (tensor<i1>) -> ()
  %size = stablehlo.custom_call @count(%x) : (tensor<4xf32>) -> tensor<i64>
    loc("jit(f)/ffi_call"(callsite("f"("model.py":7:2 to :9) at "<module>"("model.py":9:0))))
  %best:2 = stablehlo.custom_call @ApproxTopK(%x, %places, %zero, %none)
    {called_computations = [@greater], mhlo.backend_config = {reduction_dim = 0, top_k = 2}}
    : (tensor<4xf32>, tensor<4xi32>, tensor<f32>, tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>)
  %top:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 1, largest = true}}
    : (tensor<4xf32>) -> (tensor<1xf32>, tensor<1xi32>)
  return %size, %best#0, %best#1, %top#1 : tensor<i64>, tensor<2xf32>, tensor<2xi32>, tensor<1xi32>
}
