//! `arith-emulate-wide-int`

mod casts;
mod division;
mod pair;
mod patterns;
mod signatures;

use stratir::builtin::{IntegerType, UnrealizedConversionCastOp, VectorType};
use stratir::convert::{Conversion, Converter, Mode};
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;

use self::pair::Pair;
use super::driver::{require_dialects, rewrite_each_of};
use super::emit::{ints_like, width_of};
use super::loops::for_to_while;
use crate::{cf, scf};

/// The most elements of a vector that is split. Packing it takes a mask of twice that length.
const MOST_LANES: u64 = 1 << 16;

/// The most parts of one integer. A multiplication takes their square in ops.
const MOST_PARTS: u32 = 64;

/// `arith-emulate-wide-int`: computes each integer of twice the width `widest-int-supported`, at first 32, as two
/// halves. One of 4 to 64 times that width is halved as often as it takes, and a wider one is refused.
///
/// Run on a module, it also changes the signatures of the functions that are defined there and only called by name,
/// other than `main`. An
/// `i64` becomes `vector<2xi32>`, low half first, and `vector<3xi64>` becomes `vector<6xi32>`. Memory, declarations and
/// the ops of other dialects keep their types, and their values are split and joined beside them. So do integers of other
/// widths, tensors and scalable vectors.
#[derive(Clone, Copy, Debug)]
pub struct EmulateWideInt {
    widest: u32,
}

impl Default for EmulateWideInt {
    fn default() -> Self {
        Self { widest: 32 }
    }
}

fn is_valid_width(width: u32) -> bool {
    width >= 2 && width.is_power_of_two()
}

impl EmulateWideInt {
    /// The pass with its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the width of the halves.
    ///
    /// # Panics
    /// Unless it is a power of two, and at least 2.
    #[must_use]
    #[track_caller]
    pub fn widest_int_supported(self, width: u32) -> Self {
        assert!(is_valid_width(width), "the widest integer must have 2, 4, 8 or more bits, not {width}");
        Self { widest: width }
    }
}

impl Pass for EmulateWideInt {
    fn name(&self) -> &'static str {
        "arith-emulate-wide-int"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.widest = options.get("widest-int-supported")?.unwrap_or(self.widest);
        if is_valid_width(self.widest) {
            return Ok(());
        }
        let problem = format_args!("`widest-int-supported` is a power of two that is at least 2, not {}", self.widest);
        Err(PipelineError::new(problem))
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        let (mut width, user) = widest_power_of_two(root, context);
        if width / self.widest > MOST_PARTS {
            let problem =
                format_args!("has an i{width}, which would take more than {MOST_PARTS} parts of i{}", self.widest);
            return Err(user.error(context, problem));
        }
        while width > self.widest {
            require_dialects(context, root, &["func", "math", "scf", "vector"])?;
            width /= 2;
            Halving { half: width }.run(context)?;
        }
        Ok(())
    }
}

/// The greatest width of an integer in `root` that is a power of two, and an op that defines such an integer.
fn widest_power_of_two(root: Op, ir: &Ir) -> (u32, Op) {
    let widths = |op: Op| {
        let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
        let values = op.results(ir).chain(blocks.flat_map(|block| block.arguments(ir)));
        values.filter_map(move |value| Some((value.ty(ir).element_or_self(ir).cast::<IntegerType>(ir)?.width(ir), op)))
    };
    let powers = root.walk(ir).flat_map(widths).filter(|(width, _)| width.is_power_of_two());
    powers.max_by_key(|&(width, _)| width).unwrap_or((0, root))
}

/// One round of the pass, in which integers of twice the width `half` are the wide ones.
#[derive(Clone, Copy)]
struct Halving {
    half: u32,
}

impl Halving {
    fn is_wide(self, ty: Type, context: &Context) -> bool {
        let is_short = |vector: VectorType| {
            !vector.is_scalable(context) && ty.element_count(context).is_some_and(|count| count <= MOST_LANES)
        };
        let element = ty.cast(context).filter(|&vector| is_short(vector)).map_or(ty, |_| ty.element_or_self(context));
        element.is_signless(context, 2 * self.half)
    }

    fn half_of(self, ty: Type, context: &Context) -> Type {
        ints_like(context, ty, self.half)
    }

