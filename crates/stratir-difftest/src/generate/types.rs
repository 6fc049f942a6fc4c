//! The types of random programs.

use std::fmt::{self, Display};

use super::buffer::{Buffer, Layout};
use crate::random::Random;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    Int(u32),
    Index,
    Float(u32),
    Struct(Vec<Ty>),
    Array(usize, Box<Ty>),
    Pointer(Box<Ty>),
    MemRef(Box<Buffer>),
    Vector(usize, Box<Ty>),
}

pub(super) const BOOL: Ty = Ty::Int(1);
pub(super) const I32: Ty = Ty::Int(32);

pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Ty {
    pub(super) fn integer(random: &mut Random) -> Self {
        random.pick(&[I32, I32, I32, I32, Self::Int(8), Self::Int(8), Self::Int(64), Self::Index, BOOL])
    }

    pub(super) fn scalar(random: &mut Random) -> Self {
        if random.one_in(8) { Self::Float(random.pick(&[32, 64])) } else { Self::integer(random) }
    }

    /// A scalar, or an aggregate of at most `depth` levels.
    pub(super) fn stored(random: &mut Random, depth: usize) -> Self {
        match random.below(3) {
            0 if depth > 0 => Self::Struct((0..1 + random.below(3)).map(|_| Self::stored(random, depth - 1)).collect()),
            1 if depth > 0 => Self::Array(1 + random.below(3), Self::stored(random, depth - 1).into()),
            _ => Self::scalar(random),
        }
    }

    /// A memref or, unless it must be portable, a pointer.
    pub(super) fn address(random: &mut Random, is_portable: bool) -> Self {
        if !is_portable && !random.one_in(3) {
            return Self::Pointer(Self::stored(random, 2).into());
        }
        let mut buffer = Buffer::plain(random.pick(&[vec![], vec![1], vec![3], vec![2, 2]]), Self::scalar(random));
        if random.one_in(5) {
            buffer.is_hidden.fill(true);
            buffer.layout = Some(Layout::unknown(buffer.sizes.len()));
        }
        buffer.into()
    }

    pub(super) fn vector(random: &mut Random) -> Self {
        Self::Vector(random.pick(&[1, 2, 2, 3, 4]), Self::scalar(random).into())
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Index | Self::Float(_))
    }

    pub(super) fn is_address(&self) -> bool {
        matches!(self, Self::Pointer(_) | Self::MemRef(..))
    }

    /// The width of a scalar.
    pub(super) fn width(&self) -> u32 {
        if let Self::Int(width) | Self::Float(width) = self { *width } else { 64 }
    }

    /// The elements of an aggregate.
    pub(super) fn parts(&self) -> Vec<Self> {
        match self {
            Self::Struct(fields) => fields.clone(),
            Self::Array(count, element) => vec![Self::clone(element); *count],
            _ => Vec::new(),
        }
    }

    /// An attribute of this scalar or aggregate type.
    pub(super) fn literal(&self, random: &mut Random) -> String {
        match self {
            Self::Int(_) | Self::Index => format!("{} : {self}", random.integer(self.width())),
            Self::Float(width) => {
                let value = random.pick(&[0.0, -0.0, 1.0, 1.0, -1.0, 0.1, 2.5, 1e30, f64::INFINITY, f64::NAN]);
                let bits = if *width == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
                format!("0x{bits:X} : {self}")
            }
            Self::Vector(lanes, element) => {
                let number = |_| element.literal(random).replace(&format!(" : {element}"), "");
                format!("dense<[{}]> : {self}", list((0..*lanes).map(number)))
            }
            _ => format!("[{}]", list(self.parts().iter().map(|part| part.literal(random)))),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Index => f.write_str("index"),
            Self::Float(width) => write!(f, "f{width}"),
            Self::Struct(fields) => write!(f, "!memory.struct<{}>", list(fields)),
            Self::Array(count, element) => write!(f, "!memory.array<{count} x {element}>"),
            Self::Pointer(pointee) => write!(f, "!memory.ptr<{pointee}, local>"),
            Self::MemRef(buffer) => buffer.fmt(f),
            Self::Vector(lanes, element) => write!(f, "vector<{lanes}x{element}>"),
        }
    }
}
