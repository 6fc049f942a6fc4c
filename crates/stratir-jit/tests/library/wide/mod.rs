//! Loops that are assembled for AVX2, against the same loops through Cranelift.

mod ops;
mod writer;

use stratir::Ir;
use stratir_jit::{Jit, Target};

use self::writer::{INPUT_BYTES, OUTPUT_BYTES, TYPES, Writer};
use crate::{context, load};

/// `vzeroupper` and `ret`.
const END_OF_ROUTINE: [u8; 4] = [0xc5, 0xf8, 0x77, 0xc3];

fn count_routines(target: &Target, text: &str) -> usize {
    let mut ir = Ir::new(context());
    let module = ir.parse(text).unwrap();
    target.object_file(&ir, module).unwrap().windows(4).filter(|bytes| *bytes == END_OF_ROUTINE).count()
}

fn with_avx2(triple: &str) -> Target {
    Target::new(triple).unwrap().with_cpu("x86-64-v3").unwrap()
}

/// An array of each type, full of the numbers at which ops differ.
fn input(random: &mut fastrand::Rng) -> Vec<u8> {
    let elements = TYPES.iter().flat_map(|ty| std::iter::repeat_n(ty, INPUT_BYTES / ty.bytes()));
    elements.flat_map(|ty| ty.number(random).to_le_bytes().into_iter().take(ty.bytes())).collect()
}

fn check(seed: u64, is_loop: bool) {
    let mut random = fastrand::Rng::with_seed(seed);
    let text = Writer::new(random.fork()).function(is_loop);
    let routines = count_routines(&with_avx2("x86_64-linux-gnu"), &text);
    assert!(routines >= 1, "seed {seed} has no routine:\n{text}");
    let programs = [true, false].map(|is_wide| load(Jit::new().wide_vectors(is_wide), &text).unwrap());
    for trips in [1, 2, 5] {
        let input = input(&mut random);
        let [wide, plain] = programs.each_ref().map(|program| {
            let function = program.function::<extern "C" fn(*const u8, *mut u8, i64, i64)>("f").unwrap();
            let mut output = vec![0; OUTPUT_BYTES];
            // SAFETY: it stays within both buffers, and has no poison.
            unsafe { function.call(input.as_ptr(), output.as_mut_ptr(), trips, 3) };
            output
        });
        let difference = wide.iter().zip(&plain).position(|(wide, plain)| wide != plain);
        assert_eq!(difference, None, "seed {seed}, with {trips} trips:\n{text}");
    }
}

#[test]
fn random_loops_agree_with_cranelift() {
    (0..30).for_each(|seed| check(seed, true));
}

#[test]
fn random_runs_agree_with_cranelift() {
    (0..6).for_each(|seed| check(seed, false));
}

#[test]
#[ignore = "it takes minutes"]
fn many_random_loops_agree_with_cranelift() {
    (30..600).for_each(|seed| check(seed, seed % 8 != 0));
}

const COPY: &str = r#"
    llvm.func @f(%from: !llvm.ptr, %to: !llvm.ptr, %count: i64) {
      %zero = llvm.mlir.constant(0 : i64) : i64
      %step = llvm.mlir.constant(8 : i64) : i64
      llvm.br ^loop(%zero : i64)
    ^loop(%i: i64):
      %p = llvm.getelementptr %from[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
      %q = llvm.getelementptr %to[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
      %x = llvm.load %p : !llvm.ptr -> vector<8xf32>
      llvm.store %x, %q : vector<8xf32>, !llvm.ptr
      %next = llvm.add %i, %step : i64
      %more = llvm.icmp "slt" %next, %count : i64
      llvm.cond_br %more, ^loop(%next : i64), ^done
    ^done:
      llvm.return
    }"#;

#[test]
fn only_a_processor_with_avx2_gets_routines() {
    for triple in ["x86_64-linux-gnu", "x86_64-apple-darwin", "x86_64-pc-windows-gnu"] {
        let baseline = Target::new(triple).unwrap();
        assert_eq!(count_routines(&with_avx2(triple), COPY), 1);
        assert_eq!(count_routines(&with_avx2(triple).with_wide_vectors(false), COPY), 0);
        assert_eq!(count_routines(&baseline, COPY), 0);
        assert_eq!(count_routines(&baseline.with_cpu("sandybridge").unwrap(), COPY), 0);
    }
    assert_eq!(Jit::new().wide_vectors(false).vector_bits(), 128);
    assert_eq!(Jit::new().quick(true).vector_bits(), 128);
}

#[test]
fn volatile_and_atomic_accesses_stay_with_cranelift() {
    let atomic = "%y = llvm.load %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32\n%next =";
    for (old, new) in [("llvm.load", "llvm.load volatile"), ("llvm.store", "llvm.store volatile"), ("%next =", atomic)]
    {
        assert_eq!(count_routines(&with_avx2("x86_64-linux-gnu"), &COPY.replace(old, new)), 0, "{new}");
    }
}
