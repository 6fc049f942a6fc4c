//! A short seeded run, and checks of the interpreter itself.

mod uniformity;

use std::sync::Arc;

use stratir::pass::{Pass, PassContext, PassManager, PassRegistry};
use stratir::transforms::Optimize;
use stratir::{Context, Ir};
use stratir_difftest::{Datum, Stop, Tester, generate, has_nests, interpret};

const PROGRAMS: u64 = 25;

fn run(program: &str, optimize: bool) -> Result<Vec<Datum>, Stop> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let mut ir = Ir::new(context);
    let module = ir.parse(program).unwrap();
    if optimize {
        PassManager::new("builtin.module").add(Optimize::new()).run(&mut ir, module).unwrap();
    }
    Ok(interpret(&ir, module, "main", &[], 100_000)?.results().to_vec())
}

#[test]
fn passes_keep_what_random_programs_compute() {
    let tester = Tester::new();
    let test = |seed| tester.test(seed).unwrap_or_else(|failure| panic!("{failure}"));
    let compared = (0..PROGRAMS).filter(|&seed| test(seed) > 0).count() as u64;
    assert!(compared > PROGRAMS * 2 / 3, "only {compared} programs are defined for some input");
}

/// A pass that never finds work is not tested.
#[test]
fn random_programs_give_each_pass_work() {
    let (mut context, mut registry) = (Context::new(), PassRegistry::new());
    stratir_dialects::register_all(&mut context).set_log_handler(|_| {});
    stratir_dialects::register_passes(&mut registry);
    let context = Arc::new(context);
    let changes = |pass: &str, seed: u64| {
        let ir = &mut Ir::new(context.clone());
        let module = ir.parse(&generate(seed)).unwrap();
        let before = module.display(ir).to_string();
        PassManager::parse(&format!("builtin.module({pass})"), &registry).unwrap().run(ir, module).unwrap();
        module.display(ir).to_string() != before
    };
    // These only look, or are for locations, kernels, casts, complex numbers and the `llvm` dialect.
    let words = ["view-", "print-", "debug", "uniformity", "barriers", "reconcile", "llvm-", "complex"];
    for pass in Tester::new().passes().into_iter().filter(|pass| !words.iter().any(|word| pass.contains(word))) {
        let mut seeds = (0..4 * PROGRAMS).chain((0..100 * PROGRAMS).filter(|&seed| has_nests(seed)));
        assert!(seeds.any(|seed| changes(pass, seed)), "no program gives `{pass}` any work");
    }
}

#[derive(Clone)]
struct DropStores;

impl Pass for DropStores {
    fn name(&self) -> &'static str {
        "bad-stores"
    }

    fn run(&self, context: &mut PassContext<'_>) -> stratir::Result<()> {
        let stores: Vec<_> = context.op().walk(context).filter(|op| op.name(context) == "memory.store").collect();
        context.erase_all(&stores);
        Ok(())
    }
}

#[test]
fn a_wrong_pass_is_caught_and_its_program_reduced() {
    let mut registry = PassRegistry::new();
    registry.register(DropStores, "Erase every store");
    let tester = Tester::with_passes(registry);
    let failure = (0..PROGRAMS).find_map(|seed| tester.test(seed).err()).unwrap();
    assert!(failure.to_string().contains("bad-stores"), "{failure}");
    let reduced = tester.reduce(&failure);
    assert!(reduced.contains("memory.store") && reduced.len() < generate(failure.seed()).len(), "{reduced}");
}

/// The traps state their own answers, so they test the interpreter too.
#[test]
fn traps_return_zero_before_and_after_optimization() {
    let names = [
        "fold_ceildiv_floordiv",
        "fold_cmpf_predicates",
        "fold_div_rem_signs",
        "fold_i1_arithmetic",
        "fold_index_cast_chain",
        "fold_overflow_flags",
        "fold_remf",
        "fold_wraparound",
        "licm_zero_trip_div",
        "licm_zero_trip_rem",
        "lower_index_switch_wide",
        "sccp_region_results",
        "scf_for_large_bounds",
        "scf_for_rotating_args",
    ];
    for name in names {
        let path = format!("{}/../../tests/traps/{name}.mlir", env!("CARGO_MANIFEST_DIR"));
        let program = std::fs::read_to_string(path).unwrap();
        for optimize in [false, true] {
            assert_eq!(run(&program, optimize), Ok(vec![Datum::Int(0)]), "{name}, optimized: {optimize}");
        }
    }
}

/// Otherwise each test for overlap would choose the loops as they were written, and the new ones would never run.
#[test]
fn the_buffers_of_the_interpreter_are_far_apart() {
    let program = "func.func @main() -> i1 {
        %a = memref.alloca() : memref<100xf64>
        %b = memref.alloca() : memref<100xf64>
        %first = memref.extract_aligned_pointer_as_index %a : memref<100xf64> -> index
        %second = memref.extract_aligned_pointer_as_index %b : memref<100xf64> -> index
        %distance = arith.subi %second, %first : index
        %bytes = arith.constant 800 : index
        %are_apart = arith.cmpi uge, %distance, %bytes : index
        return %are_apart : i1
    }";
    assert_eq!(run(program, false), Ok(vec![Datum::Int(1)]));
}

#[test]
fn the_interpreter_tracks_poison_and_undefined_behaviour() {
    let result = |body: &str| {
        let start = "%min = arith.constant -128 : i8\n%ones = arith.constant -1 : i8\n%poison = ub.poison : i1";
        run(&format!("func.func @main() -> i8 {{\n{start}\n{body}\nreturn %x : i8\n}}"), false)
    };
    assert_eq!(result("%x = arith.addi %min, %ones : i8"), Ok(vec![Datum::Int(127)]));
    for body in [
        "%x = arith.addi %min, %ones overflow<nsw> : i8",
        "%x = arith.subi %min, %ones overflow<nuw> : i8",
        "%x = arith.divui %min, %ones exact : i8",
        "%x = arith.shrui %min, %ones : i8",
        "%x = arith.select %poison, %min, %min : i8",
        "%m = memref.alloca() : memref<i8>\n%x = memref.load %m[] : memref<i8>",
    ] {
        assert_eq!(result(body), Ok(vec![Datum::Poison]), "{body}");
    }
    for body in [
        "%x = arith.divsi %min, %ones : i8",
        "%x = arith.constant 0 : i8\nscf.if %poison {}",
        "%m = memref.alloc() : memref<1xi8>\n%n = memref.realloc %m : memref<1xi8> to memref<2xi8>
         %i = arith.constant 0 : index\n%x = memref.load %m[%i] : memref<1xi8>",
        "%i = arith.constant 2 : index\n%m = memref.alloca(%i) : memref<?xi8>
         %n = memref.cast %m : memref<?xi8> to memref<3xi8>\n%x = arith.constant 0 : i8",
        "%m = memref.alloca() : memref<2xi8>\n%i = arith.constant 2 : index\n%x = memref.load %m[%i] : memref<2xi8>",
    ] {
        assert!(matches!(result(body), Err(Stop::Undefined(_))), "{body}");
    }
    assert!(Datum::Int(1).refines(&Datum::Poison) && !Datum::Poison.refines(&Datum::Int(1)));
    assert!(!Datum::F32(0.0).refines(&Datum::F32(-0.0)));
}
