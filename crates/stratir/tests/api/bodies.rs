//! Building a user's ops with regions from closures.

use stratir::builtin::StringAttr;
use stratir::prelude::*;

use crate::toy::*;

#[op("b.let", traits(IsolatedFromAbove))]
struct LetOp {
    token: OpResult<I1>,
    outputs: Vec<OpResult>,
    body: Region,
}

#[op("b.either")]
struct EitherOp {
    outputs: Vec<OpResult>,
    first: Region,
    second: Region,
}

struct Bodies;

impl Dialect for Bodies {
    const NAME: &str = "b";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [LetOp, EitherOp]);
    }
}

fn in_module(work: impl FnOnce(&mut Rewriter<'_>)) -> String {
    let mut context = context();
    context.register::<Bodies>();
    let mut ir = Ir::new(context);
    let module = ir.parse("").unwrap();
    let end = InsertPoint::End(module.body(&ir));
    let mut rewriter = Rewriter::new(&mut ir);
    work(rewriter.set_insertion_point(end));
    assert_eq!(rewriter.insertion_point(), Some(end));
    module.verify(&ir).unwrap();
    module.display(&ir).to_string()
}

#[test]
fn results_come_from_the_terminator() {
    let text = in_module(|rw| {
        let outside = Location::place(rw, StringAttr::new(rw, "a.toy"), 1, 1);
        rw.set_location(outside);
        let op = rw.create_with_body(LetOp::build([]), [i32_type(rw)], |rw, arguments| {
            rw.set_location(Location::UNKNOWN);
            ReturnOp::build([rw.create(TwiceOp::build(arguments[0])).result(rw), arguments[0]])
        });
        assert_eq!([op.location(rw), rw.location()], [outside; 2]);
        rw.create(TwiceOp::build(op.outputs(rw).get(1).unwrap()));
    });
    assert_contains(&text, "}) : () -> (i1, i32, i32)");
    assert_contains(&text, "toy.twice %0#2");
}

#[test]
fn an_op_that_cannot_have_results_gets_none() {
    let text = in_module(|rw| {
        let name = StringAttr::new(rw, "f");
        rw.create_with_body(FuncOp::build(name), [i32_type(rw)], |_, arguments| ReturnOp::build([arguments[0]]));
    });
    assert_contains(text, "\n  toy.func @f {");
}

#[test]
fn regions_are_filled_one_by_one() {
    let text = in_module(|rw| {
        let op = rw.create(EitherOp::build([]));
        for index in 0..2 {
            let outcome: Result<(), &str> = rw.fill_region(op.region_at(rw, index), [], |rw, _| {
                let number = rw.create(ConstOp::build(int(rw, 7))).result(rw);
                rw.create(ReturnOp::build([number]));
                Err("passed on")
            });
            assert_eq!(outcome, Err("passed on"));
        }
        let op = rw.infer_results(op);
        assert_eq!(rw.infer_results(op), op);
    });
    assert_contains(text, "}) : () -> i32");
}

#[test]
fn a_body_is_for_an_op_with_one_region() {
    let text = in_module(|rw| {
        let panic = catch(|| rw.create_with_body(EitherOp::build([]), [], |_, _| ReturnOp::build([]))).unwrap();
        assert_eq!(panic.message, "'b.either' has 2 regions, so each needs `fill_region`");
        assert_eq!(panic.file, file!());
    });
    assert!(!text.contains("b.either"));
}
