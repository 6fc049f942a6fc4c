//! Shaders, as far as they can be checked with no adapter.

use std::path::Path;

use naga::valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;
use stratir_gpu::Shader;

fn translate(text: &str, pipeline: &str) -> Result<Shader> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    context.set_diagnostic_handler(drop);
    let mut ir = Ir::new(context);
    let module = ir.parse(text)?;
    PassManager::parse(&format!("builtin.module({pipeline})"), &PassRegistry::new()).unwrap().run(&mut ir, module)?;
    Shader::new(&ir, module)
}

/// Writes every language, and reads the WGSL again.
fn check(shader: &Shader) {
    assert_eq!(shader.to_spirv().unwrap()[0], 0x0723_0203);
    match shader.to_msl() {
        Ok(text) => assert!(text.contains("kernel void")),
        Err(error) => assert!(error.message().contains("uses f64"), "{error}"),
    }
    let text = shader.to_wgsl().unwrap();
    stacker::grow(64 << 20, || {
        let module =
            naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        let outcome = validator
            .subgroup_stages(ShaderStages::all())
            .subgroup_operations(SubgroupOperationSet::all())
            .validate(&module);
        outcome.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    });
}

fn kernel(functions: &str, body: &str) -> String {
    format!(
        "gpu.module @m {{ {functions} gpu.func @k(%out: memref<i32>, %c: i1, %n: i32) kernel {{ {body} gpu.return }} }}"
    )
}

#[test]
fn the_wgsl_of_every_launched_kernel_is_valid() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for entry in
        ["../../examples/gpu", "tests/kernels"].into_iter().flat_map(|folder| root.join(folder).read_dir().unwrap())
    {
        let path = entry.unwrap().path();
        for pipeline in ["", "optimize"] {
            println!("{} {pipeline}", path.display());
            check(&translate(&std::fs::read_to_string(&path).unwrap(), pipeline).unwrap());
        }
    }
}

#[test]
fn nesting_is_translated_up_to_its_limit_and_refused_beyond() {
    let update = "memref.atomic_rmw muli %n, %out[] : (i32, memref<i32>) -> i32";
    let nest = |depth| kernel("", &format!("{}{update}{}", "scf.if %c {".repeat(depth), "}".repeat(depth)));
    check(&translate(&nest(120), "").unwrap());
    assert!(translate(&nest(3000), "").unwrap_err().message().contains("levels deep"));
}

#[test]
fn long_chains_need_no_deep_recursion() {
    let step = |n: usize| format!("%v{} = arith.muli %v{n}, %n : i32\n", n + 1);
    let chain: String = (0..5000).map(step).collect();
    let body = format!("%v0 = memref.load %out[] : memref<i32> {chain} memref.store %v5000, %out[] : memref<i32>");
    check(&translate(&kernel("", &body), "").unwrap());
}

#[test]
fn calls_that_double_at_each_level_are_refused() {
    let level =
        |n: usize| format!("func.func @f{}() {{ call @f{n}() : () -> () call @f{n}() : () -> () return }}", n + 1);
    let functions = format!("func.func @f0() {{ return }} {}", (0..60).map(level).collect::<String>());
    let error = translate(&kernel(&functions, "func.call @f60() : () -> ()"), "").unwrap_err();
    assert!(error.message().contains("too large"), "{error}");
}

#[test]
fn an_invalid_kernel_is_refused() {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let (mut ir, options) = (Ir::new(context), stratir::text::ParseOptions::default().verify(false));
    let module = ir.parse_with("gpu.module @m { gpu.func @k() kernel { gpu.barrier } }", &options).unwrap();
    let error = Shader::new(&ir, module).unwrap_err();
    assert!(error.message().contains("terminator"), "{error}");
}
