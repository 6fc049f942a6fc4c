//! Random sets of patterns on random programs, against a naive matcher and against MLIR.

mod model;
mod naive;

use std::cmp::Reverse;
use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use stratir::builtin::IntegerAttr;
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir_pdl::Natives;

use self::model::{Describer, INNER_OPS, Val, program, program_text};
use crate::{as_patterns, context, load};

fn number(ir: &Ir, op: Op, name: &str) -> Option<usize> {
    Some(op.attribute_as::<IntegerAttr>(ir, name)?.value(ir).to_u64()? as usize)
}

/// For each root, the pattern that rewrote it and the values that this captured.
type Hits = Vec<Option<(usize, Vec<Val>)>>;

fn hits(ir: &Ir, holder: Op) -> Hits {
    let val = |value: Value| (number(ir, value.defining_op(ir).unwrap(), "id").unwrap(), value.index(ir));
    let roots = holder.walk(ir).filter(|&op| number(ir, op, "id").is_some_and(|id| id >= INNER_OPS));
    roots.map(|op| Some((number(ir, op, "by")?, op.operands(ir).map(val).collect()))).collect()
}

/// With a trace, the patterns are tried one by one and not through their index.
fn apply(input: &str, patterns: &str, is_traced: bool) -> Hits {
    let mut context = context();
    context.trace_patterns(is_traced).set_log_handler(|_| {});
    let ir = &mut Ir::new(context);
    let (patterns, module) = (as_patterns(&load(ir, patterns, &Natives::new()).unwrap()), ir.parse(input).unwrap());
    Greedy::new().converge(&mut Rewriter::new(ir), module, &patterns).unwrap();
    hits(ir, module.into())
}

#[test]
fn the_best_pattern_applies_as_a_naive_matcher_says() {
    let (mut hit_count, mut miss_count) = (0, 0);
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let nodes = program(random);
        let describe = |random: &mut Rng| {
            let benefit = random.usize(..4);
            Describer::pattern(random, &nodes, benefit, false)
        };
        let patterns: Vec<_> = (0..random.usize(1..30)).map(|_| describe(random)).collect();
        let text: String =
            patterns.iter().zip(0..).map(|(pattern, at)| pattern.text(at, &pattern.captures())).collect();
        let found = apply(&program_text(&nodes), &text, false);
        assert_eq!(apply(&program_text(&nodes), &text, true), found, "seed {seed}");
        for (root, hit) in (INNER_OPS..nodes.len()).zip(found) {
            let all = patterns.iter().map(|pattern| naive::matches(&nodes, pattern, root)).enumerate();
            let best = all.filter(|(_, ways)| !ways.is_empty()).min_by_key(|&(at, _)| Reverse(patterns[at].benefit));
            assert_eq!(hit.as_ref().map(|hit| hit.0), best.as_ref().map(|best| best.0), "seed {seed}, root {root}");
            match hit.zip(best) {
                Some(((_, captured), (_, ways))) => {
                    assert!(ways.contains(&captured), "seed {seed}, root {root}");
                    hit_count += 1;
                }
                None => miss_count += 1,
            }
        }
    }
    assert!(hit_count > 250 && miss_count > 100, "{hit_count} hits and {miss_count} misses");
}

/// What MLIR's interpreter of PDL makes of the input.
fn apply_with_mlir(input: &str, patterns: &str) -> Hits {
    let mut command = Command::new("mlir-opt-22");
    command
        .args(["--test-pdl-bytecode-pass", "--allow-unregistered-dialect"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().expect("this test needs mlir-opt-22");
    write!(child.stdin.take().unwrap(), "module @patterns {{\n{patterns}}}\nmodule @ir {{\n{input}}}").unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let (_, rewritten) = output.split_once("module @ir").expect("mlir-opt succeeds");
    let ir = &mut Ir::new(context());
    let module = ir.parse(&format!("module {{ module {rewritten}")).unwrap();
    hits(ir, module.into())
}

#[test]
#[ignore = "it needs mlir-opt-22"]
fn the_same_pattern_applies_as_in_mlir() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let nodes = program(random);
        // MLIR has no order for equal benefits, or for the matches of a search.
        let text = |at| {
            let pattern = Describer::pattern(random, &nodes, at, true);
            let has_one_root = pattern.root == pattern.handles.len() - 1;
            pattern.text(at, &if has_one_root { pattern.captures() } else { Vec::new() })
        };
        let (patterns, input): (String, _) = ((0..12).map(text).collect(), program_text(&nodes));
        assert_eq!(
            apply(&input, &patterns, false),
            apply_with_mlir(&input, &patterns),
            "seed {seed}\n{patterns}{input}"
        );
    }
}
