//! The work that is shared among ops that are alike, and the switch that stops the sharing.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use stratir::prelude::*;

use crate::toy::assert_contains;

#[op("alike.plain", traits(ContextFree), format = "attr-dict")]
struct PlainOp;

/// A rule about the op's place, which the op's own promise does not cover.
#[model(op, implements(Verify))]
struct MustBeFirst(PlainOp);

impl Verify for MustBeFirst {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.0.previous(ir).is_none() { Ok(()) } else { Err(self.0.error(ir, "must be first")) }
    }
}

/// Counts the runs of its hooks to parse, verify and print.
#[op("alike.counted", traits(ContextFree), implements(Verify), format = custom)]
struct CountedOp;

static RUNS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

impl OpSyntax for CountedOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        RUNS[0].fetch_add(1, Ordering::Relaxed);
        parser.build(Self::build())
    }

    fn print(self, _: &mut OpPrinter<'_>) {
        RUNS[2].fetch_add(1, Ordering::Relaxed);
    }
}

impl Verify for CountedOp {
    fn verify_op(self, _: &Ir) -> Result<()> {
        RUNS[1].fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
}

struct Alike;

impl Dialect for Alike {
    const NAME: &str = "alike";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [PlainOp, CountedOp]);
    }
}

fn context() -> Context {
    let mut context = Context::new();
    context.register::<Alike>();
    context
}

#[test]
fn an_attached_rule_is_checked_on_every_op() {
    let (mut context, text) = (Arc::new(context()), "alike.plain\nalike.plain\n");
    Ir::new(Arc::clone(&context)).parse(text).unwrap();
    Arc::get_mut(&mut context).unwrap().attach::<MustBeFirst>();
    assert_contains(Ir::new(context).parse(text).unwrap_err(), "2:1: error: 'alike.plain' op must be first");
}

#[test]
fn without_caches_each_hook_runs_for_each_op() {
    let run = |is_caching| {
        let mut context = context();
        context.set_caching(is_caching);
        let mut ir = Ir::new(context);
        let module = ir.parse(&"alike.counted\n".repeat(10)).unwrap();
        let text = module.display_with(&ir, stratir::text::PrintOptions::new().assume_verified(true)).to_string();
        (text, RUNS.each_ref().map(|runs| runs.swap(0, Ordering::Relaxed)))
    };
    let (cached, uncached) = (run(true), run(false));
    assert_eq!(cached.0, uncached.0);
    // The last line is followed by something else, so it is read by itself.
    assert_eq!((cached.1, uncached.1), ([2, 1, 1], [10, 10, 10]));
}
