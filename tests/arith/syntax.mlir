// RUN: stratir opt %s | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s

// CHECK-LABEL: func.func @constants() {
// CHECK-NEXT:  %true = arith.constant true
// CHECK-NEXT:  %false = arith.constant false
// CHECK-NEXT:  %c-3_i8 = arith.constant -3 : i8
// CHECK-NEXT:  %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT:  %c7 = arith.constant 7 : index
// CHECK-NEXT:  %c36893488147419103241_i128 = arith.constant 36893488147419103241 : i128
// CHECK-NEXT:  %cst = arith.constant {note} 1.500000e+00 : f32
// CHECK-NEXT:  %cst_0 = arith.constant dense<[1, 2]> : vector<2xi32>
// CHECK-NEXT:  %cst_1 = arith.constant dense<5.000000e-01> : vector<[4]xf16>
// CHECK-NEXT:  %cst_2 = arith.constant dense<1> : tensor<2x2xsi8>
// CHECK-NEXT:  return
func.func @constants() {
  %1 = arith.constant true
  %2 = arith.constant 0 : i1
  %3 = arith.constant -3 : i8
  %4 = arith.constant 255 : i8
  %5 = arith.constant 7 : index
  %6 = arith.constant 36893488147419103241 : i128
  %7 = arith.constant {note} 1.5 : f32
  %8 = arith.constant dense<[1, 2]> : vector<2xi32>
  %9 = arith.constant dense<0.5> : vector<[4]xf16>
  %10 = arith.constant dense<1> : tensor<2x2xsi8>
  return
}

// CHECK-LABEL: func.func @integers(%arg0: i32, %arg1: vector<2xindex>, %arg2: tensor<?xi8>) {
// CHECK-NEXT:  %0 = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT:  %1 = arith.subi %arg0, %arg0 : i32
// CHECK-NEXT:  %2 = arith.muli %arg0, %arg0 : i32
// CHECK-NEXT:  %3 = arith.divui %arg0, %arg0 : i32
// CHECK-NEXT:  %4 = arith.divsi %arg0, %arg0 : i32
// CHECK-NEXT:  %5 = arith.ceildivui %arg0, %arg0 : i32
// CHECK-NEXT:  %6 = arith.ceildivsi %arg0, %arg0 : i32
// CHECK-NEXT:  %7 = arith.floordivsi %arg0, %arg0 : i32
// CHECK-NEXT:  %8 = arith.remui %arg0, %arg0 : i32
// CHECK-NEXT:  %9 = arith.remsi %arg0, %arg0 : i32
// CHECK-NEXT:  %10 = arith.andi %arg0, %arg0 : i32
// CHECK-NEXT:  %11 = arith.ori %arg0, %arg0 : i32
// CHECK-NEXT:  %12 = arith.xori %arg0, %arg0 : i32
// CHECK-NEXT:  %13 = arith.shli %arg0, %arg0 : i32
// CHECK-NEXT:  %14 = arith.shrui %arg0, %arg0 : i32
// CHECK-NEXT:  %15 = arith.shrsi %arg0, %arg0 : i32
// CHECK-NEXT:  %16 = arith.maxsi %arg0, %arg0 : i32
// CHECK-NEXT:  %17 = arith.maxui %arg0, %arg0 : i32
// CHECK-NEXT:  %18 = arith.minsi %arg0, %arg0 : i32
// CHECK-NEXT:  %19 = arith.minui %arg0, %arg0 : i32
// CHECK-NEXT:  %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
// CHECK-NEXT:  %low_0, %high_1 = arith.mului_extended %arg0, %arg0 : i32
// CHECK-NEXT:  %20 = arith.addi %arg1, %arg1 overflow<nsw> : vector<2xindex>
// CHECK-NEXT:  %21 = arith.shli %arg2, %arg2 overflow<nsw, nuw> {note} : tensor<?xi8>
// CHECK-NEXT:  %22 = arith.muli %arg0, %arg0 : i32
// CHECK-NEXT:  %23 = arith.divsi %arg0, %arg0 exact : i32
// CHECK-NEXT:  %24 = arith.shrui %arg0, %arg0 exact : i32
// CHECK-NEXT:  %sum, %overflow = arith.addui_extended %arg2, %arg2 : tensor<?xi8>, tensor<?xi1>
// CHECK-NEXT:  return
func.func @integers(%a: i32, %v: vector<2xindex>, %t: tensor<?xi8>) {
  %11 = arith.addi %a, %a : i32
  %12 = arith.subi %a, %a : i32
  %13 = arith.muli %a, %a : i32
  %14 = arith.divui %a, %a : i32
  %15 = arith.divsi %a, %a : i32
  %16 = arith.ceildivui %a, %a : i32
  %17 = arith.ceildivsi %a, %a : i32
  %18 = arith.floordivsi %a, %a : i32
  %19 = arith.remui %a, %a : i32
  %20 = arith.remsi %a, %a : i32
  %21 = arith.andi %a, %a : i32
  %22 = arith.ori %a, %a : i32
  %23 = arith.xori %a, %a : i32
  %24 = arith.shli %a, %a : i32
  %25 = arith.shrui %a, %a : i32
  %26 = arith.shrsi %a, %a : i32
  %27 = arith.maxsi %a, %a : i32
  %28 = arith.maxui %a, %a : i32
  %29 = arith.minsi %a, %a : i32
  %30 = arith.minui %a, %a : i32
  %31:2 = arith.mulsi_extended %a, %a : i32
  %32:2 = arith.mului_extended %a, %a : i32
  %33 = arith.addi %v, %v overflow<nsw> : vector<2xindex>
  %34 = arith.shli %t, %t overflow<nuw, nsw> {note} : tensor<?xi8>
  %35 = arith.muli %a, %a overflow<none> : i32
  %36 = arith.divsi %a, %a exact : i32
  %37 = arith.shrui %a, %a exact : i32
  %38:2 = arith.addui_extended %t, %t : tensor<?xi8>, tensor<?xi1>
  return
}

