//! The dataflow solver, as a user's analysis sees it.
#![cfg(all(feature = "arith", feature = "cf", feature = "func", feature = "scf"))]

use std::fmt::Write;

use stratir::analysis::dataflow::{DenseBackward, DenseForward, Facts, Lattice, Solver, SparseForward};
use stratir::analysis::{Constants, Liveness, Reachability};
use stratir::builtin::{IntegerAttr, StringAttr};
use stratir::{Block, Context, Ir, Op, Value};

struct Program {
    ir: Ir,
    module: Op,
}

impl Program {
    fn new(text: &str) -> Self {
        let mut context = Context::new();
        stratir_dialects::register_all(&mut context);
        context.allow_unregistered_dialects(true);
        let mut ir = Ir::new(context);
        let module = ir.parse(text).unwrap().into();
        Self { ir, module }
    }

    /// The op with this `tag`.
    #[track_caller]
    fn op(&self, name: &str) -> Op {
        self.module.walk(&self.ir).find(|&op| tag(&self.ir, op) == Some(name)).unwrap()
    }

    #[track_caller]
    fn value(&self, name: &str) -> Value {
        self.op(name).result_at(&self.ir, 0)
    }

    #[track_caller]
    fn block(&self, name: &str) -> Block {
        self.op(name).block(&self.ir).unwrap()
    }

    fn solver(&self) -> Solver {
        Solver::new(&self.ir, self.module)
    }
}

fn tag(ir: &Ir, op: Op) -> Option<&str> {
    Some(op.attribute_as::<StringAttr>(ir, "tag")?.as_str(ir))
}

/// A set of the letters that are tags.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Letters(u32);

impl Letters {
    fn of(letters: &str) -> Self {
        Self(letters.bytes().fold(0, |set, letter| set | 1 << (letter - b'a')))
    }

    fn of_op(ir: &Ir, op: Op) -> Self {
        Self::of(tag(ir, op).filter(|tag| tag.len() == 1).unwrap_or(""))
    }
}

impl Lattice for Letters {
    fn bottom() -> Self {
        Self(0)
    }

    fn unknown() -> Self {
        Self(u32::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        let joined = self.0 | other.0;
        std::mem::replace(&mut self.0, joined) != joined
    }
}

/// The tagged ops that a value may come from. A store adds to its address, which a load reads.
struct Sources;

impl SparseForward for Sources {
    type Fact = Letters;

    fn transfer(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, Letters>) {
        let mut all = Letters::of_op(ir, op);
        op.operands(ir).for_each(|operand| _ = all.join(facts.get(operand)));
        op.results(ir).for_each(|result| facts.join(result, &all));
        if op.name(ir) == "test.store" {
            facts.join(op.operand(ir, 1), &all);
        }
    }
}

/// The tagged ops that may have run, or may yet run.
struct Trace;

impl DenseForward for Trace {
    type Fact = Letters;

    fn transfer(&self, ir: &Ir, op: Op, fact: &mut Letters) {
        fact.join(&Letters::of_op(ir, op));
    }

    fn boundary(&self, _: &Ir, _: Block) -> Letters {
        Letters::bottom()
    }
}

impl DenseBackward for Trace {
    type Fact = Letters;

    fn transfer(&self, ir: &Ir, op: Op, fact: &mut Letters) {
        fact.join(&Letters::of_op(ir, op));
    }

