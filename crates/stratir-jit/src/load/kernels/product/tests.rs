//! Random products of any layout against plain loops, with each set of routines that this processor can run.

use fastrand::Rng;

use super::*;

const SIZES: [usize; 14] = [1, 1, 2, 3, 4, 5, 7, 12, 16, 33, 64, 70, 300, 2100];
const MOST_WORK: usize = 600_000;
const SEEDS: u64 = if cfg!(debug_assertions) { 60 } else { 2000 };
/// Which buffers a loop of rows, columns, terms or the batch steps through.
const ROLES: [[bool; 3]; 4] = [[true, false, true], [false, true, true], [true, true, false], [true; 3]];

/// Loops whose order differs from buffer to buffer. Some leave gaps, go backwards, or overlap as windows do.
fn random_axes(random: &mut Rng) -> Vec<Axis> {
    let mut roles = ROLES[..3].to_vec();
    roles.extend((0..random.usize(..3)).map(|_| ROLES[random.usize(..ROLES.len())]));
    let sizes = loop {
        let sizes: Vec<_> = roles.iter().map(|_| SIZES[random.usize(..SIZES.len())]).collect();
        if sizes.iter().fold(1, |work: usize, &size| work.saturating_mul(size)) <= MOST_WORK {
            break sizes;
        }
    };
    let new = |(size, role): (usize, &[bool; 3])| Axis { size, is_reduction: (!role[SUM]).into(), strides: [0; 3] };
    let mut axes: Vec<_> = sizes.into_iter().zip(&roles).map(new).collect();
    for buffer in [LHS, RHS, SUM] {
        let (mut order, mut stride): (Vec<_>, _) = ((0..axes.len()).filter(|&at| roles[at][buffer]).collect(), 1);
        random.shuffle(&mut order);
        for at in order {
            stride += isize::from(random.u8(..8) == 0);
            axes[at].strides[buffer] = if random.u8(..12) == 0 { -stride } else { stride };
            if buffer == SUM || random.u8(..8) > 0 {
                stride *= axes[at].size as isize;
            }
        }
    }
    axes
}

/// Gives the whole destination with its gaps. With no routines, it takes plain loops.
fn run<T: Number>(
    header: Header,
    axes: &[Axis],
    mut arrays: [Vec<T>; 3],
    routines: Option<&'static Routines<T>>,
) -> Vec<T> {
    let buffers = [LHS, RHS, SUM].map(|at| arrays[at].as_mut_ptr().wrapping_offset(-reach(axes, at)[0]));
    // SAFETY: each array holds what the loops reach.
    unsafe {
        if let Some(routines) = routines {
            assert!(!multiply(&header, axes, buffers, routines));
        } else {
            multiply_plainly(&header, axes, buffers);
        }
    }
    std::mem::take(&mut arrays[SUM])
}

/// `exact` gives elements whose sums are the same in any order, and `any` need not.
fn check<T: Number, Bits: PartialEq>(
    exact: fn(&mut Rng, usize) -> T,
    any: fn(&mut Rng, usize) -> T,
    bits: fn(T) -> Bits,
) {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let (axes, mode) = (random_axes(random), random.usize(..3));
        let [exact, any] = [exact, any].map(|element| {
            [LHS, RHS, SUM].map(|at| (reach(&axes, at)[0]..reach(&axes, at)[1]).map(|_| element(random, at)).collect())
        });
        let result = |arrays: &[Vec<T>; 3], threads, routines| -> Vec<_> {
            run(Header { mode, threads, axes: axes.len() }, &axes, arrays.clone(), routines)
                .into_iter()
                .map(bits)
                .collect()
        };
        let wanted = result(&exact, 1, None);
        for routines in T::routines().map(Some) {
            assert!(result(&exact, 2, routines) == wanted, "seed {seed}");
            assert!(result(&any, 1, routines) == result(&any, 3, routines), "seed {seed}, by the number of threads");
        }
    }
}

#[test]
fn products_of_f32() {
    check(|random, _| f32::from(random.i8(-4..=4)), |random, _| random.f32() - 0.5, f32::to_bits);
}

#[test]
fn products_of_f64() {
    check(|random, _| f64::from(random.i8(-4..=4)), |random, _| random.f64() - 0.5, f64::to_bits);
}

/// Each product is -0 or NaN, so a sum keeps the sign of its zero, and a NaN reaches only its own sums.
#[test]
fn zeros_and_nan_stay_where_they_belong() {
    let element = |random: &mut Rng, buffer| match buffer {
        SUM if random.bool() => 0.0,
        LHS if random.u16(..2000) == 0 => f32::INFINITY,
        LHS => 1.0,
        _ => -0.0,
    };
    check(element, element, |number| (!number.is_nan()).then(|| number.to_bits()));
}
