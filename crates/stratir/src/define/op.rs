//! The description of an op, which the macro emits or a dialect that is loaded holds.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::interface::InterfaceTable;
use super::property::PropertyKind;
use super::slot::{Slot, SlotSpace};
use super::{Arity, Bound, Group, Held, Inference};
use crate::constraints::{AnyType, TypeConstraint};
use crate::dynamic::Closures;
use crate::rewrite::Patterns;
use crate::text::{OpParser, OpPrinter, Parser, Printer};
use crate::traits::TraitEntry;
use crate::{Attribute, Context, Op, Result, Type};

/// The attributes that hold the sizes of the fields of operands, and of results.
pub(crate) const SEGMENT_NAMES: [&str; 2] = ["operandSegmentSizes", "resultSegmentSizes"];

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

pub struct ValueField {
    pub name: Held<str>,
    pub arity: Arity,
    pub constraint: &'static Constraint,
    /// A field whose type, after `transform`, this one must have.
    pub tied_to: Inference,
    pub transform: Option<fn(Type, &Context) -> Option<Type>>,
}

pub struct Constraint {
    pub(crate) accepts: fn(Type, &Context) -> bool,
    pub(crate) describe: fn() -> String,
    pub(crate) bound: fn(&Context) -> Bound,
    pub(crate) only: Option<fn(&Context) -> Type>,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Type>,
    pub(crate) print: fn(Type, &mut Printer<'_>),
}

impl Constraint {
    /// Fields share it, since each pointer in a static table takes time when the program starts.
    pub const fn of<C: TypeConstraint>() -> &'static Self {
        &const {
            Self {
                accepts: C::accepts,
                describe: C::describe,
                bound: C::bound,
                only: C::ONLY,
                parse: C::parse,
                print: C::print,
            }
        }
    }
}

pub struct PropertyField {
    pub name: Held<str>,
    pub required: bool,
    /// Whether the custom form shows it in the attribute dictionary.
    pub in_dictionary: bool,
    pub default: Option<fn(&Context) -> Attribute>,
    pub codec: &'static Codec,
}

pub struct Codec {
    pub(crate) accepts: fn(Attribute, &Context) -> bool,
    pub(crate) normalize: Option<fn(Attribute, &Context) -> Attribute>,
    pub(crate) is_flag: bool,
    pub(crate) describe: fn() -> String,
    pub(crate) bound: fn(&Context) -> Bound,
    pub(crate) starts: fn(&Parser<'_>) -> bool,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Attribute>,
    pub(crate) print: fn(Attribute, &mut Printer<'_>),
}

impl Codec {
    pub const fn of<K: PropertyKind>() -> &'static Self {
        &const {
            Self {
                accepts: K::accepts,
                bound: K::bound,
                normalize: K::NORMALIZE,
                is_flag: K::IS_FLAG,
                describe: K::describe,
                starts: K::starts,
                parse: K::parse,
                print: K::print,
            }
        }
    }
}

pub struct SyntaxHooks {
    pub parse: fn(&mut OpParser<'_, '_>) -> Result<()>,
    pub print: fn(Op, &mut OpPrinter<'_>),
}

pub type Step = stratir_format::Step<SyntaxHooks>;
pub type OptionalSteps = stratir_format::OptionalSteps<SyntaxHooks>;

pub enum Syntax {
    Generic,
    Format {
        steps: Held<[Step]>,
        /// How to find the types that the text leaves out, in an order that works.
        inferred: Held<[(Group, Inference)]>,
    },
    Custom(SyntaxHooks),
}

/// Only the last of an op's regions, or of its successors, may be a list.
pub struct Count {
    pub fixed: u8,
    pub more: bool,
}

pub type InferResults = fn(&Context, &crate::interfaces::InferenceInput<'_>) -> Result<Vec<Type>, String>;

pub struct OpDefinition {
    pub name: Held<str>,
    /// What its reference page is made from.
    pub description: Held<str>,
    pub slot: Slot,
    pub operands: Held<[ValueField]>,
    pub results: Held<[ValueField]>,
    pub properties: Held<[PropertyField]>,
    pub regions: Count,
    pub successors: Count,
    /// Whether the length of each operand field is stored, as `operandSegmentSizes`.
    pub operand_segments: bool,
    pub result_segments: bool,
    pub traits: Held<[TraitEntry]>,
    pub syntax: Syntax,
    /// The dialect whose prefix ops directly inside this one may leave out.
    pub default_dialect: &'static str,
    pub infer_results: Option<InferResults>,
    pub add_interfaces: fn(&mut InterfaceTable),
    pub add_patterns: fn(&mut Patterns),
    /// What the hooks of an op that was loaded at run time call.
    pub closures: Option<Box<Closures>>,
}

pub const fn no_patterns(_: &mut Patterns) {}

pub const fn no_interfaces(_: &mut InterfaceTable) {}

impl OpDefinition {
    /// Whether it was loaded at run time, and not made by the macro.
    pub(crate) fn is_loaded(&self) -> bool {
        self.closures.is_some()
    }

    /// An unknown op has one property word, for whatever stood between `<` and `>`.
    pub(crate) fn unregistered() -> &'static Self {
        static UNREGISTERED: OpDefinition = OpDefinition {
            name: Held::Static(""),
            description: Held::Static(""),
            slot: Slot::new(SlotSpace::Op),
            operands: Held::Static(&[]),
            results: Held::Static(&[]),
            properties: Held::Static(&[PropertyField {
                name: Held::Static(""),
                required: false,
                in_dictionary: false,
                default: None,
                codec: Codec::of::<Attribute>(),
            }]),
            regions: Count { fixed: 0, more: true },
            successors: Count { fixed: 0, more: true },
            operand_segments: false,
            result_segments: false,
            traits: Held::Static(&[]),
            syntax: Syntax::Generic,
            default_dialect: "",
            infer_results: None,
            add_interfaces: no_interfaces,
            add_patterns: no_patterns,
            closures: None,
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

    /// `None` for all the operands, or all the results.
    #[inline]
    pub(crate) fn field(&self, group: Group) -> Option<&ValueField> {
        match group {
            Group::Operand(field) => self.operands.get(usize::from(field)),
            Group::Result(field) => self.results.get(usize::from(field)),
            Group::Operands | Group::Results => None,
        }
    }

    pub(crate) fn property_index(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| *property.name == *name && !name.is_empty())
    }
}
