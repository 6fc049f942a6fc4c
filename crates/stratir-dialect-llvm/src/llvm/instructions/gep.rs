//! Address arithmetic.

use smallvec::SmallVec;
use stratir::builtin::{DenseArrayAttr, VectorType};
use stratir::prelude::*;

use super::AllocaOp;
use super::constants::{int_constant, width_of};
use super::properties::{Borrowed, Plain};
use crate::llvm::{ArrayType, GepNoWrapFlags, PointerType, ScalarOrVector, StructType};

/// The raw index that stands for the next dynamic one.
const DYNAMIC: i64 = i32::MIN as i64;

/// The constants that folding moves into the op. MLIR holds one in 29 bits.
const FOLDED_INDICES: std::ops::Range<i64> = -(1 << 28)..1 << 28;

/// The address of a part of what `base` points to. The first index counts whole elements, and each further one selects
/// within the last. It reads no memory, and is poison if it breaks a promise of its flags.
///
/// Make one with [`Self::with_indices`], and read it with [`Self::indices`].
#[doc(alias = "GEPOp", alias = "GetElementPtrOp")]
#[op(
    "llvm.getelementptr",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    camel_case,
    format = "($no_wrap_flags^)? $base `[` custom<Indices>($dynamic_indices, $raw_constant_indices) `]` attr-dict
              `:` functional-type(operands, results) `,` $element_type"
)]
pub struct GepOp {
    base: Operand<ScalarOrVector<PointerType>>,
    /// The indices that are values.
    dynamic_indices: Vec<Operand<ScalarOrVector<SignlessInteger>>>,
    /// All the indices, with `i32::MIN` for each that is a value.
    raw_constant_indices: Property<Borrowed<Vec<i32>>>,
    /// The type that `base` is taken to point to.
    #[name = "elem_type"]
    element_type: Property<Type>,
    /// The kinds of overflow that make the result poison.
    #[default(GepNoWrapFlags::NONE)]
    no_wrap_flags: Property<Plain<GepNoWrapFlags>>,
    result: OpResult<ScalarOrVector<PointerType>>,
}

/// One index of a [`GepOp`]. It is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GepIndex {
    /// A number that the op holds. The index of a struct's field must be one.
    Constant(i32),
    /// An operand.
    Value(Value),
}

impl From<i32> for GepIndex {
    fn from(index: i32) -> Self {
        Self::Constant(index)
    }
}

impl From<Value> for GepIndex {
    fn from(index: Value) -> Self {
        Self::Value(index)
    }
}

fn merge(raw: impl Iterator<Item = i64> + Clone, mut values: Values<'_>) -> impl Iterator<Item = GepIndex> + Clone {
    raw.map(move |raw| match raw {
        DYNAMIC => GepIndex::Value(values.next().expect("the op is invalid: it lacks an index")),
        constant => GepIndex::Constant(constant as i32),
    })
}

#[track_caller]
fn split(context: &Context, indices: impl IntoIterator<Item = GepIndex>) -> (SmallVec<[Value; 4]>, DenseArrayAttr) {
    let mut values = SmallVec::new();
    let raw = indices.into_iter().map(|index| match index {
        GepIndex::Constant(constant) => {
            assert!(constant != i32::MIN, "a constant index cannot be `i32::MIN`");
            constant.into()
        }
        GepIndex::Value(value) => {
            values.push(value);
            DYNAMIC
        }
    });
    let raw = DenseArrayAttr::from_integers(context, 32, raw);
    (values, raw)
}

impl GepOp {
    /// Starts to describe a new op. Its result has the type of `base`, or is a vector of that if an index is a vector.
    ///
    /// # Panics
    /// If a constant index is `i32::MIN`.
    #[track_caller]
    pub fn with_indices(
        ir: &Ir,
        base: Value,
        element_type: impl Into<Type>,
        indices: impl IntoIterator<Item = impl Into<GepIndex>>,
    ) -> GepOpBuilder {
        let ((values, raw), pointer) = (split(ir, indices.into_iter().map(Into::into)), base.ty(ir));
        let lanes = values.iter().map(|index| index.ty(ir)).find(|ty| ty.is::<VectorType>(ir));
        let vector = lanes.and_then(|lanes| lanes.with_element(ir, pointer.element_or_self(ir)));
        Self::build(base, values, raw, element_type, vector.unwrap_or(pointer))
    }

    /// All its indices, in order.
    pub fn indices(self, ir: &Ir) -> impl Iterator<Item = GepIndex> + Clone {
        merge(self.raw_constant_indices(ir).integers(ir), self.dynamic_indices(ir))
    }

