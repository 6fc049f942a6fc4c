// RUN: stratir opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// A line that repeats an earlier one with other names is not parsed or printed afresh. These only seem to repeat.

// CHECK-LABEL: @same_value_twice
func.func @same_value_twice(%a: i32, %b: i32) {
  // CHECK: arith.subi %arg0, %arg0
  // CHECK: arith.subi %arg0, %arg1
  // CHECK: arith.subi %arg1, %arg0
  // CHECK: arith.subi %arg1, %arg1
  %0 = arith.subi %a, %a : i32
  %1 = arith.subi %a, %b : i32
  %2 = arith.subi %b, %a : i32
  %3 = arith.subi %b, %b : i32
  %4 = arith.constant 0 : i32
  return
}

// -----

// CHECK-LABEL: @goes_on_in_the_next_line
llvm.func @goes_on_in_the_next_line(%c: i1, %a: i32) {
  // CHECK: llvm.br ^bb1 loc
  // CHECK: llvm.br ^bb2(%arg1 : i32) loc
  // CHECK: llvm.br ^bb3 {tag} loc
  // CHECK: llvm.br ^bb4 loc("there")
  // CHECK: llvm.br ^bb5 loc("{{.*}}":[[@LINE+11]]:3)
  llvm.br ^one
^one:
  llvm.br ^two
    (%a : i32)
^two(%b: i32):
  llvm.br ^three
    {tag}
^three:
  llvm.br ^four
    loc("there") ^four:
  llvm.br ^five
^five:
  llvm.return
}

// -----

// CHECK-LABEL: @sigils_that_are_no_names
func.func @sigils_that_are_no_names(%a: i32, %b: i32) {
  // CHECK: text = "%a"
  // CHECK: text = "%b"
  "x.op"() {text = "%a"} : () -> ()
  "x.op"() {text = "%b"} : () -> ()
  // CHECK: "x.op"() : () -> () loc("{{.*}}":[[@LINE+3]]:3)
  // CHECK: "x.op"() : () -> () loc("{{.*}}":[[@LINE+3]]:3)
  // CHECK: "x.op"() : () -> () loc("named")
  "x.op"() : () -> () //
  "x.op"() : () -> () // loc(#named)
  "x.op"() : () -> () loc(#named)
  "x.end"() : () -> ()
}
#named = loc("named")

// -----

// CHECK-LABEL: @result_numbers
func.func @result_numbers() {
  %p:2 = "x.pair"() : () -> (i32, i32)
  %q:2 = "x.pair"() : () -> (i32, i32)
  // CHECK: "x.use"(%0#1)
  // CHECK: "x.use"(%1#1)
  // CHECK: "x.use"(%1#0)
  "x.use"(%p#1) : (i32) -> ()
  "x.use"(%q#1) : (i32) -> ()
  "x.use"(%q) : (i32) -> ()
  "x.end"() : () -> ()
}

// -----

// CHECK-LABEL: @prefix_depends_on_the_place
func.func @prefix_depends_on_the_place(%c: i1) {
  // CHECK: {{^ *}}call @prefix
  // CHECK: func.call @prefix
  call @prefix_depends_on_the_place(%c) : (i1) -> ()
  scf.if %c {
    func.call @prefix_depends_on_the_place(%c) : (i1) -> ()
  }
  return
}

// -----

// expected-note @+1 {{this is the other place}}
func.func @type_of_a_later_operand(%a: i32, %b: i64) {
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %0 : i32
  // expected-error @+1 {{`%b` has the type i32 here, but i64 elsewhere}}
  %2 = arith.addi %a, %b : i32
  %3 = arith.addi %a, %a : i32
  return
}

// -----

func.func @successor_of_a_later_branch() {
  cf.br ^one
^one:
  // expected-error @+1 {{passes () to successor #0, which takes (i32)}}
  cf.br ^two
^two(%a: i32):
  return
}
