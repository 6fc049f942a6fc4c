//! Dense and sparse elements.
//!
//! The type comes after the literal. So the literal is skimmed for its shape, the type is read, and the literal is
//! read again, straight into packed bytes.

use super::Parser;
use super::numbers::{Literal, Notation};
use crate::builtin::{ComplexType, DenseElementsAttr, DenseStringElementsAttr, IndexType, IntegerType};
use crate::builtin::{RankedTensorType, Signedness, SparseElementsAttr, push_bits};
use crate::num::FloatFormat;
use crate::{Attribute, Result, Type};

/// What skimming a literal finds.
struct Outline {
    start: usize,
    /// The length of the lists at each depth. It is empty for a splat.
    shape: Vec<i64>,
    /// How many numbers, booleans and strings there are.
    scalars: usize,
}

impl Outline {
    fn empty(start: usize) -> Self {
        Self { start, shape: Vec::new(), scalars: 0 }
    }
}

impl Parser<'_> {
    /// Reads what follows `dense`.
    pub(super) fn dense_elements(&mut self, known_type: Option<Type>) -> Result<Attribute> {
        let start = self.at;
        self.expect("<")?;
        let outline = if self.at(">") { Outline::empty(self.at) } else { self.skim()? };
        self.expect(">")?;
        let ty = self.elements_type(start, known_type)?;
        self.reread(start, &outline, ty)
    }

    /// Reads what follows `sparse`.
    pub(super) fn sparse_elements(&mut self, known_type: Option<Type>) -> Result<Attribute> {
        let (context, start) = (self.context, self.at);
        self.expect("<")?;
        let (mut indices, mut values) = (Outline::empty(self.at), Outline::empty(self.at));
        if self.at("\"") {
            return Err(self.expected("the indices of the elements"));
        } else if !self.at(">") {
            indices = self.skim()?;
            self.expect(",")?;
            values = self.skim()?;
        }
        self.expect(">")?;
        let ty = self.elements_type(start, known_type)?;
        let rank = ty.ranked_shape(context).map_or(0, <[_]>::len) as i64;
        let implied = [indices.scalars.min(1) as i64, rank];
        let index_shape = if indices.shape.is_empty() { &implied[..] } else { &indices.shape };
        let value_shape = if values.shape.is_empty() { &index_shape[..1] } else { &values.shape };
        let mut read = |outline, shape: &[i64], element: Type| {
            let tensor = RankedTensorType::try_new(context, shape.iter().copied(), element, None);
            let tensor = tensor.map_err(|problem| self.error_at(start, problem))?;
            self.reread(start, outline, tensor.into())
        };
        let indices = read(&indices, index_shape, IntegerType::signless(context, 64).into())?;
        let values = read(&values, value_shape, ty.element_or_self(context))?;
        let indices = indices.cast::<DenseElementsAttr>(context).expect("elements of `i64` are numbers");
        let sparse = SparseElementsAttr::try_new(context, ty, indices, values);
        sparse.map(Attribute::from).map_err(|problem| self.error_at(start, problem))
    }

    fn elements_type(&mut self, start: usize, known: Option<Type>) -> Result<Type> {
        let ty = self.trailing_type(known)?.ok_or_else(|| self.expected("`:` and the type of the elements"))?;
        let problem = "elements need a vector, tensor or memref of known shape";
        ty.element_count(self.context).map(|_| ty).ok_or_else(|| self.error_at(start, problem))
    }

    /// Checks the syntax of one element or of nested lists of them, and measures the lists.
    fn skim(&mut self) -> Result<Outline> {
        const UNKNOWN: i64 = -1;
        let uneven = |parser: &Self| parser.error("the lists at one depth must all have the same shape");
        // The items so far of each list that is open.
        let (mut outline, mut open, mut rank) = (Outline::empty(self.at), Vec::new(), None);
        loop {
            while self.eat("[") {
                open.push(0);
            }
            if open.last() != Some(&0) || self.peek() != b']' {
                outline.scalars += self.skim_element()?;
                let Some(items) = open.last_mut() else { return Ok(outline) };
                *items += 1;
            }
            if *rank.get_or_insert(open.len()) != open.len() {
                return Err(uneven(self));
            }
            if outline.shape.is_empty() {
                outline.shape = vec![UNKNOWN; open.len()];
            }
            while !self.eat(",") {
                if !self.eat("]") {
                    return Err(self.expected("`,` or `]`"));
                }
                let items = open.pop().unwrap_or_default();
                if ![UNKNOWN, items].contains(&std::mem::replace(&mut outline.shape[open.len()], items)) {
                    return Err(uneven(self));
                }
                let Some(items) = open.last_mut() else { return Ok(outline) };
                *items += 1;
            }
        }
    }

    /// Skips a scalar or a complex number, and gives the number of scalars in it.
    #[inline]
    fn skim_element(&mut self) -> Result<usize> {
        if !self.eat("(") {
            return self.skim_scalar().map(|()| 1);
        }
        for after in [",", ")"] {
            self.skim_scalar()?;
            self.expect(after)?;
        }
        Ok(2)
    }

    #[inline]
    fn skim_scalar(&mut self) -> Result<()> {
        match self.peek() {
            b'0'..=b'9' | b'-' => self.literal().map(drop),
            b'"' => self.string().map(drop),
            _ if self.eat("true") || self.eat("false") => Ok(()),
            _ => Err(self.expected("a number, a boolean or a string")),
        }
    }

    /// Moves to the next scalar of a literal that has been skimmed.
    #[inline]
    fn skip_to_scalar(&mut self) {
        while matches!(self.peek(), b',' | b'[' | b']' | b'(' | b')') {
            self.advance_to(self.at + 1);
        }
    }

    /// Reads a skimmed literal as elements of `ty`, and comes back to where the parser was.
    fn reread(&mut self, start: usize, outline: &Outline, ty: Type) -> Result<Attribute> {
        let (context, resume) = (self.context, self.at);
        if !outline.shape.is_empty() && ty.ranked_shape(context) != Some(&outline.shape) {
            let shown = &outline.shape[..outline.shape.len().min(16)];
            let problem = format_args!("lists of the shape {shown:?} do not fit {}", ty.display(context));
            return Err(self.error_at(start, problem));
        }
        let element = ty.element_or_self(context);
        let complex = element.cast::<ComplexType>(context);
        let (scalar, parts) = complex.map_or((element, 1), |complex| (complex.element_type(context), 2));
        self.at = outline.start;
        let elements = match scalar.scalar_width(context) {
            None => DenseStringElementsAttr::from_strings(context, ty, self.strings(outline)?).map(Attribute::from),
            Some(_) if self.peek() == b'"' => {
                DenseElementsAttr::from_raw(context, ty, self.hex_string()?).map(Attribute::from)
            }
            Some(_)
                if !outline.shape.is_empty()
                    && ty.element_count(context).and_then(|count| count.checked_mul(parts))
                        != Some(outline.scalars as u64) =>
            {
                Err("elements are pairs in parentheses if, and only if, their type is complex".into())
            }
            Some(_) => DenseElementsAttr::from_bytes(context, ty, self.numbers(outline, scalar)?).map(Attribute::from),
        };
        self.at = resume;
        elements.map_err(|problem| self.error_at(start, problem))
    }

    fn strings(&mut self, outline: &Outline) -> Result<Vec<Vec<u8>>> {
        let mut next = || {
            self.skip_to_scalar();
            Ok(self.string()?.into_owned())
        };
        (0..outline.scalars).map(|_| next()).collect()
    }

    fn numbers(&mut self, outline: &Outline, scalar: Type) -> Result<Vec<u8>> {
        let context = self.context;
        let (format, width) = (scalar.float_format(context), scalar.scalar_width(context).unwrap_or_default());
        let (size, range) = (width.div_ceil(8).max(1) as usize, SmallRange::of(self, scalar));
        let mut bytes = Vec::with_capacity(outline.scalars * size.min(16));
        for _ in 0..outline.scalars {
            self.skip_to_scalar();
            if width == 1 && matches!(self.peek(), b't' | b'f') {
                bytes.push((self.eat_keyword() == Some("true")).into());
                continue;
            }
            let literal = self.literal()?;
            match format {
                Some(format) => {
                    let bits = match native_float(literal, format) {
                        Some(bits) => bits.into(),
                        None => self.literal_to_float(literal, format)?.bits(),
                    };
                    bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
                }
                None => match range.and_then(|range| range.bits(literal)) {
                    Some(bits) => bytes.extend_from_slice(&bits.to_le_bytes()[..size]),
                    None => push_bits(&mut bytes, &self.literal_to_int(literal, scalar)?),
                },
            }
        }
        Ok(bytes)
    }

    /// Reads `"0x..."`, with two digits for each byte.
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let (start, text) = (self.at, self.string()?);
        // The library takes the prefix, but does not insist on it.
        let bytes = text.starts_with(b"0x").then(|| const_hex::decode(&*text).ok()).flatten();
        let problem = "this string must be `0x` and then pairs of hexadecimal digits";
        bytes.ok_or_else(|| self.error_at(start, problem))
    }
}