// CHECK-LABEL: func.func @floats(%arg0: f32, %arg1: vector<2xf64>) {
// CHECK-NEXT:  %0 = arith.addf %arg0, %arg0 : f32
// CHECK-NEXT:  %1 = arith.subf %arg0, %arg0 : f32
// CHECK-NEXT:  %2 = arith.mulf %arg0, %arg0 : f32
// CHECK-NEXT:  %3 = arith.divf %arg0, %arg0 : f32
// CHECK-NEXT:  %4 = arith.remf %arg0, %arg0 : f32
// CHECK-NEXT:  %5 = arith.maximumf %arg0, %arg0 : f32
// CHECK-NEXT:  %6 = arith.minimumf %arg0, %arg0 : f32
// CHECK-NEXT:  %7 = arith.maxnumf %arg0, %arg0 : f32
// CHECK-NEXT:  %8 = arith.minnumf %arg0, %arg0 : f32
// CHECK-NEXT:  %9 = arith.negf %arg0 fastmath<fast> : f32
// CHECK-NEXT:  %10 = arith.addf %arg1, %arg1 fastmath<nnan,ninf> : vector<2xf64>
// CHECK-NEXT:  return
func.func @floats(%f: f32, %v: vector<2xf64>) {
  %39 = arith.addf %f, %f : f32
  %40 = arith.subf %f, %f : f32
  %41 = arith.mulf %f, %f : f32
  %42 = arith.divf %f, %f : f32
  %43 = arith.remf %f, %f : f32
  %44 = arith.maximumf %f, %f : f32
  %45 = arith.minimumf %f, %f : f32
  %46 = arith.maxnumf %f, %f : f32
  %47 = arith.minnumf %f, %f : f32
  %48 = arith.negf %f fastmath<fast> : f32
  %49 = arith.addf %v, %v fastmath<ninf, nnan> : vector<2xf64>
  return
}

