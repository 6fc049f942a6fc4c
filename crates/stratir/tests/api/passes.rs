//! The pass manager, and what a pass that runs beside others may do.

use std::rc::Rc;

use stratir::Severity;
use stratir::analysis::Dominance;
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::pass::{Analysis, Pass, PassContext, PassManager, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;

use crate::toy::*;

struct Closure<F>(F);

impl<F: Fn(&mut PassContext<'_>) -> Result<()> + Send + Sync + 'static> Pass for Closure<F> {
    fn name(&self) -> &'static str {
        "closure"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        self.0(context)
    }
}

fn pass(run: impl Fn(&mut PassContext<'_>) -> Result<()> + Send + Sync + 'static) -> impl Pass {
    Closure(run)
}

fn on_functions(run: impl Fn(&mut PassContext<'_>) -> Result<()> + Send + Sync + 'static) -> PassManager {
    let mut pipeline = PassManager::new(ModuleOp::NAME);
    pipeline.nest(FuncOp::NAME).add(pass(run));
    pipeline
}

fn functions(count: usize) -> String {
    let function =
        |index| format!("toy.func @f{index} {{\n%a = toy.const {index} : i32\ntoy.call @f0\ntoy.return\n}}\n");
    (0..count).map(function).collect()
}

fn name(ir: &Ir, op: Op) -> String {
    op.symbol_name(ir).unwrap().as_str(ir).into()
}

#[derive(Clone)]
struct Tag(i64);

impl Pass for Tag {
    fn name(&self) -> &'static str {
        "tag"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.0 = options.get("value")?.unwrap_or(self.0);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (op, value) = (context.op(), int(context, self.0));
        context.set_attribute(op, "a.tag", value);
        Ok(())
    }
}

fn tagging_registry() -> PassRegistry {
    let mut registry = PassRegistry::new();
    registry.register(Tag(0), "Adds an attribute");
    registry
}

#[test]
fn nested_pipelines_with_options_reach_only_direct_children() {
    let (mut ir, module) = parse("toy.func @a {}\nmodule {\ntoy.func @b {}\nmodule {\ntoy.func @c {}\n}\n}");
    let text = "builtin.module(toy.func(tag{value=1}), builtin.module(toy.func(tag{value=2})))";
    PassManager::parse(text, &tagging_registry()).unwrap().run(&mut ir, module).unwrap();
    let tags: Vec<_> = module.walk_of::<FuncOp>(&ir).map(|op| op.attribute_as(&ir, "a.tag")).collect();
    assert_eq!(tags, [Some(int(&ir, 1)), Some(int(&ir, 2)), None]);
}

#[test]
fn wrong_pipelines_are_errors() {
    let ((mut ir, module), registry) = (parse(""), tagging_registry());
    for (text, message) in [
        ("builtin.module(tog)", "did you mean `tag`"),
        ("builtin.module(tag{valve=1})", "did you mean `value`"),
        ("builtin.module(tag{value=x})", "`x` is not a value"),
        ("builtin.module(tag", "column 19"),
        ("tag", "starts with the op"),
        ("builtin.module(toy.fun(tag))", "did you mean `toy.func`"),
        ("builtin.module(toy.scope(tag))", "not isolated"),
        ("toy.func(tag)", "cannot be given a pipeline"),
    ] {
        match PassManager::parse(text, &registry) {
            Ok(pipeline) => assert_contains(pipeline.run(&mut ir, module).unwrap_err(), message),
            Err(error) => assert_contains(error, message),
        }
    }
}

#[test]
fn analyses_are_kept_until_what_they_depend_on_changes() {
    /// The number of ops, and how many passes were given this very result.
    struct Size(usize, std::cell::Cell<usize>);
    impl Analysis for Size {
        fn compute(ir: &Ir, op: Op) -> Self {
            Self(op.walk(ir).count(), 0.into())
        }
    }
    let expect = |ops, earlier| {
        pass(move |context| {
            let size = context.analysis::<Size>();
            assert_eq!((size.0, size.1.replace(earlier + 1)), (ops, earlier));
            Ok(())
        })
    };
    let edit = pass(|context| {
        let (op, dominance) = (context.op(), context.analysis::<Dominance>());
        let (constant, call) = (first::<ConstOp>(context, op), first::<CallOp>(context, op));
        context.erase(constant);
        assert!(Rc::ptr_eq(&dominance, &context.analysis()));
        let tail = context.split_block(InsertPoint::After(*call));
        assert!(!Rc::ptr_eq(&dominance, &context.analysis()));
        context.inline_block(tail, InsertPoint::After(*call), &[]);
        Ok(())
    });
    let ((mut ir, module), mut pipeline) = (parse(&functions(2)), PassManager::new("any"));
    pipeline.nest("any").add(expect(4, 0)).add(expect(4, 1)).add(edit).add(expect(3, 0));
    pipeline.run(&mut ir, module).unwrap();
}

#[test]
fn a_pass_edits_its_own_header_and_sees_the_others_as_they_were() {
    for threaded in [false, true] {
        let mut ir = Ir::new({
            let mut context = context();
            context.set_threading(threaded);
            context
        });
        let module = ir.parse(&functions(8)).unwrap();
        let pipeline = on_functions(|context| {
            let (op, one) = (context.op(), int(context, 1));
            context.set_attribute(op, "seen", one);
            for other in op.block(context).unwrap().ops(context) {
                assert_eq!(other.attribute(context, "seen").is_some(), other == op);
                assert_eq!(other.can_read_regions(context), other == op);
            }
            Ok(())
        });
        pipeline.run(&mut ir, module).unwrap();
        assert!(module.body(&ir).ops(&ir).all(|op| op.attribute(&ir, "seen").is_some()));
    }
}

#[test]
fn a_rename_that_breaks_another_op_is_caught() {
    let rename = || {
        pass(|context| {
            let (op, new) = (context.op(), StringAttr::new(context, "new"));
            context.set_attribute(op, "sym_name", new);
            Ok(())
        })
    };
    for text in ["toy.func @old {}\ntoy.call @old", "module @old {}\ntoy.call @old"] {
        let ((mut ir, module), mut pipeline) = (parse(text), PassManager::new("any"));
        pipeline.nest("any").add(rename());
        assert_contains(pipeline.run(&mut ir, module).unwrap_err(), "calls nothing");
        assert!(module.symbols(&ir).lookup(&ir, StringAttr::new(&ir, "new")).is_some());
    }
}

#[test]
fn invalid_output_is_blamed_on_its_pass() {
    let mut pipeline = on_functions(|context| {
        let exit = first::<ReturnOp>(context, context.op());
        context.erase(exit);
        Ok(())
    });
    let (mut ir, module) = parse(&functions(1));
    assert_contains(pipeline.run(&mut ir, module).unwrap_err(), "invalid after the stage `closure`");
    let (mut ir, module) = parse(&functions(1));
    pipeline.verify_each(false).run(&mut ir, module).unwrap();
}

#[test]
fn a_pass_that_panics_or_reaches_outside_leaves_the_ir_whole() {
    type Fault = fn(&mut PassContext<'_>, Op);
    let faults: [(Fault, &str); 4] = [
        (|_, _| panic!("on purpose"), "on purpose"),
        (|context, other| _ = other.region_at(context, 0), "cannot be read"),
        (|context, other| context.set_op_location(other, Location::UNKNOWN), "only the op that it runs on"),
        (|context, other| context.detach(other), "only the op that it runs on"),
    ];
    let (mut ir, module) = parse(&functions(6));
    let before = module.display(&ir).to_string();
    for (fault, message) in faults {
        let pipeline = on_functions(move |context| {
            let op = context.op();
            if name(context, op) == "f3" {
                fault(context, op.next(context).unwrap());
            }
            Ok(())
        });
        assert_contains(catch(|| pipeline.run(&mut ir, module)).unwrap().message, message);
        assert_eq!(module.display(&ir).to_string(), before);
    }
}

#[test]
fn functions_inside_functions_are_optimised_and_copied() {
    let inner = "toy.func @g {\n%a = toy.const 2 : i32\n%b = toy.twice %a\ntoy.return %b : i32\n}";
    let (mut ir, module) =
        parse(&["a", "b"].map(|name| format!("toy.func @{name} {{\n{inner}\ntoy.return\n}}\n")).concat());
    let copy = on_functions(|context| {
        let inner = context.op().walk(context).nth(1).unwrap();
        context.before(inner).clone_op(inner, &mut Default::default());
        Ok(())
    });
    copy.run(&mut ir, module).unwrap();
    let pipeline = PassManager::parse("builtin.module(toy.func(toy.func(canonicalize)))", &PassRegistry::new());
    pipeline.unwrap().run(&mut ir, module).unwrap();
    assert!(module.walk_of::<ConstOp>(&ir).map(|op| op.value(&ir)).eq([int(&ir, 4); 4]));
}

#[test]
fn diagnostics_arrive_in_source_order() {
    let mut context = context();
    let emitted = record_diagnostics(&mut context);
    let mut ir = Ir::new(context);
    let module = ir.parse(&functions(40)).unwrap();
    let pipeline = on_functions(|context| {
        let (op, name) = (context.op(), name(context, context.op()));
        if name == "f7" {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        context.emit(op.diagnostic(context, Severity::Remark, &name));
        if name.ends_with('7') { Err(op.error(context, name)) } else { Ok(()) }
    });
    assert_eq!(pipeline.run(&mut ir, module).unwrap_err().message(), "'toy.func' op f7");
    let expected: Vec<_> = (0..40).map(|index| format!("<input>:{}:1: remark: f{index}", 5 * index + 1)).collect();
    assert_eq!(*emitted.lock().unwrap(), expected);
}

#[test]
fn a_pipeline_refuses_input_that_an_edit_has_made_invalid() {
    let (mut ir, module) = function("toy.return");
    let pipeline = PassManager::parse("builtin.module(cse)", &PassRegistry::new()).unwrap();
    pipeline.run(&mut ir, module).unwrap();
    let exit = first::<ReturnOp>(&ir, module);
    Rewriter::new(&mut ir).erase(exit);
    assert_contains(pipeline.run(&mut ir, module).unwrap_err(), "terminator");
}

#[test]
fn a_valid_part_does_not_vouch_for_the_whole() {
    let (mut ir, module) = parse("toy.func @a {}\ntoy.func @b {\ntoy.return\n}");
    let exit = first::<ReturnOp>(&ir, module);
    Rewriter::new(&mut ir).erase(exit);
    first::<FuncOp>(&ir, module).ensure_valid(&ir).unwrap();
    assert_contains(module.ensure_valid(&ir).unwrap_err(), "terminator");
}
