//! Building the ops of `scf` from closures, and asking loops for their counters.

use stratir::builtin::{IndexType, IntegerType, ModuleOp};
use stratir::prelude::*;
use stratir_dialects::{arith, func, scf};

fn new_ir() -> Ir {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    Ir::new(context)
}

fn add(rw: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
    rw.create(arith::AddIOp::build(lhs, rhs)).result(rw)
}

/// Checks that `body` builds `expected`, in a function of `%c: i1`, `%n: index`, `%x: i32` and `%t: tensor<4xi32>`.
#[track_caller]
fn assert_builds(body: impl FnOnce(&mut Rewriter<'_>, [Value; 4]), expected: &str) {
    let mut ir = new_ir();
    let text = |body| format!("func.func @f(%c: i1, %n: index, %x: i32, %t: tensor<4xi32>) {{\n{body}\nreturn\n}}");
    let built = ir.parse(&text("")).unwrap();
    let expected = ir.parse(&text(expected)).unwrap();
    let end = built.walk_of::<func::ReturnOp>(&ir).next().unwrap();
    let arguments = end.block(&ir).unwrap().arguments(&ir).to_vec().try_into().unwrap();
    let mut rewriter = Rewriter::new(&mut ir);
    body(rewriter.before(end), arguments);
    assert_eq!(rewriter.insertion_point(), Some(InsertPoint::Before(*end)));
    built.verify(&ir).unwrap();
    assert_eq!(built.display(&ir).to_string(), expected.display(&ir).to_string());
}

#[test]
fn conditionals() {
    assert_builds(
        |rw, [c, n, x, _]| {
            let choice = scf::IfOp::create(rw, c, |rw| [add(rw, x, x), n], |_| vec![x, n]);
            scf::IfOp::create_then(rw, c, |rw| _ = add(rw, choice.result_at(rw, 0), x));
            scf::IfOp::create(rw, c, |_| [], |_| []);
        },
        "%r:2 = scf.if %c -> (i32, index) {
           %s = arith.addi %x, %x : i32
           scf.yield %s, %n : i32, index
         } else { scf.yield %x, %n : i32, index }
         scf.if %c { %s = arith.addi %r#0, %x : i32 }
         scf.if %c {} else {}",
    );
}

#[test]
fn switches_and_scopes() {
    assert_builds(
        |rw, [_, n, x, _]| {
            scf::IndexSwitchOp::create(rw, n, &[2, 5], |rw, case| match case {
                Some(case) => [rw.create(arith::ConstantOp::int(rw, x.ty(rw), case)).result(rw)],
                None => [scf::ExecuteRegionOp::create(rw, |_| [x]).result_at(rw, 0)],
            });
        },
        "%r = scf.index_switch %n -> i32
         case 2 { %k = arith.constant 2 : i32  scf.yield %k : i32 }
         case 5 { %k = arith.constant 5 : i32  scf.yield %k : i32 }
         default { %e = scf.execute_region -> i32 { scf.yield %x : i32 }  scf.yield %e : i32 }",
    );
}

#[test]
fn sequential_loops() {
    assert_builds(
        |rw, [c, n, x, _]| {
            scf::ForOp::create(rw, [x, x, x], &[n], |rw, counter, carried| {
                let inner = scf::WhileOp::create(rw, &[counter], |_, _| (c, carried.to_vec()), |_, _| [x]);
                [inner.result_at(rw, 0)]
            });
        },
        "%r = scf.for %i = %x to %x step %x iter_args(%m = %n) -> (index) : i32 {
           %w = scf.while (%a = %i) : (i32) -> index { scf.condition(%c) %m : index }
                do { ^bb0(%b: index): scf.yield %x : i32 }
           scf.yield %w : index
         }",
    );
}

#[test]
fn parallel_loops() {
    assert_builds(
        |rw, [_, n, x, t]| {
            scf::ParallelOp::create(rw, &[[n, n, n]], &[x], |rw, outer| {
                scf::ParallelOp::create(rw, &[[outer[0], n, n], [n, outer[0], n]], &[], |_, _| {});
                scf::ReduceOp::create(rw, &[x], |rw, _, [a, b]| add(rw, a, b));
            });
            scf::ForallOp::create(rw, &[[n, n, n]], &[t], |rw, counters, shared| {
                assert_eq!(shared[0].ty(rw), t.ty(rw));
                add(rw, counters[0], n);
            });
        },
        "%r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
           scf.parallel (%j, %k) = (%i, %n) to (%n, %i) step (%n, %n) {}
           scf.reduce(%x : i32) { ^bb0(%a: i32, %b: i32): %s = arith.addi %a, %b : i32  scf.reduce.return %s : i32 }
         }
         %u = scf.forall (%i) = (%n) to (%n) step (%n) shared_outs(%o = %t) -> (tensor<4xi32>) {
           %s = arith.addi %i, %n : index
         }",
    );
}

