//! What can be done with an op of any kind.

use std::collections::HashSet;

use stratir::builtin::{IntegerAttr, ModuleOp, NamedAttribute, StringAttr};
use stratir::prelude::*;
use stratir::text::PrintOptions;
use stratir::{Locations, Mapping, Order, Severity, Walk};

use crate::toy::*;

const NESTED: &str = "%a = toy.add %x, %y : i32
toy.scope {
  %b = toy.twice %a
  %c = toy.load %b
}
toy.return %a : i32";

#[test]
fn typed_handles_are_copy_eq_and_hash() {
    let (ir, module) = function(NESTED);
    let add = first::<AddOp>(&ir, module);
    let untyped: Op = add.into();
    assert_eq!(HashSet::from([add, add, untyped.cast(&ir).unwrap()]).len(), 1);
    assert_eq!(size_of::<Option<AddOp>>(), 8);
}

#[test]
fn operands_and_results_with_their_types() {
    let (ir, module) = function(NESTED);
    let add = first::<AddOp>(&ir, module);
    assert_eq!(add.operands(&ir).to_vec(), add.block(&ir).unwrap().arguments(&ir).to_vec());
    assert!(add.operands(&ir).types().chain(add.results(&ir).types()).eq([i32_type(&ir); 3]));
    assert_eq!(add.sum(&ir).defined_by(&ir), Some(add));
}

#[test]
fn arity_traits_and_same_results_type() {
    #[op("count.exact", traits(NOperands<1>, NResults<1>))]
    struct ExactOp {
        inputs: Vec<Operand>,
        outputs: Vec<OpResult>,
    }
    #[op("count.range", traits(AtLeastNOperands<1>, AtMostNOperands<2>, AtLeastNResults<1>, AtMostNResults<2>, SameResultsType))]
    struct RangeOp {
        inputs: Vec<Operand>,
        outputs: Vec<OpResult>,
    }
    struct Count;
    impl Dialect for Count {
        const NAME: &str = "count";
        fn register(registry: &mut Registry<'_>) {
            register!(registry, [ExactOp, RangeOp]);
        }
    }
    let mut context = context();
    context.register::<Count>();
    let mut ir = Ir::new(context);
    let mut check = |name: &str, operands: usize, results: &[&str]| {
        let (values, types, results) =
            (vec!["%v"; operands].join(","), vec!["i32"; operands].join(","), results.join(","));
        ir.parse(&format!("%v = toy.const 1 : i32\n\"count.{name}\"({values}) : ({types}) -> ({results})"))
    };
    for (operands, results) in (0..4).flat_map(|operands| (0..4).map(move |results| (operands, results))) {
        let types = vec!["i8"; results];
        assert_eq!(check("exact", operands, &types).is_ok(), (operands, results) == (1, 1));
        assert_eq!(check("range", operands, &types).is_ok(), matches!((operands, results), (1..=2, 1..=2)));
    }
    assert_contains(check("range", 1, &["i8", "i16"]).unwrap_err(), "same type for all results");
}

#[test]
fn named_accessors_get_and_set() {
    let (mut ir, module) = function(NESTED);
    let add = first::<AddOp>(&ir, module);
    let (x, y) = (add.lhs(&ir), add.rhs(&ir));
    assert_eq!([x, y, add.sum(&ir)], [add.operand(&ir, 0), add.operand(&ir, 1), add.result_at(&ir, 0)]);
    add.set_rhs(&mut Rewriter::new(&mut ir), x);
    assert!(y.is_unused(&ir) && x.uses(&ir).count() == 2);
}