// CHECK-LABEL: func.func @casts(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: memref<?xi32>) {
// CHECK-NEXT:  %0 = arith.extui %arg0 : i32 to i64
// CHECK-NEXT:  %1 = arith.extsi %arg0 : i32 to i33
// CHECK-NEXT:  %2 = arith.trunci %arg0 : i32 to i1
// CHECK-NEXT:  %3 = arith.trunci %arg0 overflow<nuw> : i32 to i8
// CHECK-NEXT:  %4 = arith.uitofp %arg0 : i32 to f16
// CHECK-NEXT:  %5 = arith.sitofp %arg0 : i32 to f64
// CHECK-NEXT:  %6 = arith.fptoui %arg1 : f32 to i8
// CHECK-NEXT:  %7 = arith.fptosi %arg2 : vector<2xf32> to vector<2xi64>
// CHECK-NEXT:  %8 = arith.index_cast %arg0 : i32 to index
// CHECK-NEXT:  %9 = arith.index_castui %arg3 : memref<?xi32> to memref<?xindex>
// CHECK-NEXT:  %10 = arith.bitcast %arg1 : f32 to i32
// CHECK-NEXT:  %11 = arith.extf %arg1 : f32 to f64
// CHECK-NEXT:  %12 = arith.extf %arg1 fastmath<none> : f32 to f80
// CHECK-NEXT:  %13 = arith.truncf %arg1 : f32 to bf16
// CHECK-NEXT:  %14 = arith.truncf %arg1 to_nearest_away fastmath<contract> : f32 to f16
// CHECK-NEXT:  %15 = arith.scaling_extf %arg2, %arg1 : vector<2xf32>, f32 to vector<2xf64>
// CHECK-NEXT:  %16 = arith.scaling_truncf %arg1, %arg1 upward : f32, f32 to f4E2M1FN
// CHECK-NEXT:  return
func.func @casts(%a: i32, %f: f32, %v: vector<2xf32>, %m: memref<?xi32>) {
  %50 = arith.extui %a : i32 to i64
  %51 = arith.extsi %a : i32 to i33
  %52 = arith.trunci %a : i32 to i1
  %53 = arith.trunci %a overflow<nuw> : i32 to i8
  %54 = arith.uitofp %a : i32 to f16
  %55 = arith.sitofp %a : i32 to f64
  %56 = arith.fptoui %f : f32 to i8
  %57 = arith.fptosi %v : vector<2xf32> to vector<2xi64>
  %58 = arith.index_cast %a : i32 to index
  %59 = arith.index_castui %m : memref<?xi32> to memref<?xindex>
  %60 = arith.bitcast %f : f32 to i32
  %61 = arith.extf %f : f32 to f64
  %62 = arith.extf %f fastmath<none> : f32 to f80
  %63 = arith.truncf %f : f32 to bf16
  %64 = arith.truncf %f to_nearest_away fastmath<contract> : f32 to f16
  %65 = arith.scaling_extf %v, %f : vector<2xf32>, f32 to vector<2xf64>
  %66 = arith.scaling_truncf %f, %f upward : f32, f32 to f4E2M1FN
  return
}

