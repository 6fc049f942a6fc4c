// RUN: stratir opt %s --split-input-file --verify-diagnostics

gpu.module @m {
  // expected-error @below {{need names}}
  gpu.func @k(f32) {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{cannot return values}}
  gpu.func @k(%x: f32) -> f32 kernel {
    gpu.return %x : f32
  }
}

// -----

gpu.module @m {
  // expected-error @below {{to be a memref in workgroup memory}}
  gpu.func @k() workgroup(%x: f32) {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{to be a memref in private memory}}
  gpu.func @k() private(%x: memref<f32, #gpu.address_space<workgroup>>) {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{`known_block_size` to be}}
  gpu.func @k() attributes {known_block_size = array<i32: 1, 2>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{follows from the function's header}}
  gpu.func @k() attributes {workgroup_attributions = 3} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{each of its workgroup attributions}}
  "gpu.func"() <{function_type = () -> ()}> ({
    gpu.return
  }) {sym_name = "k", workgroup_attributions = -1} : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{its `sym_name`}}
  "gpu.func"() <{function_type = () -> ()}> ({
    gpu.return
  }) : () -> ()
}

// -----

gpu.module @m {
  // expected-error @below {{needs a body}}
  "gpu.func"() <{function_type = () -> ()}> ({}) {sym_name = "k"} : () -> ()
}

// -----

// expected-error @below {{directly inside 'gpu.module'}}
gpu.func @k() {
  gpu.return
}

// -----

gpu.module @m {
  gpu.func @k() -> f32 {
    // expected-error @below {{but its function returns (f32)}}
    gpu.return
  }
}

// -----

// expected-error @below {{target attributes}}
gpu.module @m [1] {}

// -----

// expected-error @below {{only a 'builtin.module'}}
func.func private @f() attributes {gpu.container_module}

// -----

// expected-error @below {{`gpu.known_grid_size` to be}}
func.func private @f() attributes {gpu.known_grid_size = 4}

// -----

func.func @f(%i: index) {
  // expected-error @below {{to have `gpu.container_module`}}
  gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k() kernel {
      gpu.return
    }
  }
  func.func @f(%i: index) {
    // expected-error @below {{name of a 'gpu.module'}}
    gpu.launch_func @other::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k() kernel {
      gpu.return
    }
  }
  func.func @f(%i: index) {
    // expected-error @below {{is not defined}}
    gpu.launch_func @m::@other blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @below {{defined here}}
    gpu.func @k() {
      gpu.return
    }
  }
  func.func @f(%i: index) {
    // expected-error @below {{is not a kernel}}
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @below {{defined here}}
    gpu.func @k(%x: f32) kernel {
      gpu.return
    }
  }
  func.func @f(%i: index) {
    // expected-error @below {{passes (), but the kernel takes (f32)}}
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cannot combine f32 by `xor`}}
  %0 = gpu.subgroup_reduce xor %x : (f32) -> f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{powers of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (i32) -> i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{needs a cluster size}}
  %0 = gpu.subgroup_reduce add %x {cluster_stride = 2 : i32} : (i32) -> i32
  return
}

// -----

func.func @f(%x: index, %n: i32) {
  // expected-error @below {{a signless integer or a float}}
  %0:2 = gpu.shuffle xor %x, %n, %n : index
  return
}

// -----

func.func @f() {
  // expected-error @below {{the op `gpu.printf` is not supported}}
  gpu.printf "hello"
  return
}

// -----

func.func @f() {
  // expected-error @below {{the op `gpu.memset` is not supported}}
  "gpu.memset"() : () -> ()
  return
}

// -----

// expected-error @below {{the type `gpu.mma_matrix` is not supported}}
func.func private @f(!gpu.mma_matrix<16x16xf16, "AOp">)

// -----

// expected-error @below {{the attribute `gpu.thread` is not supported}}
func.func private @f() attributes {my.map = #gpu.thread<x>}