    fn boundary(&self, _: &Ir, _: Block) -> Letters {
        Letters::of("z")
    }
}

#[test]
fn sparse_facts_cross_regions_calls_and_memory() {
    let program = Program::new(
        r#"func.func private @same(%x: i32) -> i32 { return %x : i32 }
        func.func private @declared() -> i32
        func.func @main(%m: index, %n: index) {
          %a = "test.make"() {tag = "a"} : () -> i32
          %slot = "test.make"() : () -> i64
          %loop = scf.for %i = %m to %n step %n iter_args(%v = %a) -> i32 {
            %loaded = "test.load"(%slot) {tag = "load"} : (i64) -> i32
            %b = "test.make"() {tag = "b"} : () -> i32
            "test.store"(%b, %slot) : (i32, i64) -> ()
            %counter = "test.copy"(%i) {tag = "counter"} : (index) -> index
            scf.yield %b : i32
          }
          %r = call @same(%loop) {tag = "call"} : (i32) -> i32
          %d = call @declared() {tag = "declared"} : () -> i32
          return
        }"#,
    );
    let facts = program.solver().sparse_forward(&program.ir, &Sources);
    assert_eq!(*facts.get(program.value("call")), Letters::of("ab"));
    assert_eq!(*facts.get(program.value("load")), Letters::of("b"));
    assert_eq!(*facts.get(program.value("counter")), Letters::unknown());
    assert_eq!(*facts.get(program.value("declared")), Letters::unknown());
}

#[test]
fn values_from_outside_the_root_are_unknown() {
    let program = Program::new(
        r#"func.func @main(%c: i1) {
          %a = "test.make"() {tag = "a"} : () -> i32
          scf.if %c {
            %b = "test.copy"(%a) {tag = "copy"} : (i32) -> i32
          } {tag = "root"}
          return
        }"#,
    );
    let facts = Solver::new(&program.ir, program.op("root")).sparse_forward(&program.ir, &Sources);
    assert_eq!(*facts.get(program.value("copy")), Letters::unknown());
}

const PATHS: &str = r#"
    func.func private @callee() {
      "test.step"() {tag = "c"} : () -> ()
      return
    }
    func.func private @uncalled() { return {tag = "uncalled"} }
    func.func @main(%c: i1) {
      %no = arith.constant false
      "test.step"() {tag = "a"} : () -> ()
      cf.br ^head
    ^head:
      scf.if %c {
        "test.step"() {tag = "b"} : () -> ()
      }
      cf.cond_br %c, ^head, ^call
    ^call:
      call @callee() {tag = "call"} : () -> ()
      cf.cond_br %no, ^dead, ^exit
    ^dead:
      "test.step"() {tag = "d"} : () -> ()
      cf.br ^exit
    ^exit:
      return {tag = "e"}
    }
    func.func private @declared()
    func.func @other() {
      call @declared() {tag = "opaque"} : () -> ()
      return
    }"#;

#[test]
fn dense_facts_move_forward() {
    let program = Program::new(PATHS);
    let (ir, facts) = (&program.ir, program.solver().dense_forward(&program.ir, &Trace));
    assert_eq!(*facts.before(program.op("a")), Letters::of(""));
    assert_eq!(*facts.before(program.op("b")), Letters::of("ab"));
    assert_eq!(*facts.before(program.op("c")), Letters::of("ab"));
    assert_eq!(*facts.after(ir, program.op("call")), Letters::of("abc"));
    assert_eq!(*facts.at_end(program.block("e")), Letters::of("abce"));
    assert_eq!(*facts.at_start(ir, program.block("d")), Letters::bottom());
    assert_eq!(*facts.after(ir, program.op("opaque")), Letters::unknown());
}

#[test]
fn dense_facts_move_backward() {
    let program = Program::new(PATHS);
    let (ir, facts) = (&program.ir, program.solver().dense_backward(&program.ir, &Trace));
    assert_eq!(*facts.before(program.op("a")), Letters::of("abcez"));
    assert_eq!(*facts.after(ir, program.op("b")), Letters::of("bcez"));
    assert_eq!(*facts.after(ir, program.op("c")), Letters::of("ez"));
    assert_eq!(*facts.before(program.op("opaque")), Letters::unknown());
}

#[test]
fn constants_decide_what_is_reachable() {
    let program = Program::new(PATHS);
    let reachability = Reachability::new(&program.ir, program.module);
    let reached = ["b", "c", "d", "e", "uncalled"].map(|name| reachability.is_reachable(program.block(name)));
    assert_eq!(reached, [true, true, false, true, false]);
    assert_eq!([0, 1].map(|successor| reachability.is_taken(program.block("call"), successor)), [false, true]);
}

