//! Descriptions of ops that are yet to be created.

use smallvec::SmallVec;

use super::{Block, Ir, Location, Op, Value};
use crate::builtin::{DenseArrayAttr, DictionaryAttr, NamedAttribute, StringAttr};
use crate::context::OpInfo;
use crate::define::{OpDefinition, SEGMENT_NAMES};
use crate::traits::flag;
use crate::{Attribute, Context, OpKind, Type};

/// Something that [`Rewriter::create`](crate::Rewriter::create) can make an op from: the builder that
/// `SomeOp::build` returns, or an [`OpState`].
pub trait Build {
    /// The handle of the new op.
    type Op: Copy + Into<Op>;

    /// The description with no Rust type, and with any result types that were left out filled in.
    fn into_state(self, ir: &Ir) -> OpState;

    /// As [`Self::into_state`], into a state that is [empty](OpState::empty). Moving a state that was just written
    /// would take longer than creating the op.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    fn store_in(self, ir: &Ir, state: &mut OpState)
    where
        Self: Sized,
    {
        *state = self.into_state(ir);
    }

    #[doc(hidden)]
    fn wrap(op: Op) -> Self::Op;
}

/// All that is needed to create an op of any kind. Its regions start empty.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse("")?;
/// let state = OpState::new(ir, stratir::OpKind::named(ir, "toy.read"))
///     .result_types([ir.parse_type("f32")?])
///     .attribute(ir, "port", ir.parse_attribute("7")?);
/// let end = InsertPoint::End(module.body(ir));
/// let read = Rewriter::new(ir).set_insertion_point(end).create(state);
/// assert_eq!(read.display(ir).to_string(), r#"%0 = "toy.read"() {port = 7 : i64} : () -> f32"#);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OperationState")]
#[derive(Clone, Debug)]
#[must_use]
pub struct OpState {
    pub(crate) kind: OpKind,
    pub(crate) operands: SmallVec<[Value; 4]>,
    pub(crate) result_types: SmallVec<[Type; 4]>,
    pub(crate) successors: SmallVec<[Block; 2]>,
    pub(crate) words: SmallVec<[u32; 16]>,
    pub(crate) attributes: Option<DictionaryAttr>,
    pub(crate) region_count: u32,
}

impl OpState {
    /// An op with as many regions as its definition requires, and nothing else.
    #[inline]
    #[track_caller]
    pub fn new(context: &Context, kind: OpKind) -> Self {
        let mut state = Self::empty();
        state.start(kind, &kind.info(context).definition);
        state
    }

    /// One that is yet to be [started](Self::start).
    #[inline]
    pub(crate) fn empty() -> Self {
        Self {
            kind: OpKind::NONE,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            successors: SmallVec::new(),
            words: SmallVec::new(),
            attributes: None,
            region_count: 0,
        }
    }

    #[inline]
    pub(super) fn start(&mut self, kind: OpKind, definition: &OpDefinition) {
        self.kind = kind;
        self.region_count = definition.regions.fixed.into();
        for _ in 0..definition.word_count() {
            self.words.push(0);
        }
    }

    /// A description of `op` without the contents of its regions, to create a changed copy from.
    #[doc(alias = "MaterializableOp")]
    #[track_caller]
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        let record = ir.op_record(op).1;
        Self {
            kind: record.kind,
            operands: op.operands(ir).collect(),
            result_types: op.results(ir).types().collect(),
            successors: op.successors(ir).collect(),
            words: SmallVec::from_slice(op.words(ir)),
            attributes: record.attributes,
            region_count: record.region_count,
        }
    }

    /// Replaces the operands.
    pub fn operands(self, operands: impl IntoIterator<Item = Value>) -> Self {
        Self { operands: operands.into_iter().collect(), ..self }
    }

    /// Replaces the types of the results.
    pub fn result_types(self, types: impl IntoIterator<Item = Type>) -> Self {
        Self { result_types: types.into_iter().collect(), ..self }
    }

    /// Replaces the successors.
    pub fn successors(self, successors: impl IntoIterator<Item = Block>) -> Self {
        Self { successors: successors.into_iter().collect(), ..self }
    }

    /// Sets the number of regions.
    pub fn regions(self, count: usize) -> Self {
        Self { region_count: count as u32, ..self }
    }

    /// Sets the property of this name or, if the op's definition has none, a discardable attribute.
    ///
    /// # Panics
    /// If the name is that of the segment sizes, and the value is not an array with a size for each field.
    #[track_caller]
    pub fn attribute(mut self, context: &Context, name: &str, value: impl Into<Attribute>) -> Self {
        let entry = NamedAttribute::new(StringAttr::new(context, name), value.into());
        context.interner.check(entry.value().0);
        if !store_inherent(context, self.kind.info(context), &mut self.words, entry)
            .unwrap_or_else(|error| panic!("{error}"))
        {
            self.attributes = DictionaryAttr::edited(context, self.attributes, name, Some(entry.value()));
        }
        self
    }

    /// Sets the property that each entry names, and makes the other entries the discardable attributes. It fails if
    /// they give segment sizes that do not suit the op.
    pub fn attributes(mut self, context: &Context, dictionary: DictionaryAttr) -> Result<Self, String> {
        let mut discardable = Vec::new();
        for &entry in dictionary.entries(context) {
            if !store_inherent(context, self.kind.info(context), &mut self.words, entry)? {
                discardable.push(entry);
            }
        }
        self.attributes = (!discardable.is_empty()).then(|| DictionaryAttr::new(context, discardable));
        Ok(self)
    }
}

/// Stores `entry` among an op's words if its definition declares that name, and says whether it did.
#[inline]
pub(crate) fn store_inherent(
    context: &Context,
    info: &OpInfo,
    words: &mut [u32],
    entry: NamedAttribute,
) -> Result<bool, String> {
    if info.has(flag::UNREGISTERED) {
        return Ok(false);
    }
    if let Some(index) = info.properties(context).iter().position(|property| property.name == entry.name()) {
        words[index] = Attribute::word(Some(entry.value()));
        return Ok(true);
    }
    let name = entry.name().as_str(context);
    // MLIR knows the old spellings of the names only for ops that had them.
    let is_known = !info.has(flag::IN_DICTIONARY) || SEGMENT_NAMES.contains(&name);
    let Some(segments) = info.definition.segment_words(name).filter(|_| is_known) else { return Ok(false) };
    let sizes = entry.value().cast::<DenseArrayAttr>(context);
    let sizes = sizes
        .filter(|sizes| sizes.element_type(context).is_signless(context, 32) && sizes.len(context) == segments.len());
    let sizes = sizes.ok_or_else(|| format!("`{name}` must be an `array<i32: ...>` of {} sizes", segments.len()))?;
    words[segments].iter_mut().zip(sizes.integers(context)).for_each(|(word, size)| *word = size as u32);
    Ok(true)
}

impl Build for OpState {
    type Op = Op;

    #[inline]
    fn into_state(self, _: &Ir) -> OpState {
        self
    }

    #[inline]
    fn wrap(op: Op) -> Op {
        op
    }
}

const _: () = assert!(size_of::<Location>() == 8);
