//! Dialects that are loaded into a context that is in use.

use std::sync::{Arc, Barrier};

use stratir::OpKind;
use stratir::builtin::{IntegerAttr, ModuleOp};
use stratir::dynamic::{DynamicDialect, DynamicElement, DynamicOp, DynamicProperty, DynamicType, DynamicValue};
use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;

fn open_ir() -> Ir {
    let mut context = Context::new();
    context.allow_unregistered_dialects(true);
    Ir::new(context)
}

fn canonicalized(ir: &mut Ir, text: &str) -> String {
    let module = ir.parse(text).unwrap();
    PassManager::parse("any(canonicalize,cse)", &PassRegistry::new()).unwrap().run(ir, module).unwrap();
    module.display(ir).to_string()
}

fn calc() -> DynamicDialect {
    let number = DynamicOp::new("calc.number")
        .property(DynamicProperty::of::<IntegerAttr>("value"))
        .result(DynamicValue::new("result").same_type("value"))
        .with_trait::<Pure>()
        .with_trait::<ConstantLike>()
        .format("attr-dict $value")
        .fold(|op, ir| Folded::to(op.attribute(ir, "value")?));
    let add = DynamicOp::new("calc.add")
        .operand(DynamicValue::of::<AnyInteger>("lhs"))
        .operand(DynamicValue::new("rhs"))
        .result(DynamicValue::new("sum"))
        .with_trait::<Pure>()
        .with_trait::<SameOperandsAndResultType>()
        .format("$lhs `,` $rhs attr-dict `:` type($sum)")
        .fold(|op, ir| {
            let sum = ir.int(op.operand(ir, 0))?.wrapping_add(&ir.int(op.operand(ir, 1))?);
            Folded::to(IntegerAttr::new(ir, op.result_at(ir, 0).ty(ir), sum))
        });
    DynamicDialect::new("calc").op(number).op(add).materialize_constant(|context, value, ty| {
        Some(
            OpState::new(context, OpKind::lookup(context, "calc.number")?)
                .result_types([ty])
                .attribute(context, "value", value),
        )
    })
}

