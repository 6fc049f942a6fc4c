//! Dialect conversion, on unregistered ops: a tuple becomes its parts.

use stratir::OpKind;
use stratir::builtin::TupleType;
use stratir::convert::{Conversion, Mode};
use stratir::prelude::*;

fn parse(text: &str) -> (Ir, Op) {
    let mut context = Context::new();
    context.allow_unregistered_dialects(true);
    let mut ir = Ir::new(context);
    let module = ir.parse(text).unwrap().into();
    (ir, module)
}

fn flattening(ir: &Ir) -> Conversion {
    let mut conversion = Conversion::new();
    conversion.target().legal_dialect_if("old", |_, _| false).legal_dialect_if("new", |_, _| true);
    conversion
        .types()
        .add(|_, ty| Some(ty))
        .add_to_many(|types, ty| types.convert_all(ty.cast::<TupleType>(&types)?.types(&types).iter().copied()));
    conversion.add_for_kind(OpKind::named(ir, "old.op"), "flatten", |op, rw| {
        let types = rw.types().convert_all(op.results(rw).types()).ok_or("a result has no conversion")?;
        let operands = rw.operands(op)?;
        let new = rw.create(OpState::new(rw, OpKind::named(rw, "new.op")).operands(operands).result_types(types));
        let lists = vec![new.results(rw).to_vec(); op.results(rw).len()];
        rw.replace_with_many(op, &lists);
        Ok(())
    });
    conversion
}

fn run(conversion: &Conversion, ir: &mut Ir, module: Op, mode: Mode) -> Result<String> {
    conversion.run(&mut Rewriter::new(ir), module, mode)?;
    Ok(module.display(ir).to_string())
}

const MAKE: &str = r#"%t = "old.op"() : () -> tuple<i1, tuple<i2, i3>>"#;

#[test]
fn one_value_becomes_many() {
    let (mut ir, module) = parse(&format!("{MAKE}\n\"old.op\"(%t) : (tuple<i1, tuple<i2, i3>>) -> ()"));
    let text = run(&flattening(&ir), &mut ir, module, Mode::Full).unwrap();
    assert!(text.contains(r#""new.op"(%0#0, %0#1, %0#2) : (i1, i2, i3) -> ()"#) && !text.contains("cast"), "{text}");
}

#[test]
fn a_cast_that_is_left_is_kept_or_refused_or_materialised() {
    let source = format!("{MAKE}\n\"new.use\"(%t) : (tuple<i1, tuple<i2, i3>>) -> ()");
    let (mut ir, module) = parse(&source);
    let mut conversion = flattening(&ir);
    assert!(run(&conversion, &mut ir, module, Mode::Partial).unwrap().contains("unrealized_conversion_cast"));
    let error = run(&conversion, &mut ir, module, Mode::Full).unwrap_err();
    assert!(error.message().contains("nothing materialises it"));
    let notes = ["'new.op' gives the value as i1", "'new.use' uses it as tuple<i1, tuple<i2, i3>>"];
    assert!(error.notes().iter().map(Diagnostic::message).eq(notes), "{error}");
    conversion.types().add_materializer(|rewriter, from, to| {
        let state = OpState::new(rewriter, OpKind::named(rewriter, "new.pack"));
        Some(rewriter.create(state.operands(from.to_vec()).result_types(to.to_vec())).results(rewriter).to_vec())
    });
    assert!(run(&conversion, &mut ir, module, Mode::Full).unwrap().contains("new.pack"));
}

#[test]
fn block_arguments_are_converted_under_dynamic_legality() {
    let (mut ir, module) = parse(
        r#""new.body"() ({ ^entry(%t: tuple<i1, i2>, %none: tuple<>):
            "old.op"(%t, %none) : (tuple<i1, i2>, tuple<>) -> () }) : () -> ()"#,
    );
    let mut conversion = flattening(&ir);
    conversion.target().legal_dialect_if("new", |ir, op| {
        let mut arguments = op.regions(ir).flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
        !arguments.any(|argument| argument.ty(ir).is::<TupleType>(ir))
    });
    conversion.add_for_kind(OpKind::named(&ir, "new.body"), "arguments", |op, rw| {
        rw.convert_arguments(op.region_at(rw, 0).entry(rw).ok_or("it is empty")?)
    });
    let text = run(&conversion, &mut ir, module, Mode::Full).unwrap();
    assert!(text.contains(r#""new.op"(%arg0, %arg1) : (i1, i2) -> ()"#), "{text}");
}

#[test]
fn the_error_names_the_first_op_and_each_pattern() {
    let (mut ir, module) = parse("\"other.op\"() : () -> ()\n\"old.stuck\"() : () -> ()\n\"old.stuck\"() : () -> ()");
    let (mut conversion, kind) = (flattening(&ir), OpKind::named(&ir, "old.stuck"));
    conversion.add_for_kind(kind, "early", |_, _| NoMatch::because("too small"));
    conversion.add_for_kind(kind, "late", |_, _| NoMatch::because("too large"));
    let error = run(&conversion, &mut ir, module, Mode::Partial).unwrap_err();
    assert!(error.message().contains("'old.stuck'"), "{error}");
    assert!(error.message().ends_with("tried `late`: too large; tried `early`: too small"), "{error}");
    assert_eq!(error.place().map(|place| place.1), Some(2));
    assert!(run(&conversion, &mut ir, module, Mode::Full).unwrap_err().message().contains("'other.op'"));
}

#[test]
fn patterns_in_a_cycle_are_an_error() {
    let (mut ir, module) = parse(r#""old.again"() : () -> ()"#);
    let mut conversion = flattening(&ir);
    conversion.add_for_kind(OpKind::named(&ir, "old.again"), "again", |op, rw| {
        rw.create(OpState::of(rw, op));
        rw.replace(op, []);
        Ok(())
    });
    assert!(run(&conversion, &mut ir, module, Mode::Partial).unwrap_err().message().contains("keep making"));
}
