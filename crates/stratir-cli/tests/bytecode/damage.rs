//! Files that are damaged, hostile or merely deep.

use stratir::builtin::{ArrayAttr, UnitAttr};
use stratir::limits::MAX_NESTING;
use stratir::{Attribute, OpKind, OpState};

use super::*;

#[track_caller]
fn refused(bytes: &[u8], message: &str) {
    let error = read(&mut new_ir(), bytes).unwrap_err();
    assert!(error.message().contains(message), "{error}");
}

#[test]
fn damage_gives_an_error_or_valid_ir() {
    let (mut random, context, mut accepted) = (Rng::with_seed(1), new_ir().context().clone(), 0);
    for path in files_in(&tests_folder().join("bytecode/stable"), "mlirbc") {
        let original = fs::read(&path).unwrap();
        for _ in 0..(400_000 / original.len()).min(150) {
            let mut bytes = original.clone();
            for _ in 0..=random.usize(..2) {
                let at = random.usize(..bytes.len());
                bytes[at] = match random.usize(..4) {
                    0 => random.u8(..),
                    1 => bytes[at] ^ 1 << random.usize(..8),
                    2 => bytes[at].wrapping_add(2),
                    _ => bytes[at].wrapping_sub(2),
                };
            }
            let mut ir = Ir::new(context.clone());
            let Ok(module) = read(&mut ir, &bytes) else { continue };
            module.write(&ir, PrintOptions::new().assume_verified(true), &mut std::io::sink()).unwrap();
            _ = module.write_bytecode(&ir, WriteOptions::new().assume_verified(true), &mut std::io::sink());
            accepted += 1;
        }
    }
    assert!(accepted > 100, "only {accepted} damaged files got past the reader");
}

#[test]
fn every_truncation_is_refused_with_an_offset() {
    let (bytes, mut ir) = (bytecode_of("func.func @f(%a: i8) -> i8 { return %a : i8 }"), new_ir());
    for length in 0..bytes.len() {
        assert!(read(&mut ir, &bytes[..length]).unwrap_err().message().starts_with("at byte "));
    }
    assert!(read(&mut ir, &bytes).is_ok());
}

#[test]
fn a_newer_version_is_refused() {
    refused(b"ML\xefR\x0f", "at byte 4: this is bytecode of version 7, but the newest that is known is 6");
}

/// A small number, as the format spells it.
const fn n(number: u8) -> u8 {
    number << 1 | 1
}

/// A file of version 1. The op names are `t.op` and `func.func`, the type 0 is `index`, and the attribute 0 is the
/// unknown location, which `attribute` follows.
fn crafted(attribute: &[u8], ops: &[u8]) -> Vec<u8> {
    let strings = [&[n(4), n(5), n(3), n(2), n(8)][..], b"builtin\0t\0op\0func\0"].concat();
    let dialects = [n(3), n(0), n(1 << 1), n(3 << 1), n(1), n(1), n(2), n(2), n(1), n(3)];
    let sizes = [n(2), n(1), n(0), n(3), n(3), n((attribute.len() as u8) << 1 | 1), n(3)];
    let elements = [&[n(15)], attribute, &[n(1)]].concat();
    let sections = [&strings[..], &dialects, &elements, &sizes, ops].into_iter().zip(0..);
    let sections = sections.flat_map(|(contents, id)| [&[id, n(contents.len() as u8)], contents].concat());
    b"ML\xefR\x03\0".iter().copied().chain(sections).collect()
}

