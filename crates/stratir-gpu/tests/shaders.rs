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

#[test]
fn an_index_costs_one_word_where_that_is_enough() {
    let text = "gpu.module @m { gpu.func @k(%data: memref<?xf32>, %pitch: index) kernel {
      %c0 = arith.constant 0 : index
      %n = memref.dim %data, %c0 : memref<?xf32>
      %block = gpu.block_id x
      %size = gpu.block_dim x
      %thread = gpu.thread_id x
      %blocks = gpu.grid_dim x
      %before = arith.muli %block, %size : index
      %first = arith.addi %before, %thread : index
      %all = arith.muli %blocks, %size : index
      scf.for %i = %first to %n step %all {
        %far = arith.muli %i, %pitch : index
        %x = memref.load %data[%far] : memref<?xf32>
        memref.store %x, %data[%i] : memref<?xf32>
      }
      gpu.return
    } }";
    let wgsl = translate(text, "").unwrap().to_wgsl().unwrap();
    let counts = [" * ", " + ", " < ", " >> ", "u64", "argument1_byte"].map(|part| wgsl.matches(part).count());
    assert_eq!(counts, [3, 2, 1, 0, 0, 2], "{wgsl}");
}

#[test]
fn kernels_share_the_variables_that_are_alike() {
    let function = |n| {
        format!(
            "gpu.func @k{n}(%out: memref<i32>, %n: i32) workgroup(%a: !tile, %b: !tile) kernel {{
               memref.store %n, %a[] : !tile
               memref.store %n, %b[] : !tile
               memref.store %n, %out[] : memref<i32>
               gpu.return
             }}"
        )
    };
    let functions: String = (0..50).map(function).collect();
    let text = format!("!tile = memref<i32, #gpu.address_space<workgroup>> gpu.module @m {{ {functions} }}");
    let shader = translate(&text, "").unwrap();
    check(&shader);
    let wgsl = shader.to_wgsl().unwrap();
    assert_eq!(["var<storage", "var<uniform", "var<workgroup"].map(|kind| wgsl.matches(kind).count()), [1, 1, 2]);
}

#[test]
fn metal_declares_once_what_several_kernels_use() {
    let function = |n: usize| {
        let tile = format!("memref<{}xi32, #gpu.address_space<workgroup>>", 4 + n % 2);
        format!(
            "gpu.func @k{n}(%out: memref<i32>, %n: i32) workgroup(%tile: {tile}) kernel {{
               %i = gpu.thread_id x
               %quotient = arith.divui %n, %n : i32
               memref.store %quotient, %tile[%i] : {tile}
               memref.atomic_rmw muli %quotient, %out[] : (i32, memref<i32>) -> i32
               gpu.return
             }}"
        )
    };
    let functions: String = (0..6).map(function).collect();
    let text = translate(&format!("gpu.module @m {{ {functions} }}"), "").unwrap().to_msl().unwrap();
    let once =
        ["#include <metal_stdlib>", "struct _mslBufferSizes", "uint naga_div(", "inner[4];", "inner[5];", "typedef"];
    assert_eq!(once.map(|part| text.matches(part).count()), [1; 6], "{text}");
    assert_eq!((text.matches("kernel void").count(), text.matches('{').count()), (6, text.matches('}').count()));
}
