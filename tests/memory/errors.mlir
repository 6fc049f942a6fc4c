// RUN: stratir opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{power of two}}
%v = memory.declare_variable align 3 : !memory.ptr<i32, local>

// -----

// expected-error @+1 {{only if it is local}}
%v = memory.declare_variable align 4 init(1 : i32) : !memory.ptr<i32, shared>

// -----

// expected-error @+1 {{only if it is local}}
%v = memory.declare_variable align 4 init(1 : i32) : !memory.ptr<i32, global<0>>

// -----

// expected-error @+1 {{not of type i32}}
%v = memory.declare_variable align 4 init(1 : i64) : !memory.ptr<i32, local>

// -----

// expected-error @+1 {{not of type i32}}
%v = memory.declare_variable align 4 init("1" : i32) : !memory.ptr<i32, local>

// -----

// expected-error @+1 {{not of type f32}}
%v = memory.declare_variable align 4 init([1 : i32, [2 : i32]]) : !memory.ptr<!memory.struct<i32, !memory.array<1 x f32>>, local>

// -----

// expected-error @+1 {{needs a list of 2}}
%v = memory.declare_variable align 4 init([1 : i32]) : !memory.ptr<!memory.array<2 x i32>, local>

// -----

// expected-error @+1 {{only if it is global}}
%v = memory.declare_variable align 4 : !memory.ptr<!memory.array<? x i32>, shared>

// -----

// expected-error @+1 {{cannot be part of another type}}
%v = memory.declare_variable align 4 : !memory.ptr<!memory.struct<!memory.array<? x i32>>, global<0>>

// -----

// expected-error @+1 {{memory cannot hold}}
%v = memory.declare_variable align 4 : !memory.ptr<none, local>

// -----

// expected-error @+1 {{`local`, `shared` or `global<N>`}}
%v = memory.declare_variable align 4 : !memory.ptr<i32, heap>

// -----

%v = memory.declare_variable align 4 : !memory.ptr<!memory.struct<i32>, local>
// expected-error @+1 {{finds no part 1}}
%f = memory.field %v[1] : !memory.ptr<!memory.struct<i32>, local>

// -----

%v = memory.declare_variable align 4 : !memory.ptr<!memory.array<1 x i32>, local>
// expected-error @+1 {{is for arrays}}
%f = memory.field %v[0] : !memory.ptr<!memory.array<1 x i32>, local>

// -----

%v = memory.declare_variable align 4 : !memory.ptr<i32, local>
%i = arith.constant 0 : index
// expected-error @+1 {{needs a pointer to an array}}
%e = memory.index %v[%i] : !memory.ptr<i32, local>

// -----

%v = memory.declare_variable align 4 : !memory.ptr<!memory.array<? x i32>, global<0>>
// expected-error @+1 {{as a whole}}
%x = memory.load %v : !memory.ptr<!memory.array<? x i32>, global<0>>

// -----

%v = memory.declare_variable align 4 : !memory.ptr<i32, local>
%w = memory.declare_variable align 4 : !memory.ptr<f32, local>
// expected-error @+1 {{pointers to the same type}}
memory.copy %v to %w : !memory.ptr<i32, local>, !memory.ptr<f32, local>

// -----

// expected-error @+1 {{for each part of its result}}
%a = memory.aggregate() : () -> !memory.struct<i32>

// -----

// expected-error @+1 {{needs a list of 1}}
%c = memory.constant([]) : !memory.struct<i32>
