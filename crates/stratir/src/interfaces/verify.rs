//! An op's own rules.

use smallvec::SmallVec;

use crate::define::{Inference, OpDefinition};
use crate::ir::field::{field_range, property_type};
use crate::{Attribute, Context, Ir, Op, OpState, Result, Type, interface};

/// Rules that the op's fields and traits cannot state.
#[interface(op)]
pub trait Verify {
    /// Checks the op. Its fields, its traits and the ops around it are already checked; the ops inside it, and the
    /// symbols that it names, are not.
    fn verify_op(self, ir: &Ir) -> Result<()>;
}

/// Rules about the ops inside an op.
#[interface(op)]
pub trait VerifyRegions {
    /// Checks the op, after all that is inside it.
    fn verify_regions(self, ir: &Ir) -> Result<()>;
}

/// Rules about the symbols that an op names.
#[interface(op)]
#[doc(alias = "SymbolUserOpInterface")]
pub trait SymbolUser {
    /// Checks the op against those symbols. Their own fields are already checked. Their bodies may be lent to
    /// another thread, so ask [`Op::can_read_regions`] before reading them.
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()>;
}

/// Works out all of an op's result types, so that neither its text nor its builder need give them. The verifier
/// checks that they are the ones it has. List it in `implements(...)`.
#[doc(alias = "InferTypeOpInterface")]
pub trait InferResultTypes:
    crate::define::expansion::Declares<{ stratir_macros::name_hash!(InferResultTypes) }>
{
    /// The result types, or why there are none. The input is not yet verified.
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String>;
}

/// What is known of an op before its results are.
pub struct InferenceInput<'a> {
    definition: &'a OpDefinition,
    operand_types: SmallVec<[Type; 4]>,
    words: &'a [u32],
}

impl<'a> InferenceInput<'a> {
    #[track_caller]
    pub(crate) fn of_state(ir: &'a Ir, state: &'a OpState) -> Self {
        let mut operand_types = SmallVec::new();
        for operand in &state.operands {
            operand_types.push(operand.ty(ir));
        }
        Self { definition: &state.kind.info(ir).definition, operand_types, words: &state.words }
    }

    pub(crate) fn of_op(ir: &'a Ir, op: Op) -> Self {
        Self {
            definition: &op.info(ir).definition,
            operand_types: op.operands(ir).types().collect(),
            words: op.words(ir),
        }
    }

    pub(crate) fn definition(&self) -> &'a OpDefinition {
        self.definition
    }

    /// The type of the operand or property that a result is tied to.
    pub(crate) fn source_type(&self, context: &Context, source: Inference) -> Option<Type> {
        match source {
            Inference::Operand(field) => {
                let segments = &self.words[self.definition.operand_segment_words()];
                let range = field_range(&self.definition.operands, segments, self.operand_types.len(), field.into());
                self.operand_types.get(range)?.first().copied()
            }
            Inference::Property(index) => property_type(context, Attribute::from_word(self.words[usize::from(index)])?),
            Inference::None | Inference::Constraint | Inference::Result(_) => None,
        }
    }

    /// The type of each operand.
    pub fn operand_types(&self) -> &[Type] {
        &self.operand_types
    }

    /// The property of this name, if it is set.
    pub fn property(&self, name: &str) -> Option<Attribute> {
        Attribute::from_word(self.words[self.definition.property_index(name)?])
    }
}

impl std::fmt::Debug for InferenceInput<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("InferenceInput").finish_non_exhaustive()
    }
}
