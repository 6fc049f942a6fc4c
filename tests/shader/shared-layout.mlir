// RUN: not stratir translate --to-shared-layout --gpu-baseline %s | FileCheck %s
// RUN: stratir translate --to-shared-layout --gpu-baseline --verify-diagnostics %s

!bytes = memref<3xi8, #gpu.address_space<workgroup>>
!words = memref<64xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // CHECK:      "aligned": 259 of the 16384 bytes
  // CHECK-NEXT:   offset 256, size 3, alignment 1
  // CHECK-NEXT:   offset 0, size 256, alignment 4
  gpu.func @aligned(%x: i8, %y: i32, %i: index) workgroup(%a: !bytes, %b: !words) kernel {
    memref.store %x, %a[%i] : !bytes
    memref.store %y, %b[%i] : !words
    gpu.return
  }

  // CHECK: "one_after_another": 256 of
  gpu.func @one_after_another(%y: i32, %i: index) workgroup(%a: !words, %b: !words) kernel {
    memref.store %y, %a[%i] : !words
    gpu.barrier
    memref.store %y, %b[%i] : !words
    gpu.return
  }

  // CHECK: "in_one_loop": 512 of
  gpu.func @in_one_loop(%y: i32, %i: index) workgroup(%a: !words, %b: !words) kernel {
    scf.for %trip = %i to %i step %i {
      memref.store %y, %a[%i] : !words
      gpu.barrier
      memref.store %y, %b[%i] : !words
    }
    gpu.return
  }

  // expected-error @below {{needs 16388 bytes of shared memory}}
  gpu.func @greedy() workgroup(%all: memref<4097xf32, #gpu.address_space<workgroup>>) kernel {
    gpu.return
  }
}