    /// Replaces its indices.
    ///
    /// # Panics
    /// If a constant index is `i32::MIN`.
    #[track_caller]
    pub fn set_indices(self, rewriter: &mut Rewriter<'_>, indices: impl IntoIterator<Item = GepIndex>) {
        let (values, raw) = split(rewriter, indices);
        self.set_dynamic_indices(rewriter, values);
        self.set_raw_constant_indices(rewriter, raw);
    }
}

fn parse_indices(parser: &mut OpParser<'_, '_>) -> Result<(SmallVec<[OperandName; 4]>, DenseArrayAttr)> {
    let (mut names, mut raw) = (SmallVec::new(), SmallVec::<[i64; 8]>::new());
    loop {
        if parser.at("%") {
            names.push(parser.operand()?);
            raw.push(DYNAMIC);
        } else {
            raw.push(parser.integer::<i32>()?.into());
        }
        if !parser.eat(",") {
            return Ok((names, DenseArrayAttr::from_integers(parser.context(), 32, raw)));
        }
    }
}

fn print_indices(printer: &mut OpPrinter<'_>, values: Values<'_>, raw: DenseArrayAttr) {
    printer.separated(merge(raw.integers(printer.ir()), values), |printer, index| match index {
        GepIndex::Constant(constant) => printer.signed(constant.into()),
        GepIndex::Value(value) => printer.value(value),
    });
}

impl Verify for GepOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let raw = self.raw_constant_indices(ir).integers(ir);
        let (wanted, given) = (raw.clone().filter(|&index| index == DYNAMIC).count(), self.dynamic_indices(ir).len());
        if wanted != given {
            let rule = "needs one operand for each dynamic index in `rawConstantIndices`";
            return Err(self.error(ir, format_args!("{rule}: {wanted}, but has {given}")));
        }
        if self.no_wrap_flags(ir) == GepNoWrapFlags::INBOUNDS_FLAG {
            return Err(self.error(ir, "cannot have `inbounds_flag` alone; use `inbounds`"));
        }
        let mut ty = self.element_type(ir);
        for (at, index) in raw.enumerate().skip(1) {
            let refuse =
                |problem| self.error(ir, format_args!("has an index #{at} into {}, {problem}", ty.display(ir)));
            ty = if let Some(structure) = ty.cast::<StructType>(ir) {
                let field = usize::try_from(index).ok().and_then(|index| structure.fields(ir).get(index));
                *field.ok_or_else(|| {
                    refuse(if index == DYNAMIC { "which must be constant" } else { "which has no such field" })
                })?
            } else if let Some(array) = ty.cast::<ArrayType>(ir) {
                array.element_type(ir)
            } else {
                ty.cast::<VectorType>(ir).ok_or_else(|| refuse("which has no parts"))?.element_type(ir)
            };
        }
        Ok(())
    }
}

impl Fold for GepOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (base, raw) = (self.base(ir), self.raw_constant_indices(ir));
        // The path into a stack slot stays, since it tells how the slot can be split.
        let is_path = || raw.len(ir) > 1 && points_into_slot(ir, base);
        if raw.integers(ir).all(|index| index == 0) && base.ty(ir) == self.result(ir).ty(ir) && !is_path() {
            return Folded::to(base);
        }
        // Under `nuw`, a negative index that is widened to 32 bits is poison where addresses are narrower.
        let constant = move |value: Value| {
            let index = int_constant(ir, value).filter(|_| !value.ty(ir).is::<VectorType>(ir))?.to_i64()?;
            let is_safe =
                index >= 0 || width_of(ir, value) >= 32 || !self.no_wrap_flags(ir).contains(GepNoWrapFlags::NUW);
            (is_safe && FOLDED_INDICES.contains(&index)).then_some(GepIndex::Constant(index as i32))
        };
        let (values, mut indices, mut is_simpler) = (self.dynamic_indices(ir), SmallVec::<[_; 4]>::new(), false);
        if values.is_empty() {
            return None;
        }
        for index in merge(raw.integers(ir), values) {
            let folded = if let GepIndex::Value(value) = index { constant(value) } else { None };
            is_simpler |= folded.is_some();
            indices.push(folded.unwrap_or(index));
        }
        if !is_simpler {
            return None;
        }
        Folded::in_place(move |rewriter| self.set_indices(rewriter, indices))
    }
}

/// Whether `pointer` is a few steps from an `llvm.alloca`.
fn points_into_slot(ir: &Ir, pointer: Value) -> bool {
    let bases = std::iter::successors(Some(pointer), |pointer| Some(pointer.defined_by::<GepOp>(ir)?.base(ir)));
    bases.take(8).any(|base| base.defined_by::<AllocaOp>(ir).is_some())
}
