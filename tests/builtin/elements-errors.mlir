// RUN: stratir opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{must all have the same shape}}
"t.op"() {a = dense<[[1, 2], [3]]> : tensor<2x2xi8>} : () -> ()

// -----

// expected-error @+1 {{must all have the same shape}}
"t.op"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()

// -----

// expected-error @+1 {{expected a number, a boolean or a string}}
"t.op"() {a = dense<[1,]> : tensor<1xi8>} : () -> ()

// -----

// expected-error @+1 {{do not fit tensor<3xi8>}}
"t.op"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{0 elements cannot fill tensor<3xi8>}}
"t.op"() {a = dense<> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{of known shape}}
"t.op"() {a = dense<1> : tensor<?xi8>} : () -> ()

// -----

// expected-error @+1 {{expected `:` and the type}}
"t.op"() {a = dense<1>} : () -> ()

// -----

// expected-error @+1 {{out of range for i8}}
"t.op"() {a = dense<[0, 256]> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{out of range for si8}}
"t.op"() {a = dense<128> : tensor<2xsi8>} : () -> ()

// -----

// expected-error @+1 {{out of range for ui8}}
"t.op"() {a = dense<-1> : tensor<2xui8>} : () -> ()

// -----

// expected-error @+1 {{a float needs a point}}
"t.op"() {a = dense<1> : tensor<2xf32>} : () -> ()

// -----

// expected-error @+1 {{a float cannot have the type i8}}
"t.op"() {a = dense<1.0> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{expected a number}}
"t.op"() {a = dense<true> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{pairs in parentheses}}
"t.op"() {a = dense<[1, 2]> : tensor<2xcomplex<i8>>} : () -> ()

// -----

// expected-error @+1 {{expected a string}}
"t.op"() {a = dense<1> : tensor<2x!t.string>} : () -> ()

// -----

// expected-error @+1 {{pairs of hexadecimal digits}}
"t.op"() {a = dense<"0x0g"> : tensor<1xi8>} : () -> ()

// -----

// expected-error @+1 {{3 bytes cannot fill tensor<2xi16>}}
"t.op"() {a = dense<"0x010203"> : tensor<2xi16>} : () -> ()

// -----

// expected-error @+1 {{30 bits take 4 bytes}}
"t.op"() {a = dense<"0x01"> : tensor<30xi1>} : () -> ()

// -----

// expected-error @+1 {{the coordinate 3 is outside}}
"t.op"() {a = sparse<[[3]], [1]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{the coordinate 2 is outside}}
"t.op"() {a = sparse<2, 1> : tensor<3x2xi8>} : () -> ()

// -----

// expected-error @+1 {{need 2 `i64` coordinates for each}}
"t.op"() {a = sparse<[[0, 0]], [1, 2]> : tensor<3x3xi8>} : () -> ()

// -----

// expected-error @+1 {{one flat list}}
"t.op"() {a = sparse<[[0]], [[1]]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{whole bytes}}
"t.op"() {a = array<i7: 1>} : () -> ()

// -----

// expected-error @+1 {{expected `true` or `false`}}
"t.op"() {a = array<i1: 1>} : () -> ()

// -----

// expected-error @+1 {{expected a number}}
"t.op"() {a = array<i8:>} : () -> ()

// -----

// expected-error @+1 {{need a vector, tensor or memref}}
"t.op"() {a = dense_resource<blob> : i8} : () -> ()

// -----

// expected-error @+1 {{must start with its alignment}}
{-# dialect_resources: {builtin: {blob: "0x03000000FF"}} #-}

// -----

// expected-error @+1 {{must start with its alignment}}
{-# dialect_resources: {builtin: {blob: "0x01"}} #-}

// -----

// expected-error @+1 {{the dialect `t` is not registered}}
{-# dialect_resources: {t: {}} #-}

// -----

// expected-error @+1 {{the dialect `func` has no resources}}
{-# dialect_resources: {func: {key: true}} #-}

// -----

// expected-error @+1 {{expected a string}}
{-# external_resources: {tool: {key: 1}} #-}

// -----

// expected-error @+1 {{expected `dialect_resources` or `external_resources`}}
{-# other: {} #-}