#[test]
fn a_deep_nest_needs_no_deep_stack() {
    fn nest(rw: &mut Rewriter<'_>, depth: usize, c: Value) -> Value {
        match depth {
            0 => c,
            _ => scf::IfOp::create(rw, c, |rw| [nest(rw, depth - 1, c)], |_| [c]).result_at(rw, 0),
        }
    }
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let module = ModuleOp::new(rw, Location::UNKNOWN, None);
    let bool: Type = IntegerType::signless(rw, 1).into();
    rw.set_insertion_point(InsertPoint::End(module.body(rw)));
    let entry = func::FuncOp::define(rw, "f", &[bool], &[bool]).entry(rw).unwrap();
    rw.set_insertion_point(InsertPoint::End(entry));
    let result = nest(rw, 5000, entry.argument(rw, 0));
    rw.create(func::ReturnOp::build([result]));
    module.verify(rw).unwrap();
    assert_eq!(module.walk_of::<scf::IfOp>(rw).count(), 5000);
}

/// The counters of the first loop.
fn counters(ir: &mut Ir, body: &str) -> Vec<LoopCounter> {
    let module = ir.parse(&format!("func.func @f(%n: index, %m: index) {{\n{body}\nreturn\n}}")).unwrap();
    module.walk(ir).find_map(|op| op.interface::<AnyLoop>(ir)).unwrap().counters(ir)
}

#[test]
fn counters_give_their_bounds() {
    let ir = &mut new_ir();
    let mut describe = |body| {
        let counters = counters(ir, body);
        let name = |bound| match bound {
            LoopBound::Value(value) => ["n", "m"][value.index(ir)].to_owned(),
            LoopBound::Constant(constant) => constant.to_string(),
            _ => unreachable!(),
        };
        let line = |each: &LoopCounter| {
            assert!(each.value().ty(ir).is::<IndexType>(ir));
            let bounds = [each.lower_bound(), each.upper_bound(), each.step()].map(name).join(" ");
            format!("{}: {bounds} {:?}", each.value().index(ir), each.trip_count(&FoldContext::new(ir)))
        };
        counters.iter().map(line).collect::<Vec<_>>()
    };
    assert_eq!(describe("scf.for %i = %n to %m step %n {}"), ["0: n m n None"]);
    assert_eq!(
        describe("scf.parallel (%i, %j) = (%n, %m) to (%m, %m) step (%m, %n) {}"),
        ["0: n m m None", "1: m m n Some(0)"]
    );
    assert_eq!(
        describe("scf.forall (%i, %j, %k) = (-1, %n, 0) to (8, 4, %m) step (2, %m, %n) {}"),
        ["0: -1 8 2 Some(5)", "1: n 4 m None", "2: 0 m n None"]
    );
    assert!(
        describe("%c = arith.constant true  scf.while : () -> () { scf.condition(%c) } do { scf.yield }").is_empty()
    );
}

#[test]
fn trip_counts_agree_with_counting() {
    let ir = &mut new_ir();
    let numbers = [-128i8, -127, -3, -1, 0, 1, 2, 7, 126, 127];
    for keyword in ["", "unsigned"] {
        let widen = |number: i8| if keyword.is_empty() { i32::from(number) } else { i32::from(number.cast_unsigned()) };
        for (lower, upper) in numbers.into_iter().flat_map(|lower| numbers.map(|upper| (lower, upper))) {
            for step in numbers.into_iter().filter(|&step| widen(step) > 0) {
                let body = format!(
                    "%a = arith.constant {lower} : i8  %b = arith.constant {upper} : i8  %s = arith.constant {step} : i8
                     scf.for {keyword} %i = %a to %b step %s : i8 {{}}"
                );
                let counted = (widen(lower)..widen(upper)).step_by(widen(step) as usize).count() as u64;
                assert_eq!(counters(ir, &body)[0].trip_count(&FoldContext::new(ir)), Some(counted), "{body}");
            }
        }
    }
}
