//! What a handle stands for while a pattern runs.

use stratir::prelude::*;
use stratir::text::Printer;

use self::sealed::{List, Single};
pub(crate) use self::sealed::{Sort, Sorts};
use crate::dialect::{AttributeType, OperationType, RangeType, ValueType, element_or_self};

/// How much of a type or an attribute a message shows.
const SHOWN_BYTES: usize = 120;

/// A part of the IR, or a list of such parts. There is a variant for each type of the dialect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Entity {
    /// `!pdl.attribute`
    Attribute(Attribute),
    /// `!pdl.operation`
    Op(Op),
    /// `!pdl.type`
    Type(Type),
    /// `!pdl.value`
    Value(Value),
    /// `!pdl.range<attribute>`
    Attributes(Vec<Attribute>),
    /// `!pdl.range<operation>`
    Ops(Vec<Op>),
    /// `!pdl.range<type>`
    Types(Vec<Type>),
    /// `!pdl.range<value>`
    Values(Vec<Value>),
}

/// One argument or result of a native function: [`Attribute`], [`Op`], [`Type`] or [`Value`], a `Vec` of one of those, or
/// an [`Entity`] for any of them.
pub trait IsEntity: Single {}

/// All the arguments, or all the results, of a native function: one [`IsEntity`], a tuple of up to six, or a
/// `Vec<Entity>` for any number.
pub trait Entities: List {}

impl<T: Single> IsEntity for T {}

impl<T: List> Entities for T {}

pub(crate) mod sealed {
    use super::Entity;

    /// The type of a handle, as the text spells it.
    pub type Sort = &'static str;

    /// The sorts of a list, unless it may be any list. An item is absent if it may be of any sort.
    pub type Sorts = Option<&'static [Option<Sort>]>;

    pub trait Single: Sized + 'static {
        const SORT: Option<Sort>;
        fn from_entity(entity: &Entity) -> Option<Self>;
        fn into_entity(self) -> Entity;
    }

    pub trait List: Sized + 'static {
        const SORTS: Sorts;
        fn from_entities(entities: &[Entity]) -> Option<Self>;
        fn into_entities(self) -> Vec<Entity>;
    }
}

macro_rules! sorts {
    ($($variant:ident($held:ty) = $sort:literal;)*) => {
        impl Entity {
            pub(crate) fn sort(&self) -> Sort {
                match self {
                    $(Self::$variant(_) => $sort,)*
                }
            }
        }

        $(impl Single for $held {
            const SORT: Option<Sort> = Some($sort);

            fn from_entity(entity: &Entity) -> Option<Self> {
                if let Entity::$variant(held) = entity { Some(held.clone()) } else { None }
            }

            fn into_entity(self) -> Entity {
                Entity::$variant(self)
            }
        })*
    };
}

sorts! {
    Attribute(Attribute) = "!pdl.attribute";
    Op(Op) = "!pdl.operation";
    Type(Type) = "!pdl.type";
    Value(Value) = "!pdl.value";
    Attributes(Vec<Attribute>) = "!pdl.range<attribute>";
    Ops(Vec<Op>) = "!pdl.range<operation>";
    Types(Vec<Type>) = "!pdl.range<type>";
    Values(Vec<Value>) = "!pdl.range<value>";
}

/// The sort of what a handle of the type `ty` stands for.
pub(crate) fn sort_of(context: &Context, ty: Type) -> Sort {
    fn either<T: Single>(is_range: bool) -> Option<Sort>
    where
        Vec<T>: Single,
    {
        if is_range { Vec::<T>::SORT } else { T::SORT }
    }
    let (element, is_range) = (element_or_self(context, ty), ty.is::<RangeType>(context));
    let sort = match element {
        _ if element.is::<AttributeType>(context) => either::<Attribute>(is_range),
        _ if element.is::<OperationType>(context) => either::<Op>(is_range),
        _ if element.is::<ValueType>(context) => either::<Value>(is_range),
        _ => either::<Type>(is_range),
    };
    sort.expect("only `Entity` is of any sort")
}

impl Single for Entity {
    const SORT: Option<Sort> = None;

    fn from_entity(entity: &Entity) -> Option<Self> {
        Some(entity.clone())
    }

    fn into_entity(self) -> Entity {
        self
    }
}

impl<T: Single> List for T {
    const SORTS: Sorts = <(T,)>::SORTS;

    fn from_entities(entities: &[Entity]) -> Option<Self> {
        <(T,)>::from_entities(entities).map(|(only,)| only)
    }

    fn into_entities(self) -> Vec<Entity> {
        (self,).into_entities()
    }
}

impl List for Vec<Entity> {
    const SORTS: Sorts = None;

    fn from_entities(entities: &[Entity]) -> Option<Self> {
        Some(entities.to_vec())
    }

    fn into_entities(self) -> Vec<Entity> {
        self
    }
}

macro_rules! tuples {
    ($(($($item:ident: $ty:ident),*))*) => {$(
        impl<$($ty: Single),*> List for ($($ty,)*) {
            const SORTS: Sorts = Some(&[$($ty::SORT),*]);

            fn from_entities(entities: &[Entity]) -> Option<Self> {
                let [$($item),*] = entities else { return None };
                Some(($($ty::from_entity($item)?,)*))
            }

            fn into_entities(self) -> Vec<Entity> {
                let ($($item,)*) = self;
                vec![$($item.into_entity()),*]
            }
        }
    )*};
}

tuples! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
}

impl Entity {
    /// The values that it is: one, a range, or none.
    pub(crate) fn values(&self) -> &[Value] {
        match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::Values(values) => values,
            _ => &[],
        }
    }

    /// As [`Self::values`], for types.
    pub(crate) fn types(&self) -> &[Type] {
        match self {
            Self::Type(ty) => std::slice::from_ref(ty),
            Self::Types(types) => types,
            _ => &[],
        }
    }

    /// As [`Self::values`], for ops.
    pub(crate) fn ops(&self) -> &[Op] {
        match self {
            Self::Op(op) => std::slice::from_ref(op),
            Self::Ops(ops) => ops,
            _ => &[],
        }
    }

    /// The op behind a handle that the verifier has shown to be of one.
    pub(crate) fn op(&self) -> Op {
        self.ops()[0]
    }

    /// The start of its text, if it is of a sort that can be a constant.
    pub(crate) fn brief(&self, context: &Context) -> Option<String> {
        let text = match self {
            Self::Attribute(attribute) => attribute.display(context).to_string(),
            Self::Type(ty) => ty.display(context).to_string(),
            Self::Types(types) => {
                Printer::render(context, |printer| printer.list("[", "]", types.clone(), Printer::ty))
            }
            _ => return None,
        };
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        Some(if shown.len() < text.len() { format!("{shown}...") } else { text })
    }
}
