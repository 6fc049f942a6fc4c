//! Collectives use only the lanes that hold a thread, and a shuffle that misses its lane is heeded or reported.

use stratir::pass::{PassManager, PassRegistry};
use stratir_gpu::Device;

use crate::{parse, read_ints};

/// What each thread makes its `%r`, from its number `%t`.
fn run(device: &Device, body: &str, threads: u32, pipeline: &str) -> Result<Vec<i32>, stratir_gpu::Error> {
    let (mut ir, module) = parse(&format!(
        "gpu.module @m {{
           func.func private @both(%t: i32, %far: i32, %wide: i32) -> (i32, i1) {{
             %other, %valid = gpu.shuffle xor %t, %far, %wide : i32
             return %other, %valid : i32, i1
           }}
           gpu.func @k(%out: memref<?xi32>) kernel {{
             %thread = gpu.thread_id x
             %t = arith.index_cast %thread : index to i32
             %one = arith.constant 1 : i32
             %far = arith.constant 64 : i32
             %wide = arith.constant 128 : i32
             {body}
             memref.store %r, %out[%thread] : memref<?xi32>
             gpu.return
           }}
         }}"
    ));
    PassManager::parse(pipeline, &PassRegistry::new()).unwrap().run(&mut ir, module).unwrap();
    let out = device.zeroed_buffer(4 * u64::from(threads))?;
    device.compile(&ir, module).unwrap()[0].launch([1; 3], [threads, 1, 1], &[(&out).into()])?;
    device.wait()?;
    Ok(read_ints(&out))
}

const PLAIN: &str = "builtin.module()";

#[test]
fn a_subgroup_that_is_not_full() {
    let device = &crate::device();
    let lanes =
        run(device, "%n = gpu.subgroup_size : index %r = arith.index_cast %n : index to i32", 1, PLAIN).unwrap()[0];
    for threads in [1, 3, lanes - 2, lanes + 1, 2 * lanes - 3] {
        for (size, stride) in [(2, 1), (lanes, 1), (lanes / 2, 2)] {
            let body =
                format!("%r = gpu.subgroup_reduce add %t cluster(size = {size}, stride = {stride}) : (i32) -> i32");
            let cluster = |thread: i32| (thread / (size * stride), thread % stride);
            let sum = |own| (0..threads).filter(|&other| cluster(other) == cluster(own)).sum();
            let expected: Vec<i32> = (0..threads).map(sum).collect();
            assert_eq!(run(device, &body, threads as u32, PLAIN).unwrap(), expected, "{body}");
        }
        let body =
            "%next, %valid = gpu.shuffle down %t, %one, %wide : i32 %r = arith.select %valid, %next, %wide : i32";
        let expected: Vec<_> =
            (1..=threads).map(|next| if next < threads && next % lanes != 0 { next } else { 128 }).collect();
        assert_eq!(run(device, body, threads as u32, PLAIN).unwrap(), expected);
    }
}

/// No device that these tests run on has 128 lanes.
#[test]
fn a_valid_that_has_no_effect_is_ignored() {
    // A fault is reported to whoever waits for its device.
    let device = &Device::open().unwrap();
    let call = "%other, %valid = func.call @both(%t, %far, %wide) : (i32, i32, i32) -> (i32, i1)";
    let idle_uses = [
        "",
        "%dead = arith.extui %valid : i1 to i32",
        "%dead = scf.if %valid -> i32 { scf.yield %one : i32 } else { scf.yield %far : i32 }",
        "%kept = memref.alloca() : memref<i1> memref.store %valid, %kept[] : memref<i1>",
        "%same = arith.select %valid, %t, %t : i32 memref.store %same, %out[%thread] : memref<?xi32>",
    ];
    for pipeline in [PLAIN, "builtin.module(optimize)"] {
        for idle in idle_uses {
            let error = run(device, &format!("{call} {idle} %r = arith.addi %other, %one : i32"), 128, pipeline);
            assert!(error.unwrap_err().to_string().contains("narrower than the width"), "{idle} after {pipeline}");
        }
        let heeded =
            format!("{call} %r = scf.if %valid -> i32 {{ scf.yield %other : i32 }} else {{ scf.yield %one : i32 }}");
        assert_eq!(run(device, &heeded, 128, pipeline).unwrap(), [1; 128]);
    }
}
