//! Function bodies on demand.

use stratir::bytecode::LazyModule;

use super::*;

const PROGRAM: &str = "
    func.func @first() -> i32 {
        %0 = call @second() : () -> i32
        return %0 : i32
    }
    func.func @second() -> i32 {
        %0 = arith.constant 1193046 : i32
        return %0 : i32
    }
    module @inner {
        func.func @third() { return }
    }";

fn open(ir: &mut Ir, bytes: Vec<u8>) -> (LazyModule<'static>, [Op; 3]) {
    let lazy = LazyModule::open(ir, bytes, &ReadOptions::default()).unwrap();
    let functions = lazy.unloaded(ir).try_into().unwrap();
    (lazy, functions)
}

fn is_empty(ir: &Ir, function: Op) -> bool {
    function.region_at(ir, 0).is_empty(ir)
}

#[test]
fn bodies_are_empty_until_they_are_loaded() {
    let mut ir = new_ir();
    let original = ir.parse(PROGRAM).unwrap();
    let (mut lazy, functions @ [first, second, third]) = open(&mut ir, bytecode_of(PROGRAM));
    assert!(functions.iter().all(|&function| is_empty(&ir, function) && !lazy.is_loaded(function)));

    lazy.load(&mut ir, first).unwrap();
    lazy.load(&mut ir, first).unwrap();
    assert!(lazy.is_loaded(first) && !is_empty(&ir, first));
    assert_eq!(lazy.unloaded(&ir), [second, third]);

    let module = lazy.finish(&mut ir).unwrap();
    assert_eq!(full_text(&ir, module), full_text(&ir, original));
}

#[test]
fn an_erased_function_is_never_read_and_a_filled_one_is_refused() {
    let mut ir = new_ir();
    let (lazy, [_, _, third]) = open(&mut ir, bytecode_of(PROGRAM));
    Rewriter::new(&mut ir).erase(third);
    assert!(!lazy.finish(&mut ir).unwrap().display(&ir).to_string().contains("third"));

    let (mut lazy, [first, ..]) = open(&mut ir, bytecode_of(PROGRAM));
    let region = first.region_at(&ir, 0);
    Rewriter::new(&mut ir).create_block(region, []);
    assert!(lazy.load(&mut ir, first).unwrap_err().message().contains("was given a body before"));
}

#[test]
fn a_damaged_body_stays_unloaded_and_spoils_no_other() {
    let mut bytes = bytecode_of(PROGRAM);
    // The constant follows the index of its type, which is made to name none.
    let constant = (0x12_3456u32 << 5 | 8).to_le_bytes();
    let at = bytes.windows(4).position(|window| window == constant).unwrap();
    bytes[at - 1] = 0xFF;

    let mut ir = new_ir();
    let (mut lazy, [first, second, _]) = open(&mut ir, bytes);
    for _ in 0..2 {
        assert!(lazy.load(&mut ir, second).unwrap_err().message().contains("there is no type #127"));
        assert!(!lazy.is_loaded(second) && is_empty(&ir, second));
    }
    lazy.load(&mut ir, first).unwrap();
    assert!(lazy.finish(&mut ir).is_err());
}

#[test]
fn a_body_is_verified_when_it_is_loaded() {
    let (mut ir, mut bytes) = (new_ir(), Vec::new());
    let options = stratir::text::ParseOptions::default().verify(false);
    let invalid = ir.parse_with(&PROGRAM.replace("call @second", "call @missing"), &options).unwrap();
    assert!(invalid.write_bytecode(&ir, WriteOptions::new(), &mut bytes).is_err());
    invalid.write_bytecode(&ir, WriteOptions::new().assume_verified(true), &mut bytes).unwrap();

    let (mut lazy, [first, second, _]) = open(&mut ir, bytes);
    lazy.load(&mut ir, second).unwrap();
    assert!(lazy.load(&mut ir, first).unwrap_err().message().contains("missing"));
}
