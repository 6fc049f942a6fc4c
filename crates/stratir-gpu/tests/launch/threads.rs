//! Functions give on the device what they give on the CPU.

use stratir::Mapping;
use stratir::builtin::ModuleOp;
use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;
use stratir_dialects::func::CallOp;

use crate::{device, parse, read_ints};

const SOURCE: &str = include_str!("../kernels/threads.mlir");
const THREADS: i32 = 48;

/// Each function that the kernel calls, with its result for each thread.
#[allow(unsafe_code)]
fn on_cpu() -> Vec<(String, Vec<i32>)> {
    let (mut ir, module) = parse(SOURCE);
    let kernel = Op::from(stratir_gpu::kernels(&ir, module)[0]);
    let callee = |call: CallOp| call.interface::<AnyCall>(&ir)?.resolve(&ir)?.symbol_name(&ir);
    let names: Vec<_> =
        kernel.walk_of::<CallOp>(&ir).map(|call| callee(call).unwrap().as_str(&ir).to_owned()).collect();
    let others: Vec<_> = kernel.block(&ir).unwrap().ops(&ir).filter(|&op| op != kernel).collect();
    let rewriter = &mut Rewriter::new(&mut ir);
    let host = ModuleOp::new(rewriter, Location::UNKNOWN, None);
    rewriter.set_insertion_point(InsertPoint::End(host.body(rewriter)));
    others.into_iter().for_each(|op| _ = rewriter.clone_op(op, &mut Mapping::new()));
    stratir_dialects::convert::lower_to_llvm(&mut ir, host).unwrap();
    // SAFETY: the functions are defined for every thread's number.
    unsafe {
        let program = stratir_jit::Jit::new().load(&ir, host).unwrap();
        let results = |name: String| {
            let function = program.function::<extern "C" fn(i32) -> i32>(&name).unwrap();
            (name, (0..THREADS).map(|thread| function.call(thread)).collect())
        };
        names.into_iter().map(results).collect()
    }
}

#[test]
fn functions_agree_with_the_jit() {
    let expected = on_cpu();
    for pipeline in ["builtin.module()", "builtin.module(optimize)"] {
        let (mut ir, module) = parse(SOURCE);
        PassManager::parse(pipeline, &PassRegistry::new()).unwrap().run(&mut ir, module).unwrap();
        let out = device().zeroed_buffer(4 * THREADS as u64 * expected.len() as u64).unwrap();
        let kernel = device().compile(&ir, module).unwrap().remove(0);
        kernel.launch([THREADS as u32 / 16, 1, 1], [16, 1, 1], &[(&out).into()]).unwrap();
        let found = read_ints(&out);
        for (column, (name, results)) in expected.iter().enumerate() {
            let found: Vec<_> = found.iter().copied().skip(column).step_by(expected.len()).collect();
            assert_eq!(&found, results, "@{name} after {pipeline}");
        }
    }
}