/// The literals that an integer type of at most 64 bits takes.
#[derive(Clone, Copy)]
struct SmallRange {
    mask: u64,
    most_positive: u64,
    most_negative: u64,
}

impl SmallRange {
    fn of(parser: &Parser<'_>, ty: Type) -> Option<Self> {
        let context = parser.context;
        let mask = u64::MAX >> (64 - ty.int_width(context).filter(|width| (1..=64).contains(width))?);
        let signedness = ty.cast::<IntegerType>(context).map(|integer| integer.signedness(context));
        let is_signed = signedness == Some(Signedness::Signed) || ty.is::<IndexType>(context);
        Some(Self {
            mask,
            most_positive: if is_signed { mask / 2 } else { mask },
            most_negative: if signedness == Some(Signedness::Unsigned) { 0 } else { mask / 2 + 1 },
        })
    }

    /// The bits of a decimal literal that is plainly in range. The general path decides about all others.
    #[inline]
    fn bits(self, literal: Literal<'_>) -> Option<u64> {
        if literal.notation != Notation::Decimal || literal.digits.len() > 19 {
            return None;
        }
        let magnitude = literal.digits.bytes().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
        match literal.is_negative {
            true => (1..=self.most_negative).contains(&magnitude).then(|| magnitude.wrapping_neg() & self.mask),
            false => (magnitude <= self.most_positive).then_some(magnitude),
        }
    }
}

/// The bits of a decimal `f32` or `f64`.
#[inline]
fn native_float(literal: Literal<'_>, format: FloatFormat) -> Option<u64> {
    let magnitude = match (literal.notation, format) {
        (Notation::Float, FloatFormat::F32) => literal.digits.parse::<f32>().ok()?.to_bits().into(),
        (Notation::Float, FloatFormat::F64) => literal.digits.parse::<f64>().ok()?.to_bits(),
        _ => return None,
    };
    Some(magnitude | u64::from(literal.is_negative) << (format.width() - 1))
}