// CHECK-LABEL: func.func @comparisons(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: i1, %arg4: vector<2xi1>) {
// CHECK-NEXT:  %0 = arith.cmpi eq, %arg0, %arg0 : i32
// CHECK-NEXT:  %1 = arith.cmpi ne, %arg0, %arg0 : i32
// CHECK-NEXT:  %2 = arith.cmpi slt, %arg0, %arg0 : i32
// CHECK-NEXT:  %3 = arith.cmpi sle, %arg0, %arg0 : i32
// CHECK-NEXT:  %4 = arith.cmpi sgt, %arg0, %arg0 : i32
// CHECK-NEXT:  %5 = arith.cmpi sge, %arg0, %arg0 : i32
// CHECK-NEXT:  %6 = arith.cmpi ult, %arg0, %arg0 : i32
// CHECK-NEXT:  %7 = arith.cmpi ule, %arg0, %arg0 : i32
// CHECK-NEXT:  %8 = arith.cmpi ugt, %arg0, %arg0 : i32
// CHECK-NEXT:  %9 = arith.cmpi uge, %arg0, %arg0 : i32
// CHECK-NEXT:  %10 = arith.cmpf false, %arg1, %arg1 : f32
// CHECK-NEXT:  %11 = arith.cmpf oeq, %arg1, %arg1 : f32
// CHECK-NEXT:  %12 = arith.cmpf ogt, %arg1, %arg1 : f32
// CHECK-NEXT:  %13 = arith.cmpf oge, %arg1, %arg1 : f32
// CHECK-NEXT:  %14 = arith.cmpf olt, %arg1, %arg1 : f32
// CHECK-NEXT:  %15 = arith.cmpf ole, %arg1, %arg1 : f32
// CHECK-NEXT:  %16 = arith.cmpf one, %arg1, %arg1 : f32
// CHECK-NEXT:  %17 = arith.cmpf ord, %arg1, %arg1 : f32
// CHECK-NEXT:  %18 = arith.cmpf ueq, %arg1, %arg1 : f32
// CHECK-NEXT:  %19 = arith.cmpf ugt, %arg1, %arg1 : f32
// CHECK-NEXT:  %20 = arith.cmpf uge, %arg1, %arg1 : f32
// CHECK-NEXT:  %21 = arith.cmpf ult, %arg1, %arg1 : f32
// CHECK-NEXT:  %22 = arith.cmpf ule, %arg1, %arg1 : f32
// CHECK-NEXT:  %23 = arith.cmpf une, %arg1, %arg1 : f32
// CHECK-NEXT:  %24 = arith.cmpf uno, %arg1, %arg1 : f32
// CHECK-NEXT:  %25 = arith.cmpf true, %arg1, %arg1 : f32
// CHECK-NEXT:  %26 = arith.cmpf olt, %arg2, %arg2 fastmath<nnan> : vector<2xf32>
// CHECK-NEXT:  %27 = arith.select %arg3, %arg2, %arg2 {note} : vector<2xf32>
// CHECK-NEXT:  %28 = arith.select %arg4, %arg2, %arg2 : vector<2xi1>, vector<2xf32>
// CHECK-NEXT:  return
func.func @comparisons(%a: i32, %f: f32, %v: vector<2xf32>, %c: i1, %m: vector<2xi1>) {
  %67 = arith.cmpi eq, %a, %a : i32
  %68 = arith.cmpi ne, %a, %a : i32
  %69 = arith.cmpi slt, %a, %a : i32
  %70 = arith.cmpi sle, %a, %a : i32
  %71 = arith.cmpi sgt, %a, %a : i32
  %72 = arith.cmpi sge, %a, %a : i32
  %73 = arith.cmpi ult, %a, %a : i32
  %74 = arith.cmpi ule, %a, %a : i32
  %75 = arith.cmpi ugt, %a, %a : i32
  %76 = arith.cmpi uge, %a, %a : i32
  %77 = arith.cmpf false, %f, %f : f32
  %78 = arith.cmpf oeq, %f, %f : f32
  %79 = arith.cmpf ogt, %f, %f : f32
  %80 = arith.cmpf oge, %f, %f : f32
  %81 = arith.cmpf olt, %f, %f : f32
  %82 = arith.cmpf ole, %f, %f : f32
  %83 = arith.cmpf one, %f, %f : f32
  %84 = arith.cmpf ord, %f, %f : f32
  %85 = arith.cmpf ueq, %f, %f : f32
  %86 = arith.cmpf ugt, %f, %f : f32
  %87 = arith.cmpf uge, %f, %f : f32
  %88 = arith.cmpf ult, %f, %f : f32
  %89 = arith.cmpf ule, %f, %f : f32
  %90 = arith.cmpf une, %f, %f : f32
  %91 = arith.cmpf uno, %f, %f : f32
  %92 = arith.cmpf true, %f, %f : f32
  %93 = arith.cmpf olt, %v, %v fastmath<nnan> : vector<2xf32>
  %94 = arith.select %c, %v, %v {note} : vector<2xf32>
  %95 = arith.select %m, %v, %v : vector<2xi1>, vector<2xf32>
  return
}
