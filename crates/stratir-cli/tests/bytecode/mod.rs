//! Bytecode through the library, with every dialect and with the IR files as input.

mod damage;
mod dialects;
mod lazy;

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, VERSION, WriteOptions};
use stratir::text::PrintOptions;
use stratir::{Context, Ir, Op, Result, Rewriter};

fn new_ir() -> Ir {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).allow_unregistered_dialects(true).set_diagnostic_handler(drop);
    context.register::<stratir_irdl::Irdl>().register::<stratir_pdl::dialect::Pdl>();
    Ir::new(context)
}

fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests")
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .flat_map(|path| if path.is_dir() { files_in(&path, extension) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    files.sort();
    files
}

fn write(ir: &Ir, module: ModuleOp) -> Vec<u8> {
    let mut bytes = Vec::new();
    module.write_bytecode(ir, WriteOptions::new(), &mut bytes).unwrap();
    bytes
}

fn bytecode_of(text: &str) -> Vec<u8> {
    let mut ir = new_ir();
    let module = ir.parse(text).unwrap();
    write(&ir, module)
}

fn read(ir: &mut Ir, bytes: &[u8]) -> Result<ModuleOp> {
    ir.read_bytecode(bytes, &ReadOptions::default())
}

/// Everything that the text can show.
fn full_text(ir: &Ir, module: ModuleOp) -> String {
    module.display_with(ir, PrintOptions::new().generic(true).debug_info(true)).to_string()
}

/// For each value, its uses in their order, as the positions of the op and of the operand.
fn use_lists(ir: &Ir, module: ModuleOp) -> Vec<Vec<(usize, usize)>> {
    let positions: std::collections::HashMap<Op, usize> = module.walk(ir).zip(0..).collect();
    let values = module.walk(ir).flat_map(|op| {
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)))
    });
    values.map(|value| value.uses(ir).map(|each| (positions[&each.op()], each.index())).collect()).collect()
}

#[test]
fn every_valid_ir_file_survives() {
    let mut checked = 0;
    for path in files_in(&tests_folder(), "mlir") {
        for piece in String::from_utf8_lossy(&fs::read(&path).unwrap()).split("// -----") {
            let (mut ir, mut other) = (new_ir(), new_ir());
            let Ok(module) = ir.parse(piece) else { continue };
            let bytes = write(&ir, module);
            let copy = read(&mut other, &bytes).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            assert!(write(&other, copy) == bytes, "{} is written differently the second time", path.display());
            assert_eq!(use_lists(&other, copy), use_lists(&ir, module), "{}", path.display());
            // The properties of an op that a partial dialect lacks join its attributes.
            let moves = |op: Op| {
                op.opaque_properties(&ir).is_some()
                    && ["gpu.", "vector."].iter().any(|prefix| op.kind(&ir).name(&ir).starts_with(prefix))
            };
            if !module.walk(&ir).any(moves) {
                assert_eq!(full_text(&other, copy), full_text(&ir, module), "{}", path.display());
            }
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked} files were found");
}

/// `NAME.mlirbc` and `NAME.ANYTHING.mlirbc` must read as `NAME.txt`, and so must that text.
#[test]
fn stored_files_still_open() {
    let files = files_in(&tests_folder().join("bytecode/stable"), "mlirbc");
    for path in &files {
        let mut ir = new_ir();
        let module =
            read(&mut ir, &fs::read(path).unwrap()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let expected = fs::read_to_string(path.with_extension("").with_extension("txt")).unwrap();
        assert_eq!(module.display(&ir).to_string().trim_end(), expected.trim_end(), "{}", path.display());
        let from_text = ir.parse(&expected).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert_eq!(from_text.display(&ir).to_string().trim_end(), expected.trim_end(), "{}", path.display());
    }
    assert!(files.len() > 20);
}

#[test]
fn the_order_of_uses_survives_edits() {
    let text = "func.func @f(%a: i32, %b: i32) {
        %r:2 = \"t.pair\"(%a, %b, %a) : (i32, i32, i32) -> (i32, i32)
        \"t.use\"(%r#0, %r#1, %r#1, %a, %b) ({ \"t.use\"(%r#1, %b, %r#0) : (i32, i32, i32) -> () }) : (i32, i32, i32, i32, i32) -> ()
        return
    }";
    let mut ir = new_ir();
    let module = ir.parse(text).unwrap();
    let users: Vec<_> = module.walk(&ir).filter(|op| !op.operands(&ir).is_empty()).collect();
    let mut random = Rng::with_seed(7);
    for _ in 0..50 {
        // Setting an operand anew makes it the first use.
        let op = users[random.usize(..users.len())];
        let operands = op.operands(&ir).to_vec();
        let (index, mut rewriter) = (random.usize(..operands.len()), Rewriter::new(&mut ir));
        let other = operands.iter().find(|&&other| other != operands[index]).unwrap();
        rewriter.set_operand(op, index, *other);
        rewriter.set_operand(op, index, operands[index]);
        let bytes = write(&ir, module);
        let copy = read(&mut ir, &bytes).unwrap();
        assert_eq!(use_lists(&ir, copy), use_lists(&ir, module));
    }
}

#[test]
fn the_bytes_do_not_depend_on_threads() {
    let function = |index| {
        format!(
            "func.func @f{index}() -> i32 {{\n%c = arith.constant {{t.id = distinct[{}]<>}} {index} : i32\nreturn %c : i32\n}}\n",
            index % 7
        )
    };
    let bytes = bytecode_of(&(0..600).map(function).collect::<String>());
    for threaded in [false, true] {
        let mut context = Context::new();
        stratir_dialects::register_all(&mut context).set_threading(threaded);
        let mut ir = Ir::new(context);
        let module = read(&mut ir, &bytes).unwrap();
        assert!(write(&ir, module) == bytes);
    }
}

#[test]
fn what_cannot_be_written_is_refused_before_any_output() {
    let doubled: String = (1..40).map(|level| format!("#a{level} = #llvm.di_common_block<scope = #s{0}, name = \"c\">\n#s{level} = #llvm.di_compile_unit<id = distinct[{level}]<[#a{level}, #a{level}]>, sourceLanguage = DW_LANG_C, file = #s0, isOptimized = false, emissionKind = Full>\n", level - 1)).collect();
    let doubled = format!("#s0 = #llvm.di_file<\"a\" in \"b\">\n{doubled}\"t.op\"() {{a = #a39}} : () -> ()");
    let aligned = "\"t.op\"() {a = dense_resource<b> : tensor<1xi8>} : () -> ()\n{-# dialect_resources: {builtin: {b: \"0x0000004001\"}} #-}";
    for (text, version, message) in [
        ("", VERSION + 1, "the newest version is 6, not 7"),
        ("\"t.op\"() <{a}> : () -> ()", 4, "'t.op' op has a property that needs bytecode of version 5"),
        (
            "%a = llvm.mlir.undef : i8\n%b = llvm.add %a, %a overflow<nsw> : i8",
            4,
            "'llvm.add' op has a property that needs",
        ),
        (&doubled, VERSION, "more than the limit of 16777216 parts"),
        (aligned, VERSION, "the alignment of the resource `b` is past the limit"),
    ] {
        let (mut ir, mut bytes) = (new_ir(), Vec::new());
        let module = ir.parse(text).unwrap();
        let error = module.write_bytecode(&ir, WriteOptions::new().version(version), &mut bytes).unwrap_err();
        assert!(error.to_string().contains(message) && bytes.is_empty(), "{error}");
    }
}