#[test]
fn ops_patterns_and_folds_join_a_context_in_use() {
    let ir = &mut open_ir();
    let early = ir.parse(r#"%a = "calc.number"() <{value = 1 : i8}> : () -> i8"#).unwrap();
    canonicalized(ir, "");
    ir.load(calc()).unwrap();
    early.verify(ir).unwrap();

    let twice = DynamicOp::new("calc.twice")
        .operand(DynamicValue::of::<I32>("input"))
        .result(DynamicValue::of::<I32>("result"))
        .format("$input attr-dict")
        .pattern("twice-to-add", |op, rewriter| {
            let add =
                OpState::new(rewriter, OpKind::named(rewriter, "calc.add")).operands([op.operand(rewriter, 0); 2]);
            let types = add.infer_result_types(rewriter).unwrap();
            rewriter.replace_with(op, add.result_types(types));
            Ok(())
        });
    ir.load(DynamicDialect::new("calc").op(twice)).unwrap();
    let program = r#"%a = calc.number 21 : i32  %b = calc.twice %a  "io.write"(%b) : (i32) -> ()"#;
    assert!(canonicalized(ir, program).contains("%0 = calc.number 42 : i32"));

    let mut patterns = Patterns::new();
    patterns.add_for_kind(OpKind::named(ir, "io.write"), "silence", 1, |op, rewriter| {
        rewriter.erase(op);
        Ok(())
    });
    ir.add_canonicalization_patterns(&patterns);
    assert_eq!(canonicalized(ir, program).trim(), "module {\n}");
}

#[test]
fn closures_read_write_and_verify() {
    let ir = &mut open_ir();
    let even = DynamicElement::ty("my.even").parameter("size", "an even integer").verify(|context, parameters| {
        let size = parameters[0].cast::<IntegerAttr>(context).and_then(|size| size.value(context).to_u64());
        size.filter(|size| size % 2 == 0).map(drop).ok_or("needs an even size".into())
    });
    let scope = DynamicOp::new("my.scope")
        .region("body")
        .with_trait::<NoTerminator>()
        .syntax(
            |parser| parser.expect("of").and_then(|()| parser.region(&[]).map(drop)),
            |op, printer| {
                printer.write(" of ");
                printer.region(op.region_at(printer.ir(), 0), stratir::text::RegionStyle::FULL);
            },
        )
        .verify_regions(
            |op, ir| if op.region_at(ir, 0).ops(ir).count() > 1 { Err(op.error(ir, "is crowded")) } else { Ok(()) },
        );
    ir.load(DynamicDialect::new("my").element(even).op(scope)).unwrap();

    let ty = ir.parse_type("!my.even<4>").unwrap();
    assert_eq!((ty.kind_name(ir), ty.dialect(ir)), ("my.even", ir.dialect("my")));
    assert_eq!(DynamicType::try_new(ir, "my.even", vec![ir.parse_attribute("4").unwrap()]).map(Type::from), Ok(ty));
    assert!(ir.parse_type("!my.even<3>").unwrap_err().message().contains("needs an even size"));
    let inner = r#""x.y"() : () -> () "#;
    assert!(canonicalized(ir, &format!("my.scope of {{ {inner} }}")).contains("my.scope of {"));
    assert!(ir.parse(&format!("my.scope of {{ {inner}{inner} }}")).unwrap_err().message().contains("is crowded"));
}

#[test]
fn threads_load_while_others_read() {
    const THREADS: usize = 4;
    const DIALECTS_EACH: usize = 100;
    let (context, start) = (Arc::new(Context::new()), Barrier::new(THREADS));
    std::thread::scope(|scope| {
        for thread in 0..THREADS {
            let (ir, start) = (Ir::new(Arc::clone(&context)), &start);
            scope.spawn(move || {
                let mut ir = ir;
                start.wait();
                for name in (0..DIALECTS_EACH).map(|index| format!("d{thread}_{index}")) {
                    let op =
                        DynamicOp::new(format!("{name}.gone")).format("attr-dict").pattern("erase", |op, rewriter| {
                            rewriter.erase(op);
                            Ok(())
                        });
                    ir.load(DynamicDialect::new(&name).op(op)).unwrap();
                    assert!(!canonicalized(&mut ir, &format!("{name}.gone")).contains("gone"));
                }
            });
        }
    });
    assert_eq!(context.dialects().filter(|dialect| dialect.is_dynamic()).count(), THREADS * DIALECTS_EACH);
}

#[test]
fn a_dropped_context_drops_its_closures() {
    let witness = Arc::new(());
    let (held, mut ir) = (Arc::clone(&witness), open_ir());
    let op =
        DynamicOp::new("my.op").pattern("never", move |_, _| NoMatch::unless(Arc::strong_count(&held) == 0, "never"));
    ir.load(DynamicDialect::new("my").op(op)).unwrap();
    canonicalized(&mut ir, r#""my.op"() : () -> ()"#);
    assert!(Arc::strong_count(&witness) > 1);
    drop(ir);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn unsound_descriptions_are_refused() {
    let ir = open_ir();
    let op = || DynamicOp::new("my.op");
    let crowded = (0..=stratir::limits::MAX_FIELDS).fold(op(), |op, at| op.region(at.to_string()));
    for (op, expected) in [
        (DynamicOp::new("other.op"), "cannot be a name in the dialect `my`"),
        (DynamicOp::new("my.a b"), "cannot be a name"),
        (op().region("a").region("a"), "two fields have the name `a`"),
        (op().region_list("a").region("b"), "only the last region"),
        (op().region("a").region("b").format("$b `,` $a attr-dict"), "in their order"),
        (op().successor_list("to").with_trait::<Terminator>().format("attr-dict $to"), "the next line"),
        (crowded, "at most"),
    ] {
        let error = ir.load(DynamicDialect::new("my").op(op)).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
    assert!(ir.load(DynamicDialect::new("builtin")).is_err() && ir.dialect("my").is_none());
}

#[test]
fn a_kind_is_of_its_own_context() {
    let (mut first, second) = (open_ir(), open_ir());
    [&first, &second].iter().for_each(|ir| ir.load(calc()).unwrap());
    let module: ModuleOp = first.parse("%a = calc.number 1").unwrap();
    let kind = module.body(&first).first_op(&first).unwrap().kind(&first);
    assert!(kind.is_registered(&first) && !kind.is_registered(&second));
}
