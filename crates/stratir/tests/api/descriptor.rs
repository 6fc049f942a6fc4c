//! What can be done with a kind of op that is known only by name.

use stratir::builtin::ModuleOp;
use stratir::prelude::*;
use stratir::{OpKind, text::PrintOptions};

use crate::toy::*;

#[test]
fn lookup_by_name() {
    let context = context();
    assert_eq!(OpKind::lookup(&context, "toy.add"), Some(OpKind::of::<AddOp>()));
    assert_eq!(OpKind::lookup(&context, "toy.sub"), None);
    let unknown = OpKind::named(&context, "toy.sub");
    assert!(!unknown.is_registered(&context));
    assert_eq!((unknown.name(&context), unknown.dialect(&context)), ("toy.sub", context.dialect("toy")));
}

#[test]
fn name_dialect_and_registration() {
    let (mut context, kind) = (Context::new(), OpKind::of::<AddOp>());
    assert!(!kind.is_registered(&context));
    context.register::<Toy>().register::<Toy>();
    assert!(kind.is_registered(&context) && context.op_kinds().contains(&kind));
    assert_eq!(kind.name(&context), AddOp::NAME);
    assert_eq!(kind.dialect(&context).unwrap().name(&context), "toy");
}

#[test]
fn an_op_of_another_dialect_cannot_be_registered() {
    struct Other;
    impl Dialect for Other {
        const NAME: &str = "to";
        fn register(registry: &mut Registry<'_>) {
            registry.add::<AddOp>();
        }
    }
    assert_contains(catch(|| _ = Context::new().register::<Other>()).unwrap().message, "cannot be registered");
}

#[test]
fn traits_properties_and_interfaces() {
    let context = &context();
    let [add, exit, func, load] =
        ["add", "return", "func", "load"].map(|name| OpKind::named(context, &format!("toy.{name}")));
    assert!(add.has_trait::<Commutative>(context) && !load.has_trait::<Commutative>(context));
    assert!(add.has_trait::<NoMemoryEffect>(context) && !load.has_trait::<NoMemoryEffect>(context));
    assert!(add.has_trait::<SameOperandsAndResultType>(context) && !add.has_trait::<SameResultsType>(context));
    assert!(exit.has_trait::<Terminator>(context) && !exit.has_trait::<ReturnLike>(context));
    assert!(func.has_trait::<IsolatedFromAbove>(context));
    assert!(load.implements::<AnyMemoryEffects>(context) && !load.implements::<AnyFold>(context));
}

#[test]
fn test_and_cast() {
    let (ir, module) = parse("%one = toy.const 1 : i32");
    let op = module.body(&ir).first_op(&ir).unwrap();
    assert!(op.is::<ConstOp>(&ir) && !op.is::<AddOp>(&ir));
    assert_eq!(op.cast::<ConstOp>(&ir).map(Op::from), Some(op));
    assert_eq!(op.cast::<ModuleOp>(&ir), None);
    assert_eq!(op.interface::<AnyFold>(&ir).map(Op::from), Some(op));
}

#[test]
fn parse_print_and_verify() {
    let (mut ir, module) = function("%sum = toy.add %x, %y : i32\ntoy.return");
    let op: Op = first::<AddOp>(&ir, module).into();
    assert_eq!(op.display(&ir).to_string(), "%0 = toy.add %arg0, %arg1 : i32");
    let generic = op.display_with(&ir, PrintOptions::new().generic(true)).to_string();
    assert_eq!(generic, r#"%0 = "toy.add"(%arg0, %arg1) : (i32, i32) -> i32"#);
    op.verify(&ir).unwrap();
    Rewriter::new(&mut ir).set_operands(op, []);
    assert_contains(op.verify(&ir).unwrap_err(), "2 operands");
}

#[test]
fn fold_has_three_outcomes() {
    let (mut ir, module) = function(
        "%zero = toy.const 0 : i32\n%two = toy.const 2 : i32
         %nothing = toy.add %x, %y : i32\n%in_place = toy.add %two, %x : i32
         %value = toy.add %x, %zero : i32\n%constant = toy.add %two, %two : i32
         toy.return %nothing, %in_place, %value, %constant : i32, i32, i32, i32",
    );
    let (adds, exit) = (module.walk_of::<AddOp>(&ir).collect::<Vec<_>>(), first::<ReturnOp>(&ir, module));
    let (x, rewriter) = (adds[0].lhs(&ir), &mut Rewriter::new(&mut ir));
    assert_eq!(adds.iter().map(|&add| rewriter.fold(add)).collect::<Vec<_>>(), [false, true, true, true]);
    assert_eq!(adds[1].lhs(rewriter), x);
    assert_eq!(exit.operand(rewriter, 2), x);
    assert_eq!(exit.operand(rewriter, 3).constant(rewriter), Some(int(rewriter, 4).into()));
    assert!(!adds[2].is_live(rewriter) && !adds[3].is_live(rewriter));
}

#[test]
fn fold_can_be_asked_without_changing_anything() {
    let (ir, module) = function("%sum = toy.add %x, %y : i32\ntoy.return");
    let all_three = |_| Some(int(&ir, 3).into());
    let folded = FoldContext::assuming(&ir, &all_three).fold(first::<AddOp>(&ir, module)).unwrap();
    assert_eq!(folded.results().unwrap(), [FoldResult::from(int(&ir, 6))]);
    assert_eq!(outline(&ir, module), "add return");
}

#[test]
fn canonicalization_patterns() {
    let (context, mut patterns, kind) = (context(), Patterns::new(), OpKind::of::<TwiceOp>());
    kind.canonicalization_patterns(&context, &mut patterns);
    assert_eq!(patterns.names(kind).collect::<Vec<_>>(), ["api::toy::twice_to_add"]);
    assert_eq!(patterns.names(OpKind::of::<AddOp>()).count(), 0);
}