#[test]
fn malformed_structure_is_refused() {
    const HUGE: [u8; 5] = [0xF0, 0xFF, 0xFF, 0xFF, 0x7F];
    let (unit, one_op) = ([n(7)], n(1 << 1));
    let in_region = |region: &[u8]| crafted(&unit, &[&[one_op, n(0), 16, n(0), n(1 << 1)], region].concat());
    assert!(read(&mut new_ir(), &in_region(&[n(1), n(1), one_op, n(0), 6, n(0), n(1), n(0), n(1), n(0)])).is_ok());

    refused(&in_region(&HUGE), "the file is too short for");
    refused(&in_region(&[&[n(1)][..], &HUGE].concat()), "the file is too short for");
    refused(&in_region(&[&[n(1), n(0), one_op, n(0), 4, n(0)][..], &HUGE].concat()), "cannot fit");
    refused(&in_region(&[n(1), n(0), one_op, n(0), 8, n(0), n(1), n(1)]), "there is no block #1");
    refused(&in_region(&[n(1), n(0), one_op, n(0), 4, n(0), n(1), n(0)]), "there is no value #0");
    refused(&in_region(&[n(1), n(1), one_op, n(0), 4, n(0), n(1), n(0)]), "before all its 1 values are defined");
    refused(&in_region(&[n(1), n(0), one_op, n(0), 2, n(0), n(1), n(0)]), "more values than it announced");
    refused(&in_region(&[n(1), n(0), one_op, n(1), 0, n(0)]), "'func.func' op");

    // A function that the file does not call isolated uses the result of the op before it.
    let outer = [n(1), n(1), n(2 << 1), n(0), 2, n(0), n(1), n(0), n(1), 16, n(0), n(1 << 1)];
    let inner = [n(1), n(0), one_op, n(0), 4, n(0), n(1), n(0)];
    refused(&in_region(&[&outer[..], &inner].concat()), "outside a region that is isolated from above");

    // An op uses its own result twice, and gives both uses the position 0.
    let same_position = [n(1), n(1), one_op, n(0), 38, n(0), n(1), n(0), n(2), n(0), n(0), n(2 << 1), n(0), n(0)];
    refused(&in_region(&same_position), "gives two uses the same position");

    let with_attributes = [one_op, n(0), 1, n(0), n(1)];
    refused(&crafted(&[n(0), n(1), n(1)], &with_attributes), "contains itself");
    refused(&crafted(&unit, &with_attributes), "expected a `builtin.dictionary`, found a `builtin.unit`");
    refused(&crafted(&[&[n(0)][..], &HUGE].concat(), &with_attributes), "cannot fit");
}

#[test]
fn five_thousand_levels_work() {
    let nest = |open: &str, inner: &str, close: &str| [&open.repeat(5000), inner, &close.repeat(5000)].concat();
    for text in [
        nest("\"t.op\"() ({\n", "", "}) : () -> ()\n"),
        nest("module {\n", "", "}\n"),
        format!("\"t.op\"() {{a = {}}} : () -> {}", nest("[", "", "]"), nest("tuple<", "i8", ">")),
        format!("\"t.op\"() : () -> {}", nest("!llvm.array<1 x ", "i8", ">")),
    ] {
        let (bytes, mut ir) = (bytecode_of(&text), new_ir());
        let module = read(&mut ir, &bytes).unwrap();
        assert!(write(&ir, module) == bytes);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let mut ir = new_ir();
    for depth in [MAX_NESTING + 1, 10 * MAX_NESTING] {
        let module = ir.parse("").unwrap();
        let deep = (0..depth).fold(Attribute::from(UnitAttr::new(&ir)), |inner, _| ArrayAttr::new(&ir, [inner]).into());
        Rewriter::new(&mut ir).set_attribute(module, "t.deep", deep);
        refused(&write(&ir, module), "nested deeper than the limit of 10000");
    }

    let module = ir.parse("").unwrap();
    let (mut block, state) = (module.body(&ir), OpState::new(&ir, OpKind::named(&ir, "t.op")).regions(1));
    let mut rewriter = Rewriter::new(&mut ir);
    for _ in 0..MAX_NESTING {
        let op = rewriter.set_insertion_point(stratir::rewrite::InsertPoint::End(block)).create(state.clone());
        block = rewriter.create_block(op.region_at(&rewriter, 0), []);
    }
    refused(&write(&ir, module), "nested deeper than the limit of 10000");
}