#[test]
fn get_set_remove_and_list_attributes() {
    let (mut ir, module) = parse("%0 = toy.const {plain, a.b = 2 : i32} 1 : i32");
    let (op, rewriter) = (first::<ConstOp>(&ir, module), &mut Rewriter::new(&mut ir));
    let text = |ir: &Ir| Attribute::from(op.attributes(ir)).display(ir).to_string();
    assert_eq!(op.attribute_as::<IntegerAttr>(rewriter, "value"), Some(op.value(rewriter)));
    assert_eq!(op.attribute_as::<StringAttr>(rewriter, "value"), None);
    let seven = int(rewriter, 7);
    rewriter.set_attribute(op, "value", seven);
    rewriter.set_attribute(op, "extra", seven);
    assert_eq!(text(rewriter), "{a.b = 2 : i32, extra = 7 : i32, plain, value = 7 : i32}");
    assert_eq!(rewriter.remove_attribute(op, "extra"), Some(seven.into()));
    assert_eq!(rewriter.remove_attribute(op, "extra"), None);

    let entry = NamedAttribute::new(StringAttr::new(rewriter, "c.d"), seven);
    rewriter.set_dialect_attributes(op, [entry]);
    assert!(op.dialect_attributes(rewriter).eq([entry]));
    assert_eq!(text(rewriter), "{c.d = 7 : i32, plain, value = 7 : i32}");
    rewriter.set_discardable_attributes(op, []);
    assert_eq!(text(rewriter), "{value = 7 : i32}");
}

#[test]
fn location_context_dialect_and_parents() {
    let (mut ir, module) = function(NESTED);
    let (load, scope) = (first::<LoadOp>(&ir, module), first::<ScopeOp>(&ir, module));
    assert_eq!(load.dialect(&ir), ir.context().dialect("toy"));
    assert_eq!((load.parent_op(&ir), load.parent_region(&ir)), (Some(scope.into()), Some(scope.body(&ir))));
    assert_eq!((load.parent_of_type::<ModuleOp>(&ir), scope.parent_of_type::<ScopeOp>(&ir)), (Some(module), None));
    assert_eq!(load.location(&ir).find_place(&ir).map(|place| (place.1, place.2)), Some((6, 8)));
    Rewriter::new(&mut ir).set_op_location(load, Location::UNKNOWN);
    assert_eq!(load.location(&ir), Location::UNKNOWN);
}

#[test]
fn clone_clone_without_regions_erase_and_use_empty() {
    let (mut ir, module) = function(NESTED);
    let (add, scope) = (first::<AddOp>(&ir, module), first::<ScopeOp>(&ir, module));
    let (rewriter, mut mapping) = (&mut Rewriter::new(&mut ir), Mapping::new());
    let deep = rewriter.before(scope).clone_op(scope, &mut mapping);
    assert!(deep.is_equivalent(rewriter, scope, Locations::Compare));
    assert_eq!(mapping.op(first::<LoadOp>(rewriter, scope).into()), first::<LoadOp>(rewriter, deep).into());
    let shallow = rewriter.clone_without_regions(scope, &mut Mapping::new());
    assert!(shallow.region_at(rewriter, 0).is_empty(rewriter));
    assert!(!shallow.is_equivalent(rewriter, scope, Locations::Ignore));
    for op in [deep, shallow, scope.into(), first::<ReturnOp>(rewriter, module).into()] {
        assert!(!add.is_unused(rewriter));
        rewriter.erase(op);
    }
    assert!(add.is_unused(rewriter));
}

#[test]
fn walk_in_either_order_with_skip_and_interrupt() {
    let (mut ir, module) = function(NESTED);
    let mut walk = |order, at: &str, action| {
        let mut seen = Vec::new();
        let result = Rewriter::new(&mut ir).walk(module, order, |ir, op| {
            seen.push(op.name(ir).split_once('.').unwrap().1.to_owned());
            if op.name(ir) == at { action } else { Walk::Advance }
        });
        assert_eq!(result == Walk::Interrupt, action == Walk::Interrupt);
        seen.join(" ")
    };
    assert_eq!(walk(Order::Pre, "", Walk::Advance), "module func add scope twice load yield return");
    assert_eq!(walk(Order::Post, "", Walk::Advance), "add twice load yield scope return func module");
    assert_eq!(walk(Order::Pre, "toy.scope", Walk::Skip), "module func add scope return");
    assert_eq!(walk(Order::Post, "toy.twice", Walk::Interrupt), "add twice");
}

