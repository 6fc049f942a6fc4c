// RUN: stratir translate --to-wgsl %s --split-input-file --verify-diagnostics=only-expected --allow-unregistered-dialect

// expected-error @below {{holds no kernel}}
module {
}

// -----

gpu.module @kernels {
  gpu.func @graph(%c: i1) kernel {
    // expected-error @below {{part of a block graph}}
    cf.cond_br %c, ^left, ^right
  ^left:
    gpu.return
  ^right:
    gpu.return
  }
}

// -----

gpu.module @kernels {
  func.func @again() {
    // expected-error @below {{the call is recursive}}
    func.call @again() : () -> ()
    return
  }
  gpu.func @recursive() kernel {
    func.call @again() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @wide(%out: memref<i32>, %n: i32) kernel {
    // expected-error @below {{its clusters span 256 lanes, and no subgroup has over 128}}
    %sum = gpu.subgroup_reduce add %n cluster(size = 64, stride = 4) : (i32) -> i32
    memref.store %sum, %out[] : memref<i32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @unsupported() kernel {
    // expected-error @below {{shaders have no such op}}
    "gpu.printf"() {format = "hello"} : () -> ()
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @hangs() kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      // expected-error @below {{barrier}}
      gpu.barrier
    }
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{shaders have no type bf16}}
  gpu.func @brain(%out: memref<bf16>) kernel {
    %one = arith.constant 1.0 : bf16
    memref.store %one, %out[] : memref<bf16>
    gpu.return
  }
}
