// RUN: stratir opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{`i` is declared twice}}
"t.op"() {a = affine_map<(i, i) -> ()>} : () -> ()

// -----

// expected-error @+1 {{`j` is not a declared dimension or symbol}}
"t.op"() {a = affine_map<(i) -> (j)>} : () -> ()

// -----

// expected-error @+1 {{both factors depend on dimensions}}
"t.op"() {a = affine_map<(i, j) -> (i * j)>} : () -> ()

// -----

// expected-error @+1 {{the divisor depends on a dimension}}
"t.op"() {a = affine_map<(i) -> (4 mod i)>} : () -> ()

// -----

// expected-error @+1 {{expected an affine expression}}
"t.op"() {a = affine_map<(i) -> (i +)>} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"t.op"() {a = affine_map<(i) -> (9223372036854775808)>} : () -> ()

// -----

// expected-error @+1 {{expected `>=`, `<=` or `==`}}
"t.op"() {a = affine_set<(i) : (i > 0)>} : () -> ()

// -----

// expected-error @+1 {{expected `:`}}
"t.op"() {a = affine_set<(i) -> (i)>} : () -> ()

// -----

// expected-error @+1 {{with the memref's rank}}
"t.op"() {a = memref<4x4xf32, affine_map<(i) -> (i + 1)>>} : () -> ()

// -----

// expected-error @+1 {{a memory space is}}
"t.op"() {a = memref<4xf32, [1]>} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"t.op"() {a = strided<[-9223372036854775808]>} : () -> ()

// -----

// expected-error @+1 {{positive constants}}
"t.op"() {a = vector<0xf32>} : () -> ()

// -----

// expected-error @+1 {{cannot have elements of this type}}
"t.op"() {a = tensor<4xnone>} : () -> ()

// -----

// expected-error @+1 {{at most 16777215 bits}}
"t.op"() {a = i16777216} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"t.op"() {a = -0 : i32} : () -> ()

// -----

// expected-error @+1 {{an escape is}}
"t.op"() {a = "\q"} : () -> ()

// -----

// expected-error @+1 {{has `b` twice}}
"t.op"() {a = {b, b}} : () -> ()

// -----

// expected-error @+1 {{holds something else}}
"t.op"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()

// -----

// expected-error @+1 {{is not defined}}
"t.op"() {a = #missing} : () -> ()

// -----

// expected-error @+1 {{expected `{`}}
"t.op"() () : () -> ()

// -----

// expected-error @+1 {{expected a block}}
"t.op"()[] : () -> ()

// -----

// expected-error @+1 {{has 0 results}}
%a = "t.op"() : () -> ()

// -----

// expected-error @+1 {{`%a` is not defined}}
"t.op"(%a) : (i1) -> ()

// -----

// expected-error @+1 {{is not defined}}
"t.op"() : () -> () loc(#missing)
