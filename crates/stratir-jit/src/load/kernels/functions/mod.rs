//! Functions of `math` for ops that are marked `afn`. A formula takes the ordinary arguments, and the C library the rest.
//!
//! Inline code would have to be right for every argument without a branch, which is slow to compile and to run.

mod formulas;

use self::formulas::Guess;

/// So many lanes are computed together.
const GROUP: usize = 4;

/// One that has a single operand ignores `y`.
trait Function {
    fn guess(x: f64, y: f64) -> Guess;
    fn by_library(x: f64, y: f64) -> f64;
}

/// All is computed in `f64`.
trait Lane: Copy + Into<f64> {
    fn rounded(number: f64) -> Self;
}

impl Lane for f32 {
    #[inline(always)]
    fn rounded(number: f64) -> Self {
        number as f32
    }
}

impl Lane for f64 {
    #[inline(always)]
    fn rounded(number: f64) -> Self {
        number
    }
}

/// The address of `stratir.NAME.f32` or `.f64`, which takes two scalars, or of `stratir.NAME.f32s` or `.f64s`, which
/// takes vectors. There are none for a processor without a fused multiply-add.
pub(super) fn find(name: &[u8]) -> Option<*const ()> {
    let (name, operands) = str::from_utf8(name).ok()?.strip_prefix("stratir.")?.split_once('.')?;
    macro_rules! functions {
        ($($name:ident, $library:ident($($y:ident)?);)*) => {
            match name {
                $(stringify!($name) if has_fused_multiply_add() => {
                    struct Own;
                    impl Function for Own {
                        #[inline(always)]
                        fn guess(x: f64, _y: f64) -> Guess {
                            $(let $y = _y;)?
                            formulas::$name(x $(, $y)?)
                        }

                        #[inline(never)]
                        fn by_library(x: f64, _y: f64) -> f64 {
                            $(let $y = _y;)?
                            x.$library($($y)?)
                        }
                    }
                    for_operands::<Own>(operands)
                })*
                _ => None,
            }
        };
    }
    // For the other scalars, the library is as fast.
    if !matches!(
        (name, operands),
        ("sin" | "cos" | "atan", "f64") | ("tan" | "atan2" | "sinh", _) | (_, "f32s" | "f64s")
    ) {
        return None;
    }
    functions! {
        sin, sin(); cos, cos(); tan, tan();
        asin, asin(); acos, acos(); atan, atan(); atan2, atan2(y);
        sinh, sinh(); cosh, cosh(); pow, powf(y);
    }
}

fn has_fused_multiply_add() -> bool {
    #[cfg(target_arch = "x86_64")]
    return super::vectors::has_avx2();
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

fn for_operands<F: Function>(operands: &str) -> Option<*const ()> {
    match operands {
        "f32" => Some(of_scalar::<F, f32> as *const ()),
        "f64" => Some(of_scalar::<F, f64> as *const ()),
        "f32s" => Some(of_vector::<F, f32> as *const ()),
        "f64s" => Some(of_vector::<F, f64> as *const ()),
        _ => None,
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
#[inline(never)]
unsafe extern "C" fn of_scalar<F: Function, T: Lane>(x: T, y: T) -> T {
    let (guess, is_right) = F::guess(x.into(), y.into());
    T::rounded(if is_right { guess } else { F::by_library(x.into(), y.into()) })
}

/// Replaces so many lanes at `xs` by the results. A lane's result does not depend on the others.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
unsafe extern "C" fn of_vector<F: Function, T: Lane>(xs: *mut T, ys: *const T, lanes: usize) {
    let mut done = 0;
    // SAFETY: the module vouches for the lanes, and `find` for the processor.
    unsafe {
        while done + GROUP <= lanes {
            let (x, y) = (xs.add(done).cast::<[T; GROUP]>(), ys.add(done).cast::<[T; GROUP]>());
            let Some(results) = of_group::<F, T>(*x, *y) else { break };
            *x = results;
            done += GROUP;
        }
        for lane in done..lanes {
            *xs.add(lane) = of_scalar::<F, T>(*xs.add(lane), *ys.add(lane));
        }
    }
}

#[inline(always)]
fn of_group<F: Function, T: Lane>(mut xs: [T; GROUP], ys: [T; GROUP]) -> Option<[T; GROUP]> {
    let mut are_right = true;
    for (x, y) in xs.iter_mut().zip(ys) {
        let (guess, is_right) = F::guess((*x).into(), y.into());
        *x = T::rounded(guess);
        are_right &= is_right;
    }
    are_right.then_some(xs)
}
