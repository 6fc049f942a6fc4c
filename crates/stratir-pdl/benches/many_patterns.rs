//! The time of one rewrite with 10 patterns loaded, and with 1,000. `cargo xtask bench --race pdl` runs it.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Instant;

use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir_pdl::dialect::Pdl;
use stratir_pdl::{Natives, PdlPatterns};

const COUNTS: [usize; 2] = [10, 1_000];
const REWRITES: usize = 100_000;
const RUNS: usize = 7;

/// All that a pattern, and the two ops that it matches, say. The numbers go into names and constants.
#[derive(Default)]
struct Shape {
    root: usize,
    definer: usize,
    name: usize,
    value: usize,
    width: usize,
}

/// The shape of the pattern with some number.
type Family = fn(usize) -> Shape;

const FAMILIES: [(&str, Family); 5] = [
    ("The root's name", |root| Shape { root, ..Shape::default() }),
    ("An attribute's value", |value| Shape { value, ..Shape::default() }),
    ("An attribute's name", |name| Shape { name, ..Shape::default() }),
    ("A type", |width| Shape { width, ..Shape::default() }),
    ("An operand's defining op", |definer| Shape { definer, ..Shape::default() }),
];

fn patterns(family: Family, count: usize) -> String {
    let mut text = String::new();
    for (benefit, Shape { root, definer, name, value, width }) in (0..count).map(family).enumerate() {
        _ = writeln!(
            text,
            r#"pdl.pattern : benefit({benefit}) {{
                %type = type : i{width}
                %value = attribute = {value}
                %definer = operation "t.definer{definer}" -> (%type : !pdl.type)
                %x = result 0 of %definer
                %root = operation "t.root{root}"(%x : !pdl.value) {{"name{name}" = %value}} -> (%type : !pdl.type)
                rewrite %root {{ %new = operation "t.new"(%x : !pdl.value)  replace %root with %new }}
            }}"#
        );
    }
    text
}

/// Every pattern applies equally often, in an order that no cache can foresee.
fn input(family: Family, count: usize) -> String {
    let (mut text, mut random) = (String::new(), fastrand::Rng::with_seed(1));
    for at in 0..REWRITES {
        let Shape { root, definer, name, value, width } = family(random.usize(..count));
        _ = writeln!(text, r#"%x{at} = "t.definer{definer}"() : () -> i{width}"#);
        _ = writeln!(text, r#"%y{at} = "t.root{root}"(%x{at}) {{name{name} = {value}}} : (i{width}) -> i{width}"#);
    }
    text
}

/// The milliseconds to load the patterns, and the nanoseconds for a rewrite.
fn measure(patterns: &str, input: &str) -> Result<[f64; 2]> {
    let mut context = Context::new();
    context.register::<Pdl>().allow_unregistered_dialects(true).set_threading(false);
    let (context, mut set, start) = (Arc::new(context), Patterns::new(), Instant::now());
    PdlPatterns::parse(&context, patterns, "patterns.mlir", &Natives::new())?.add_to(&mut set);
    let loading = start.elapsed().as_secs_f64();

    let ir = &mut Ir::new(context);
    let (module, start) = (ir.parse(input)?, Instant::now());
    let rewrites = Greedy::new().converge_outside_functions(&mut Rewriter::new(ir), module, &set)?;
    assert_eq!(rewrites, REWRITES);
    Ok([loading * 1e3, start.elapsed().as_secs_f64() * 1e9 / REWRITES as f64])
}

fn main() -> Result<()> {
    println!("\nThe greedy driver on one thread, with {REWRITES} rewrites; the best of {RUNS} runs.\n");
    println!(
        "| Patterns differ in | ns a rewrite, with 10 | With 1,000 | Ratio | ms to load 1,000 |\n|---|--:|--:|--:|--:|"
    );
    for (name, family) in FAMILIES {
        let texts = COUNTS.map(|count| (patterns(family, count), input(family, count)));
        let mut best = [[f64::INFINITY; 2]; 2];
        // The two take turns, so that a change in the machine's load falls on both.
        for _ in 0..RUNS {
            for (best, (patterns, input)) in best.iter_mut().zip(&texts) {
                let [loading, rewriting] = measure(patterns, input)?;
                *best = [best[0].min(loading), best[1].min(rewriting)];
            }
        }
        let [[_, few], [loading, many]] = best;
        println!("| {name} | {few:.0} | {many:.0} | {:.2}x | {loading:.1} |", many / few);
    }
    Ok(())
}