    /// Whether `op` takes or gives a wide integer, and no other that is wider than a half.
    fn can_split(self, op: Op, ir: &Ir) -> bool {
        let types = || op.operands(ir).types().chain(op.results(ir).types());
        let is_narrow = |ty: Type| !ty.element_or_self(ir).is::<IntegerType>(ir) || width_of(ir, ty) <= self.half;
        types().any(|ty| self.is_wide(ty, ir)) && types().all(|ty| self.is_wide(ty, ir) || is_narrow(ty))
    }

    fn run(self, context: &mut PassContext<'_>) -> Result<()> {
        // The counter of an `scf.for` can only be one value.
        rewrite_each_of(context, |op: scf::ForOp, rewriter| {
            let is_wide = self.is_wide(op.step(rewriter).ty(rewriter), rewriter);
            if is_wide { for_to_while(op, rewriter) } else { Ok(()) }
        })?;
        let root = context.op();
        signatures::pack_all(self, context, root);
        self.conversion().run(context, root, Mode::Partial)
    }

    fn conversion(self) -> Conversion {
        let mut conversion = Conversion::new();
        conversion.types().add(|_, ty| Some(ty));
        conversion
            .types()
            .add_to_many(move |types, ty| self.is_wide(ty, &types).then(|| vec![self.half_of(ty, &types); 2]));
        conversion.types().add_materializer(move |rewriter, values, types| match (values, types) {
            (&[whole], &[low, high]) if self.is_wide(whole.ty(rewriter), rewriter) => {
                let half = self.half_of(whole.ty(rewriter), rewriter);
                ([low, high] == [half; 2]).then(|| Pair::split(rewriter, whole).to_vec())
            }
            (&[low, high], &[whole]) if self.is_wide(whole, rewriter) => {
                let are_halves = [low, high].map(|value| value.ty(rewriter)) == [self.half_of(whole, rewriter); 2];
                are_halves.then(|| vec![Pair::new(low, high).join(rewriter)])
            }
            _ => None,
        });

        // A reduction of a parallel loop has one region for each value, so it keeps the values whole.
        conversion.retype_dialect::<scf::Scf>();
        conversion.target().legal::<scf::ParallelOp>().legal::<scf::ReduceOp>().legal::<scf::ReduceReturnOp>();
        conversion.target().legal::<scf::ForallOp>();
        conversion.add(split_successors::<cf::BranchOp>(self));
        conversion.add(split_successors::<cf::CondBranchOp>(self));
        conversion.add(split_successors::<cf::SwitchOp>(self));
        patterns::add(self, &mut conversion);
        casts::add(self, &mut conversion);
        conversion
    }
}

/// The pattern that splits the wide arguments of a branch's successors. The conversion then adjusts what is passed.
fn split_successors<T: OpHandle>(halving: Halving) -> impl Fn(T, &mut Converter<'_>) -> Rewrite {
    move |op, converter| {
        let (op, ir): (Op, &Ir) = (op.into(), converter);
        let is_cf =
            |user: Op| user.is::<cf::BranchOp>(ir) || user.is::<cf::CondBranchOp>(ir) || user.is::<cf::SwitchOp>(ir);
        // Only the first edge into a block speaks for it, so that its many predecessors are looked at once.
        let is_due = |&(index, block): &(usize, Block)| {
            block.uses(ir).next().is_some_and(|edge| edge.op() == op && edge.index() == index)
                && block.arguments(ir).types().any(|ty| halving.is_wide(ty, ir))
                && block.uses(ir).all(|edge| is_cf(edge.op()))
        };
        let blocks: Vec<_> = op.successors(ir).enumerate().filter(is_due).collect();
        NoMatch::unless(!blocks.is_empty(), "no successor takes a wide integer")?;
        blocks.into_iter().try_for_each(|(_, block)| converter.convert_arguments(block))
    }
}

/// Joins or splits values in a way that the conversion cancels, or else materialises.
fn stand_in(rewriter: &mut Rewriter<'_>, values: &[Value], types: &[Type]) -> Vec<Value> {
    let cast = rewriter.create(UnrealizedConversionCastOp::build(values.iter().copied(), types.iter().copied()));
    cast.results(rewriter).to_vec()
}