#[test]
fn walk_by_type_while_editing() {
    let (mut ir, module) = function(NESTED);
    let rewriter = &mut Rewriter::new(&mut ir);
    rewriter.walk_of(module, Order::Post, |rewriter, op: TwiceOp| {
        rewriter.erase(op.next(rewriter).unwrap());
        let input = op.input(rewriter);
        rewriter.replace_with(op, LoadOp::build(input));
    });
    assert_eq!(outline(rewriter, module), "add scope load yield return");
    rewriter.walk_of(module, Order::Pre, |rewriter, op: ScopeOp| rewriter.erase(op));
    assert_eq!(outline(rewriter, module), "add return");
}

#[test]
fn errors_warnings_and_remarks_with_notes() {
    let mut context = context();
    let emitted = record_diagnostics(&mut context);
    let mut ir = Ir::new(context);
    let module = ir.parse("\n%0 = toy.const 1 : i32").unwrap();
    let op = first::<ConstOp>(&ir, module);
    ir.emit(op.error(&ir, "is odd").with_note(&ir, op.location(&ir), "here"));
    for severity in [Severity::Error, Severity::Warning, Severity::Remark] {
        ir.emit(op.diagnostic(&ir, severity, "odd"));
    }
    let expected = [
        "<input>:2:6: error: 'toy.const' op is odd\n<input>:2:6: note: here",
        "<input>:2:6: error: odd",
        "<input>:2:6: warning: odd",
        "<input>:2:6: remark: odd",
    ];
    assert_eq!(*emitted.lock().unwrap(), expected);
}

#[test]
fn print_with_flags_and_when_invalid() {
    let (mut ir, module) = parse("%0 = toy.const 1 : i32");
    let op = first::<ConstOp>(&ir, module);
    let options = PrintOptions::new().debug_info(true).local_scope(true);
    assert_eq!(op.display_with(&ir, options).to_string(), r#"%0 = toy.const 1 : i32 loc("<input>":1:6)"#);
    Rewriter::new(&mut ir).remove_attribute(op, "value");
    assert_eq!(op.display(&ir).to_string(), r#"%0 = "toy.const"() : () -> i32"#);
    assert_contains(module.display(&ir), r#""builtin.module"()"#);
    op.dump(&ir);
}

#[test]
fn materialize_a_detached_op_of_the_same_kind() {
    let (mut ir, module) = function(NESTED);
    let (add, rewriter) = (first::<AddOp>(&ir, module), &mut Rewriter::new(&mut ir));
    let (y, wide) = (add.rhs(rewriter), rewriter.parse_type("i64").unwrap());
    let state = OpState::of(rewriter, add).operands([y, y]).result_types([wide]);
    let state = state.attribute(rewriter, "tag", int(rewriter, 1));
    let new = rewriter.create_detached(state).cast::<AddOp>(rewriter).unwrap();
    assert_eq!((new.block(rewriter), new.lhs(rewriter), new.sum(rewriter).ty(rewriter)), (None, y, wide));
    assert!(new.attribute(rewriter, "tag").is_some());
}

#[test]
fn side_effects() {
    let (ir, module) = function(&format!("toy.call @f\n{NESTED}"));
    let (load, scope) = (first::<LoadOp>(&ir, module), first::<ScopeOp>(&ir, module));
    assert!(first::<AddOp>(&ir, module).is_effect_free(&ir));
    assert!(first::<CallOp>(&ir, module).effects(&ir).is_none());
    for op in [*load, *scope] {
        let effects: Vec<_> = op.effects(&ir).unwrap().iter().map(|effect| (effect.kind(), effect.target())).collect();
        assert_eq!(effects, [(EffectKind::Read, Some(load.address(&ir)))]);
        assert!(!op.is_effect_free(&ir) && op.is_trivially_dead(&ir));
    }
}
