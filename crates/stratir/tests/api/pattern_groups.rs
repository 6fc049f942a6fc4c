//! Patterns and legality for kinds that are chosen at run time, and patterns that share a matcher.

use std::sync::{Arc, Mutex};

use stratir::OpKind;
use stratir::convert::{Conversion, Mode};
use stratir::prelude::*;
use stratir::rewrite::{Attempt, Greedy, GroupMember, PatternGroup};

use crate::toy::{context, parse};

const OP: &str = r#""old.op"() : () -> ()"#;

type Log = Arc<Mutex<Vec<String>>>;

/// A group that notes each call, and then does `act`.
struct Noting {
    members: Vec<GroupMember>,
    log: Log,
    act: fn(Op, &mut Attempt<'_, '_>) -> Result<Option<usize>>,
}

impl Noting {
    fn new(root: Option<OpKind>, benefits: &[u32], log: &Log) -> Self {
        let member = |&benefit| GroupMember::new(format!("member {benefit}"), root, benefit, Location::UNKNOWN);
        Self { members: benefits.iter().map(member).collect(), log: Arc::clone(log), act: |_, _| Ok(None) }
    }
}

impl PatternGroup for Noting {
    fn members(&self) -> &[GroupMember] {
        &self.members
    }

    fn rewrite(&self, op: Op, attempt: &mut Attempt<'_, '_>) -> Result<Option<usize>> {
        self.log.lock().unwrap().push(format!("{:?}", attempt.benefits()));
        attempt.explain(0, "it is not in the mood".into());
        (self.act)(op, attempt)
    }
}

fn add_noting(patterns: &mut Patterns, kind: OpKind, benefit: u32, log: &Log) {
    let log = Arc::clone(log);
    patterns.add_for_kind(kind, "noting", benefit, move |_, _| {
        log.lock().unwrap().push(benefit.to_string());
        NoMatch::because("it only looks")
    });
}

#[test]
fn a_group_is_called_once_for_each_run_of_benefits() {
    let (mut ir, module) = parse(OP);
    let (kind, log) = (OpKind::named(&ir, "old.op"), Log::default());
    let (mut patterns, mut later) = (Patterns::new(), Patterns::new());
    add_noting(&mut patterns, kind, 8, &log);
    later.add_group(Arc::new(Noting::new(None, &[1, 9, 5, 8, 7, 2, 5], &log)));
    add_noting(patterns.merge(&later), kind, 5, &log);
    assert!(Greedy::new().apply(&mut Rewriter::new(&mut ir), module, &patterns));
    assert_eq!(*log.lock().unwrap(), ["9..=9", "8", "5..=8", "5", "1..=2"]);
}

#[test]
fn the_trace_has_names_and_reasons_that_were_made_at_run_time() {
    let (mut context, log) = (context(), Log::default());
    let sink = Arc::clone(&log);
    context.trace_patterns(true).set_log_handler(move |text| sink.lock().unwrap().push(text.into()));
    let mut ir = Ir::new(context);
    let (module, kind) = (ir.parse(OP).unwrap(), OpKind::named(&ir, "old.op"));
    let mut patterns = Patterns::new();
    patterns.add_for_kind(kind, &format!("rule {}", 7), 2, |op, rw| rw.decline(format!("it is {}", op.name(rw))));
    patterns.add_group(Arc::new(Noting::new(Some(kind), &[1], &Log::default())));
    Greedy::new().converge(&mut Rewriter::new(&mut ir), module, &patterns).unwrap();
    let expected = [
        "<input>:1:1: old.op: pattern `rule 7` failed: it is old.op\n",
        "<input>:1:1: old.op: pattern `member 1` failed: it is not in the mood\n",
    ];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn a_group_that_fails_or_never_ends_is_an_error() {
    let error_of = |act| {
        let (mut ir, module) = parse(OP);
        let mut patterns = Patterns::new();
        patterns.add_group(Arc::new(Noting { act, ..Noting::new(None, &[1], &Log::default()) }));
        Greedy::new().converge(&mut Rewriter::new(&mut ir), module, &patterns).unwrap_err().message().to_owned()
    };
    assert_eq!(error_of(|op, attempt| Err(op.error(attempt, "is odd"))), "'old.op' op is odd");
    let endless = "the patterns do not converge: after 10 rewrites, `member 1` still applies to 'old.op'";
    assert_eq!(error_of(|_, _| Ok(Some(0))), endless);
}

#[test]
fn a_conversion_takes_rules_for_kinds_and_gives_the_reasons_of_a_group() {
    let (mut ir, module) = parse(OP);
    let (kind, mut conversion) = (OpKind::named(&ir, "old.op"), Conversion::new());
    conversion.add_group(Arc::new(Noting::new(Some(kind), &[1], &Log::default()))).target().illegal_kind(kind);
    let error = conversion.run(&mut Rewriter::new(&mut ir), module, Mode::Partial).unwrap_err();
    assert_eq!(error.message(), "'old.op' op cannot be converted; tried `member 1`: it is not in the mood");
    conversion.target().legal_kind(kind);
    conversion.run(&mut Rewriter::new(&mut ir), module, Mode::Full).unwrap();
}
