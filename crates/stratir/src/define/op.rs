//! The static description of an op.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::format::Step;
use super::interface::InterfaceTable;
use super::property::PropertyKind;
use super::slot::{Slot, SlotSpace};
use crate::constraints::{AnyType, TypeConstraint};
use crate::rewrite::Patterns;
use crate::text::{OpParser, OpPrinter, Parser, Printer};
use crate::traits::TraitEntry;
use crate::{Attribute, Context, Op, Result, Type};

/// The handle of one kind of op, such as [`ModuleOp`](crate::builtin::ModuleOp). The [`op`](crate::op) macro
/// implements it.
pub trait OpHandle: Copy + Debug + Eq + Hash + Into<Op> + 'static {
    /// The full name, with its dialect's prefix.
    const NAME: &'static str;
    #[doc(hidden)]
    fn definition() -> &'static OpDefinition;
    #[doc(hidden)]
    fn from_unchecked(op: Op) -> Self;
}

/// The syntax of an op declared with `format = custom`.
pub trait OpSyntax: OpHandle {
    /// Reads what follows the op's name.
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()>;

    /// Writes what follows the op's name, starting with a space.
    fn print(self, printer: &mut OpPrinter<'_>);
}

/// Declares an operand whose type meets the constraint `C`.
#[derive(Debug)]
pub struct Operand<C = AnyType>(PhantomData<C>);

/// Declares a result whose type meets the constraint `C`.
#[derive(Debug)]
pub struct OpResult<C = AnyType>(PhantomData<C>);

/// Declares an attribute that belongs to the op's definition, of the [`PropertyKind`] `K`.
#[derive(Debug)]
pub struct Property<K = Attribute>(PhantomData<K>);

/// Declares a block to which a terminator may pass control.
#[derive(Debug)]
pub struct Successor(());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Many,
    /// Several lists, whose lengths are in the property at this index.
    Groups(u8),
}

/// Where a type comes from when neither the text nor the builder gives it.
#[derive(Clone, Copy)]
pub enum Inference {
    None,
    /// The one type that the constraint allows.
    Constraint,
    Operand(u8),
    Result(u8),
    Property(u8),
}

pub struct ValueField {
    pub name: &'static str,
    pub arity: Arity,
    pub constraint: Constraint,
    /// A field whose type, after `transform`, this one must have.
    pub tied_to: Inference,
    pub transform: Option<fn(Type, &Context) -> Option<Type>>,
}

pub struct Constraint {
    pub(crate) accepts: fn(Type, &Context) -> bool,
    pub(crate) describe: fn() -> String,
    pub(crate) only: Option<fn(&Context) -> Type>,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Type>,
    pub(crate) print: fn(Type, &mut Printer<'_>),
}

impl Constraint {
    pub const fn of<C: TypeConstraint>() -> Self {
        Self { accepts: C::accepts, describe: C::describe, only: C::ONLY, parse: C::parse, print: C::print }
    }
}

pub struct PropertyField {
    pub name: &'static str,
    pub required: bool,
    /// Whether the custom form shows it in the attribute dictionary.
    pub in_dictionary: bool,
    pub default: Option<fn(&Context) -> Attribute>,
    pub codec: Codec,
}

pub struct Codec {
    pub(crate) accepts: fn(Attribute, &Context) -> bool,
    pub(crate) normalize: Option<fn(Attribute, &Context) -> Attribute>,
    pub(crate) is_flag: bool,
    pub(crate) describe: fn() -> String,
    pub(crate) starts: fn(&Parser<'_>) -> bool,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Attribute>,
    pub(crate) print: fn(Attribute, &mut Printer<'_>),
}

impl Codec {
    pub const fn of<K: PropertyKind>() -> Self {
        Self {
            accepts: K::accepts,
            normalize: K::NORMALIZE,
            is_flag: K::IS_FLAG,
            describe: K::describe,
            starts: K::starts,
            parse: K::parse,
            print: K::print,
        }
    }
}

pub enum Syntax {
    Generic,
    Format {
        steps: &'static [Step],
        /// How to find the types that the text leaves out, in an order that works.
        inferred: &'static [(super::Group, Inference)],
    },
    Custom {
        parse: fn(&mut OpParser<'_, '_>) -> Result<()>,
        print: fn(Op, &mut OpPrinter<'_>),
    },
}

/// Only the last of an op's regions, or of its successors, may be a list.
pub struct Count {
    pub fixed: u8,
    pub more: bool,
}

pub type InferResults = fn(&Context, &crate::interfaces::InferenceInput<'_>) -> Result<Vec<Type>, String>;

pub struct OpDefinition {
    pub name: &'static str,
    /// What its reference page is made from.
    pub description: &'static str,
    pub slot: Slot,
    pub operands: &'static [ValueField],
    pub results: &'static [ValueField],
    pub properties: &'static [PropertyField],
    pub regions: Count,
    pub successors: Count,
    /// Whether the length of each operand field is stored, as `operandSegmentSizes`.
    pub operand_segments: bool,
    pub result_segments: bool,
    pub traits: &'static [TraitEntry],
    pub syntax: Syntax,
    /// The dialect whose prefix ops directly inside this one may leave out.
    pub default_dialect: &'static str,
    pub infer_results: Option<InferResults>,
    pub add_interfaces: fn(&mut InterfaceTable),
    pub add_patterns: fn(&mut Patterns),
}

pub const fn no_patterns(_: &mut Patterns) {}

pub const fn no_interfaces(_: &mut InterfaceTable) {}

impl OpDefinition {
    /// An unknown op has one property word, for whatever stood between `<` and `>`.
    pub(crate) fn unregistered() -> &'static Self {
        static UNREGISTERED: OpDefinition = OpDefinition {
            name: "",
            description: "",
            slot: Slot::new(SlotSpace::Op),
            operands: &[],
            results: &[],
            properties: &[PropertyField {
                name: "",
                required: false,
                in_dictionary: false,
                default: None,
                codec: Codec::of::<Attribute>(),
            }],
            regions: Count { fixed: 0, more: true },
            successors: Count { fixed: 0, more: true },
            operand_segments: false,
            result_segments: false,
            traits: &[],
            syntax: Syntax::Generic,
            default_dialect: "",
            infer_results: None,
            add_interfaces: no_interfaces,
            add_patterns: no_patterns,
        };
        &UNREGISTERED
    }

    /// An op's words are its properties, then these, then [`Self::result_segment_words`].
    #[inline]
    pub(crate) fn operand_segment_words(&self) -> std::ops::Range<usize> {
        let start = self.properties.len();
        start..start + if self.operand_segments { self.operands.len() } else { 0 }
    }

    #[inline]
    pub(crate) fn result_segment_words(&self) -> std::ops::Range<usize> {
        let start = self.operand_segment_words().end;
        start..start + if self.result_segments { self.results.len() } else { 0 }
    }

    #[inline]
    pub(crate) fn word_count(&self) -> usize {
        self.result_segment_words().end
    }

    /// The words that hold the segment sizes with this attribute name.
    pub(crate) fn segment_words(&self, name: &str) -> Option<std::ops::Range<usize>> {
        match name {
            "operandSegmentSizes" | "operand_segment_sizes" if self.operand_segments => {
                Some(self.operand_segment_words())
            }
            "resultSegmentSizes" | "result_segment_sizes" if self.result_segments => Some(self.result_segment_words()),
            _ => None,
        }
    }

    pub(crate) fn property_index(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name && !name.is_empty())
    }
}