#[test]
fn values_that_are_only_passed_around_are_dead() {
    let program = Program::new(
        r#"func.func private @first(%x: i32, %y: i32) -> i32 { return %x : i32 }
        func.func @main(%x: i32) -> i32 {
          %kept = arith.muli %x, %x {tag = "kept"} : i32
          %ignored = arith.addi %x, %x {tag = "ignored"} : i32
          %stored = arith.addi %x, %kept {tag = "stored"} : i32
          "test.effect"(%stored) : (i32) -> ()
          cf.br ^head(%ignored : i32)
        ^head(%i: i32):
          %next = arith.addi %i, %x {tag = "cycle"} : i32
          %again = arith.cmpi ne, %x, %kept {tag = "condition"} : i32
          cf.cond_br %again, ^head(%next : i32), ^exit
        ^exit:
          %passed = arith.subi %x, %kept {tag = "passed"} : i32
          %r = call @first(%passed, %next) : (i32, i32) -> i32
          return %r : i32
        }"#,
    );
    let liveness = Liveness::new(&program.ir, program.module);
    let is_live = |name| liveness.is_live(program.value(name));
    assert_eq!(["kept", "stored", "condition", "passed"].map(is_live), [true; 4]);
    assert_eq!(["ignored", "cycle"].map(is_live), [false; 2]);
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    const LENGTH: usize = 5000;
    let mut text = format!("func.func private @f{LENGTH}(%x: i32) -> i32 {{ return %x : i32 }}\n");
    for index in 0..LENGTH {
        let call = format!("%r = call @f{}(%x) : (i32) -> i32", index + 1);
        writeln!(text, "func.func private @f{index}(%x: i32) -> i32 {{ {call} return %r : i32 }}").unwrap();
    }
    text += r#"func.func @main() { %c = arith.constant 7 : i32 %r = call @f0(%c) {tag = "r"} : (i32) -> i32 return }"#;
    let program = Program::new(&text);
    let constant = Constants::new(&program.ir, program.module).get(program.value("r")).unwrap();
    assert_eq!(constant.cast::<IntegerAttr>(&program.ir).unwrap().value(&program.ir).to_i64(), Some(7));
}

#[test]
fn what_is_made_after_an_analysis_gets_nothing_from_what_was_erased() {
    let mut program = Program::new(
        r#"func.func @f() {
          %old = arith.constant {tag = "old"} 1 : i32
          return {tag = "end"}
        ^never:
          return {tag = "never"}
        }"#,
    );
    let (old, end, never) = (program.op("old"), program.op("end"), program.block("never"));
    let (constants, liveness) =
        (Constants::new(&program.ir, program.module), Liveness::new(&program.ir, program.module));
    let points = program.solver().dense_forward(&program.ir, &Trace);
    assert!(constants.get(program.value("old")).is_some() && !liveness.is_live(program.value("old")));
    assert!(!constants.reachability().is_reachable(never) && *points.before(old) != Letters::unknown());

    let rewriter = &mut stratir::Rewriter::new(&mut program.ir);
    let (ty, region) = (old.result_at(rewriter, 0).ty(rewriter), never.region(rewriter));
    rewriter.erase(old);
    let builder = stratir_dialects::arith::ConstantOp::int(rewriter, ty, 2);
    let new = rewriter.before(end).create(builder);
    rewriter.erase_blocks(&[never]);
    let block = rewriter.create_block(region, []);
    assert_eq!(constants.get(new.result(rewriter)), None);
    assert!(liveness.is_live(new.result(rewriter)) && constants.reachability().is_reachable(block));
    for fact in [points.before(new), points.after(rewriter, new), points.at_end(block)] {
        assert_eq!(*fact, Letters::unknown());
    }
}

/// The most ops that may have run so far. It has no bound in a loop.
#[derive(Clone, PartialEq)]
struct Steps(u64);

impl Lattice for Steps {
    fn bottom() -> Self {
        Self(0)
    }

    fn unknown() -> Self {
        Self(u64::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        let before = self.0;
        self.0 = before.max(other.0);
        self.0 > before
    }

    fn widen(&mut self, other: &Self) -> bool {
        other.0 > self.0 && self.join(&Self::unknown())
    }
}

struct Counting;

impl DenseForward for Counting {
    type Fact = Steps;

    fn transfer(&self, _: &Ir, _: Op, fact: &mut Steps) {
        fact.0 = fact.0.saturating_add(1);
    }

    fn boundary(&self, _: &Ir, _: Block) -> Steps {
        Steps(0)
    }
}

#[test]
fn a_dense_fact_that_keeps_rising_is_widened() {
    let program = Program::new(
        r#"func.func @f() {
          cf.br ^again {tag = "before"}
        ^again:
          cf.br ^again {tag = "inside"}
        }"#,
    );
    let steps = program.solver().dense_forward(&program.ir, &Counting);
    assert_eq!(steps.at_end(program.block("before")).0, 1);
    assert_eq!(steps.before(program.op("inside")).0, u64::MAX);
}
