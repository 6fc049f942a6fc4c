//! A Rust dialect as IRDL. The test with `mlir-opt` is ignored unless it is asked for.

use std::process::Command;

use stratir::builtin::StringAttr;
use stratir::prelude::*;
use stratir::text::PrintOptions;

use crate::loaded;

#[enumeration]
pub enum Rounding {
    Down,
    Up,
}

#[ty("fix.q", format = "`<` $whole `,` $fraction `>`")]
pub struct FixedType {
    whole: u8,
    fraction: u8,
}

#[attribute("fix.mode", format = "`<` struct(params) `>`")]
pub struct ModeAttr {
    rounding: Rounding,
}

#[op("fix.make", traits(Pure), format = "$bits attr-dict `:` type($result)")]
pub struct MakeOp {
    bits: Property<i64>,
    label: Option<Property<StringAttr>>,
    result: OpResult<FixedType>,
}

#[op(
    "fix.add",
    traits(Pure, Commutative, SameOperandsAndResultType),
    format = "$lhs `,` $rhs attr-dict `:` type($sum)"
)]
pub struct AddOp {
    lhs: Operand<Either<FixedType, AnyFloat>>,
    rhs: Operand,
    sum: OpResult,
}

#[op("fix.scope")]
pub struct ScopeOp {
    mode: Property<ModeAttr>,
    scale: Option<Operand<I32>>,
    inputs: Vec<Operand>,
    body: Region,
}

#[op("fix.end", traits(Terminator), format = "attr-dict")]
pub struct EndOp {}

#[op("fix.q")]
pub struct NamesakeOp {}

struct Fix;

impl Dialect for Fix {
    const NAME: &str = "fix";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [FixedType, ModeAttr, MakeOp, AddOp, ScopeOp, EndOp, NamesakeOp]);
    }
}

const PROGRAM: &str = r#"
    %a = fix.make 3 : !fix.q<8, 4>
    %b = fix.add %a, %a : !fix.q<8, 4>
    "fix.q"() : () -> ()
    %c = unrealized_conversion_cast to f32
    "fix.scope"(%a, %b) <{mode = #fix.mode<rounding = up>, operandSegmentSizes = array<i32: 0, 2>}> ({ fix.end })
        : (!fix.q<8, 4>, !fix.q<8, 4>) -> ()
    "fix.scope"(%a, %c) <{mode = #fix.mode<rounding = up>, operandSegmentSizes = array<i32: 0, 2>}> ({ fix.end })
        : (!fix.q<8, 4>, f32) -> ()"#;

/// The dialect's IRDL, the program as it is written for that, and copies of the program that are invalid.
fn exported() -> (String, String, Vec<String>) {
    let mut context = Context::new();
    context.register::<Fix>();
    let ir = &mut Ir::new(context);
    let definitions = stratir_irdl::export(ir, ir.dialect("fix").unwrap());
    let module = ir.parse(PROGRAM).unwrap();
    let program = module.display_with(ir, PrintOptions::new().for_irdl(true)).to_string();
    let damage = [
        ("bits = 3 : i64", "bits = \"3\""),
        ("bits = 3 : i64", "label = \"3\""),
        ("!fix.q<8, 4>", "i12"),
        ("array<i32: 0, 2>} : (!fix.q<8, 4>, !", "array<i32: 1, 1>} : (!fix.q<8, 4>, !"),
    ];
    let mut damaged = damage.map(|(from, to)| program.replace(from, to)).to_vec();
    damaged.push(r#"%a = unrealized_conversion_cast to f32  %b = "fix.add"(%a, %a) : (f32, f32) -> f64"#.into());
    (definitions, program, damaged)
}

#[test]
fn the_export_accepts_what_the_dialect_does_and_refuses_damage() {
    let (definitions, program, damaged) = exported();
    assert!(definitions.contains("// fix.end is left out: it is a terminator."), "{definitions}");
    assert!(definitions.contains(r#"@add attributes {stratir.traits = ["Commutative", "Pure"]}"#), "{definitions}");
    for expected in [r#""fix.scope""#, r#""unchecked.fix.scope""#, r#""unchecked.fix.end""#, "#unchecked.fix.mode<"] {
        assert!(program.contains(expected), "{program}");
    }
    let ir = &mut loaded(&definitions).unwrap();
    ir.parse(&program).unwrap();
    damaged.iter().for_each(|damaged| assert!(ir.parse(damaged).is_err(), "{damaged}"));
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_opt_checks_a_program_by_the_export() {
    let ((definitions, program, damaged), folder) = (exported(), tempfile::tempdir().unwrap());
    let (irdl_file, input) = (folder.path().join("fix.irdl"), folder.path().join("input.mlir"));
    std::fs::write(&irdl_file, definitions).unwrap();
    let check = |text: &str, status: i32| {
        std::fs::write(&input, text).unwrap();
        let mut command = Command::new("mlir-opt-22");
        command.args(["--allow-unregistered-dialect", "--irdl-file"]).args([&irdl_file, &input]);
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}\n{}", String::from_utf8_lossy(&output.stderr));
    };
    check(&program, 0);
    damaged.iter().for_each(|damaged| check(damaged, 1));
}
