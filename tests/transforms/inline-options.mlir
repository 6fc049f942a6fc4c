// RUN: stratir opt %s --inline="default-pipeline=''" | FileCheck %s --check-prefix=BARE
// RUN: stratir opt %s --inline='default-pipeline=cse' | FileCheck %s --check-prefix=CSE
// RUN: stratir opt %s --inline="default-pipeline='' op-pipelines=llvm.func(dce),func.func(dce,cse)" | FileCheck %s --check-prefix=CSE
// RUN: stratir opt %s --inline='default-pipeline=cse op-pipelines=func.func()' | FileCheck %s --check-prefix=BARE
// RUN: stratir opt %s --inline='max-iterations=1 default-pipeline=canonicalize' | FileCheck %s --check-prefix=ONCE
// RUN: stratir opt %s --inline='max-iterations=4' | FileCheck %s --check-prefix=AGAIN
// RUN: stratir opt %s --inline='inlining-threshold=0' | FileCheck %s --check-prefix=NONE
// RUN: stratir opt %s --inline='inlining-threshold=70 simplify=false' | FileCheck %s --check-prefix=RATIO
// RUN: not stratir opt %s --inline='default-pipeline=csee' 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not stratir opt %s --inline='op-pipelines=func.fun(cse)' 2>&1 | FileCheck %s --check-prefix=OP

// PASS: unknown pass `csee`
// OP: `op-pipelines` names the unknown op `func.fun`

func.func @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

// BARE-LABEL: func @twice
// BARE-NEXT:    arith.muli
// BARE-NEXT:    arith.muli
// CSE-LABEL: func @twice
// CSE-NEXT:    arith.muli
// CSE-NEXT:    return
// NONE-LABEL: func @twice
// NONE-NEXT:    call @square
// RATIO-LABEL: func @twice
// RATIO-NEXT:    arith.muli
func.func @twice(%x: i32) -> (i32, i32) {
  %a = call @square(%x) : (i32) -> i32
  %b = call @square(%x) : (i32) -> i32
  return %a, %b : i32, i32
}

// RATIO-LABEL: func @as_small
// RATIO-NEXT:    call @square
func.func @as_small(%x: i32) -> i32 {
  %a = call @square(%x) : (i32) -> i32
  return %a : i32
}

// ONCE-LABEL: func @indirect
// ONCE-NEXT:    call @square
// AGAIN-LABEL: func @indirect
// AGAIN-NEXT:    arith.muli
func.func @indirect(%x: i32) -> i32 {
  %f = func.constant @square : (i32) -> i32
  %a = func.call_indirect %f(%x) : (i32) -> i32
  return %a : i32
}
