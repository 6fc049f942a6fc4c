//! Constants. Those that an attribute can spell become one, and the rest are built by ops in the entry block.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr, RankedTensorType, StringAttr};
use stratir::builtin::{SymbolRefAttr, VectorType};
use stratir::num::{Float, FloatFormat, Int};
use stratir::rewrite::InsertPoint;
use stratir::{Attribute, Build, Context, Type, Value, with_stack};
use stratir_dialect_llvm::llvm::*;

use super::body::Body;
use super::scanner::{Parsed, Scanner, ascii, decimal, fault};

/// Arrays with more dimensions than this are built by ops.
const MAX_DENSE_RANK: usize = 8;

/// A constant whose type is known from elsewhere.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Constant {
    /// The bits of an integer or a float.
    Number(Int),
    Zero,
    Undef,
    Poison,
    Symbol(StringAttr),
    /// A string, dense elements, or an array of numbers or of such arrays.
    Data(Attribute),
    Built(Value),
}

impl Constant {
    fn is_zero(&self) -> bool {
        matches!(self, Self::Zero) || matches!(self, Self::Number(bits) if bits.is_zero())
    }

    /// It as the `value` of a constant op or of a global, if it can be that.
    pub(super) fn to_attribute(&self, context: &Context, ty: Type) -> Option<Attribute> {
        match self {
            Self::Number(bits) => Some(match ty.float_format(context) {
                Some(format) => FloatAttr::new(context, Float::from_bits(format, bits.to_u128()?)).into(),
                None => IntegerAttr::new(context, ty, bits.clone()).into(),
            }),
            Self::Zero => {
                let (shaped, size) = dense_type(context, ty)?;
                DenseElementsAttr::from_bytes(context, shaped, vec![0; size]).ok().map(Attribute::from)
            }
            Self::Data(data) => Some(*data),
            _ => None,
        }
    }
}

/// The type of dense elements that fill `ty`, and the bytes in each.
fn dense_type(context: &Context, mut ty: Type) -> Option<(Type, usize)> {
    if ty.is::<VectorType>(context) {
        return Some((ty, ty.element_or_self(context).scalar_width(context)?.div_ceil(8) as usize));
    }
    let mut shape = SmallVec::<[i64; 4]>::new();
    while let Some(array) = ty.cast::<ArrayType>(context).filter(|_| shape.len() < MAX_DENSE_RANK) {
        shape.push(i64::try_from(array.length(context)).ok().filter(|&length| length > 0)?);
        ty = array.element_type(context);
    }
    let element = ty.element_or_self(context);
    let size = element.scalar_width(context).filter(|_| !shape.is_empty())?.div_ceil(8) as usize;
    let shaped: Type = match ty.cast::<VectorType>(context) {
        Some(vector) if vector.is_scalable(context) => return None,
        Some(vector) => VectorType::fixed(context, &[&shape[..], vector.shape(context)].concat(), element).into(),
        None => RankedTensorType::new(context, shape, element, None).into(),
    };
    let count = shaped.ranked_shape(context)?.iter().try_fold(size as i64, |count, &length| count.checked_mul(length));
    count.map(|_| (shaped, size))
}

/// The elements as one dense attribute, unless that takes more than `budget` bytes.
fn to_dense(context: &Context, ty: Type, elements: &[(Type, Constant)], budget: usize) -> Option<Attribute> {
    let (shaped, size) = dense_type(context, ty)?;
    let total = usize::try_from(shaped.element_count(context)?).ok()?.checked_mul(size).filter(|&all| all <= budget)?;
    let (mut bytes, each) = (Vec::with_capacity(total), total / elements.len());
    for (_, element) in elements {
        match element {
            Constant::Number(bits) => bits.write_le_bytes(&mut bytes),
            Constant::Zero => bytes.resize(bytes.len() + each, 0),
            Constant::Data(data) => {
                let stored = match data.cast::<StringAttr>(context) {
                    Some(string) => string.bytes(context),
                    None => data.cast::<DenseElementsAttr>(context)?.bytes(context),
                };
                bytes.extend(stored.iter().cycle().take(each));
            }
            _ => return None,
        }
    }
    DenseElementsAttr::from_bytes(context, shaped, bytes).ok().map(Attribute::from)
}

/// A struct of numbers, or arrays of such structs, as a plain array.
fn to_array(context: &Context, ty: Type, elements: &[(Type, Constant)]) -> Option<Attribute> {
    let is_struct = ty.is::<StructType>(context);
    let item = |(ty, element): &(Type, Constant)| match element {
        Constant::Number(_) if is_struct => element.to_attribute(context, *ty),
        Constant::Data(data) if !is_struct && data.is::<ArrayAttr>(context) => Some(*data),
        Constant::Zero if !is_struct && ty.is::<StructType>(context) => Some(ZeroAttr::new(context).into()),
        _ => None,
    };
    Some(ArrayAttr::new(context, elements.iter().map(item).collect::<Option<Vec<_>>>()?).into())
}

/// The type of the part `index` of an aggregate or a vector of fixed length.
pub(super) fn part_type(context: &Context, ty: Type, index: u64) -> Option<Type> {
    if let Some(structure) = ty.cast::<StructType>(context) {
        structure.fields(context).get(usize::try_from(index).ok()?).copied()
    } else if let Some(array) = ty.cast::<ArrayType>(context) {
        (index < array.length(context)).then(|| array.element_type(context))
    } else {
        let vector = ty.cast::<VectorType>(context).filter(|vector| !vector.is_scalable(context))?;
        (index < ty.element_count(context)?).then(|| vector.element_type(context))
    }
}

impl Scanner<'_> {
    /// Reads an integer, and keeps its low `width` bits, as LLVM does.
    #[inline]
    pub(super) fn integer(&mut self, width: u32) -> Parsed<Int> {
        let word = self.peek_word();
        let (is_negative, digits) = word.strip_prefix(b"-").map_or((false, word), |digits| (true, digits));
        let magnitude = match (decimal(digits), word) {
            (Some(small), _) => Some(Int::from_u64(64, small).zext_or_trunc(width)),
            (_, b"true" | b"false") if width == 1 => Some(Int::from_bool(word == b"true")),
            (_, [b'u', b'0', b'x', hex @ ..]) => Int::from_digits(ascii(hex), 16).map(|bits| bits.zext_or_trunc(width)),
            (_, [b's', b'0', b'x', hex @ ..]) => Int::from_digits(ascii(hex), 16)
                .map(|bits| bits.zext_or_trunc(bits.active_bits().max(1)).sext_or_trunc(width)),
            _ => Int::from_digits(ascii(digits), 10).map(|bits| bits.zext_or_trunc(width)),
        };
        let magnitude = magnitude.ok_or_else(|| self.expected(format_args!("an integer of type i{width}")))?;
        self.advance(word.len());
        Ok(if is_negative { magnitude.wrapping_neg() } else { magnitude })
    }

    pub(super) fn float(&mut self, format: FloatFormat) -> Parsed<Int> {
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-');
        let word = &self.rest()[..self.rest().iter().take_while(is_part).count()];
        let hex =
            |digits: &[u8], most: usize| u128::from_str_radix(ascii(digits), 16).ok().filter(|_| digits.len() <= most);
        let bits = match (word, format) {
            ([b'0', b'x', b'H', digits @ ..], FloatFormat::F16) => hex(digits, 4),
            ([b'0', b'x', b'R', digits @ ..], FloatFormat::Bf16) => hex(digits, 4),
            ([b'0', b'x', b'K', digits @ ..], FloatFormat::F80) if digits.len() == 20 => hex(digits, 20),
            // The low half is written first.
            ([b'0', b'x', b'L', digits @ ..], FloatFormat::F128) if digits.len() == 32 => {
                hex(digits, 32).map(|bits| bits.rotate_left(64))
            }
            ([b'0', b'x', digits @ ..], _) => hex(digits, 16).and_then(|bits| narrow(bits as u64, format)),
            _ if word.contains(&b'.') => ascii(word).parse().ok().and_then(|value| narrow(f64::to_bits(value), format)),
            _ => None,
        };
        let bits =
            bits.ok_or_else(|| self.expected(format_args!("a float that {} holds exactly", format.keyword())))?;
        self.advance(word.len());
        Ok(Int::from_u128(format.width(), bits))
    }
}

/// LLVM writes narrow floats as the doubles that equal them.
fn narrow(double: u64, format: FloatFormat) -> Option<u128> {
    let value = Float::from_bits(FloatFormat::F64, double.into());
    if value.is_nan() && format.width() <= 64 {
        // A conversion would make a signalling NaN quiet.
        let (payload, lost) = (u128::from(double) & ((1 << 52) - 1), 53 - format.precision());
        let sign = u128::from(double >> 63) << (format.width() - 1);
        return (payload.trailing_zeros() >= lost).then(|| sign | Float::infinity(format).bits() | payload >> lost);
    }
    let narrowed = value.convert(format).0;
    (value.is_nan() || narrowed.to_f64().to_bits() == double).then(|| narrowed.bits())
}

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let (before, context) = (***self, self.context);
        let unfit = || before.expected(format_args!("a value of type {}", ty.display(context)));
        let is_pointer = || ty.is::<PointerType>(context).then_some(()).ok_or_else(unfit);
        let word = match self.peek() {
            b'0'..=b'9' | b'-' | b'+' => return self.number_constant(ty),
            b'@' => {
                is_pointer()?;
                let symbol = self.symbol()?;
                symbol.is_used.store(true, Ordering::Relaxed);
                return Ok(Constant::Symbol(symbol.name));
            }
            b'[' | b'{' | b'<' => return self.deeper(|body| body.aggregate(ty)),
            _ => self.peek_word(),
        };
        if matches!(word, b"true" | b"false" | [b'u' | b's', b'0', b'x', ..]) {
            return self.number_constant(ty);
        }
        self.advance(word.len());
        Ok(match word {
            b"null" => is_pointer().map(|()| Constant::Zero)?,
            b"zeroinitializer" => {
                ty.scalar_width(context).map_or(Constant::Zero, |width| Constant::Number(Int::zero(width)))
            }
            b"undef" => Constant::Undef,
            b"poison" => Constant::Poison,
            b"none" if ty.is::<TokenType>(context) => Constant::Built(self.hoist(NoneTokenOp::build(ty))),
            b"c" => {
                let string = self.string_attribute()?;
                let length = string.bytes(context).len();
                if ConstantOp::type_of(context, string) != Some(ty) {
                    return Err(before.error(format_args!("{length} bytes cannot fill {}", ty.display(context))));
                }
                if length == 0 { Constant::Zero } else { Constant::Data(string.into()) }
            }
            b"splat" if ty.is::<VectorType>(context) => self.deeper(|body| body.splat(ty))?,
            b"blockaddress" => {
                is_pointer()?;
                let names = self.block_address()?;
                let function = self.outline.symbols.get(&names.0).filter(|function| function.has_body);
                let found = function.zip(self.outline.block_tags.get(&names));
                let (function, &tag) = found.ok_or_else(|| before.error(format_args!("@{} has no body", names.0)))?;
                let function = SymbolRefAttr::new(context, function.name, []);
                let address = BlockAddressAttr::new(context, function, BlockTagAttr::new(context, tag));
                Constant::Built(self.hoist(BlockAddressOp::build(address, ty)))
            }
            b"dso_local_equivalent" => {
                let function = self.symbol()?.name;
                Constant::Built(self.hoist(DsoLocalEquivalentOp::build(function, ty)))
            }
            b"bitcast" if let Some(same) = self.deeper(|body| body.identity_cast(ty))? => same,
            b"no_cfi" | b"ptrauth" | b"asm" => {
                return Err(before.error(format_args!("the llvm dialect has no `{}` constant", ascii(word))));
            }
            _ => {
                let state = self.deeper(|body| body.constant_expression(word))?.ok_or_else(unfit)?;
                let value = self.hoist(state);
                if value.ty(self.rewriter) != ty {
                    return Err(unfit());
                }
                Constant::Built(value)
            }
        })
    }

    /// Reads what follows `bitcast`, if it casts from `ty` to itself, as all casts between typed pointers now do.
    fn identity_cast(&mut self, ty: Type) -> Parsed<Option<Constant>> {
        let before = ***self;
        if !(self.eat(b'(') && self.ty()? == ty) {
            ***self = before;
            return Ok(None);
        }
        let constant = self.constant(ty)?;
        self.expect_word("to")?;
        self.expect_type(ty)?;
        self.expect(b')').map(|()| Some(constant))
    }

    /// Runs one level of a constant, in which no local value may appear.
    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.offset();
        self.descend(start)?;
        let was_in_constant = std::mem::replace(&mut self.is_in_constant, true);
        let result = with_stack(|| read(self));
        self.is_in_constant = was_in_constant;
        self.ascend();
        result
    }

    fn number_constant(&mut self, ty: Type) -> Parsed<Constant> {
        let context = self.context;
        if let Some(width) = ty.int_width(context) {
            self.integer(width).map(Constant::Number)
        } else if let Some(format) = ty.float_format(context) {
            self.float(format).map(Constant::Number)
        } else if !ty.is::<PpcFp128Type>(context) {
            Err(self.expected(format_args!("a value of type {}", ty.display(context))))
        } else if self.eat_word("0xM00000000000000000000000000000000") {
            Ok(Constant::Zero)
        } else {
            Err(self.error("the llvm dialect has no `ppc_fp128` constant but zero"))
        }
    }

    /// Reads a type, which must be `wanted`, and a constant.
    pub(super) fn constant_of_type(&mut self, wanted: Type) -> Parsed<Constant> {
        self.expect_type(wanted)?;
        self.constant(wanted)
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Constant> {
        let (before, context) = (***self, self.context);
        let packing = self.open_struct();
        let (close, fits) = match (packing, ty.cast::<StructType>(context)) {
            (Some(is_packed), structure) => {
                (b'}', structure.is_some_and(|it| it.is_packed(context) == is_packed && !it.is_opaque(context)))
            }
            _ if self.eat(b'[') => (b']', ty.is::<ArrayType>(context)),
            _ => (b'>', self.eat(b'<') && part_type(context, ty, 0).is_some() && ty.is::<VectorType>(context)),
        };
        if !fits {
            return Err(before.expected(format_args!("a value of type {}", ty.display(context))));
        }
        let miscounted =
            |amount| before.error(format_args!("this has too {amount} elements for {}", ty.display(context)));
        let mut elements = Vec::new();
        while self.next_item(elements.is_empty(), close)? {
            let part = part_type(context, ty, elements.len() as u64).ok_or_else(|| miscounted("many"))?;
            elements.push((part, self.constant_of_type(part)?));
        }
        if packing == Some(true) {
            self.expect(b'>')?;
        }
        if part_type(context, ty, elements.len() as u64).is_some() {
            return Err(miscounted("few"));
        }
        if elements.iter().all(|(_, element)| element.is_zero()) {
            return Ok(Constant::Zero);
        }
        let budget = 64 * (self.offset() - before.offset());
        if let Some(data) = to_dense(context, ty, &elements, budget).or_else(|| to_array(context, ty, &elements)) {
            return Ok(Constant::Data(data));
        }
        let is_sparse = elements.iter().any(|(_, element)| element.is_zero());
        let mut whole = self.materialize(ty, if is_sparse { Constant::Zero } else { Constant::Undef });
        for (index, (part, element)) in (0..).zip(elements) {
            if !element.is_zero() && (is_sparse || element != Constant::Undef) {
                let element = self.materialize(part, element);
                whole = self.insert(whole, element, index);
            }
        }
        Ok(Constant::Built(whole))
    }

    fn insert(&mut self, whole: Value, element: Value, index: i64) -> Value {
        if !whole.ty(self.rewriter).is::<VectorType>(self.context) {
            return self.hoist(InsertValueOp::build(whole, element, vec![index]));
        }
        let index = self.materialize(self.common.i64, Constant::Number(Int::from_i64(64, index)));
        self.hoist(InsertElementOp::build(whole, element, index))
    }

    fn splat(&mut self, ty: Type) -> Parsed<Constant> {
        let (start, context) = (self.offset(), self.context);
        self.expect(b'(')?;
        let element = self.constant_of_type(ty.element_or_self(context))?;
        self.expect(b')')?;
        match element {
            Constant::Zero | Constant::Undef | Constant::Poison => Ok(element),
            Constant::Number(bits) => {
                let dense = DenseElementsAttr::from_ints(context, ty, [bits]).map_err(|why| fault(start, why))?;
                Ok(Constant::Data(dense.into()))
            }
            _ => {
                let mask = self.uniform_mask(ty, 0)?;
                let poison = self.materialize(ty, Constant::Poison);
                let element = self.materialize(ty.element_or_self(context), element);
                let first = self.insert(poison, element, 0);
                Ok(Constant::Built(self.hoist(ShuffleVectorOp::build(first, poison, mask, ty))))
            }
        }
    }

    /// The value of a constant, which each function makes once.
    pub(super) fn materialize(&mut self, ty: Type, constant: Constant) -> Value {
        let key = match constant {
            Constant::Built(value) => return value,
            constant => (ty, constant),
        };
        if let Some(&value) = self.constants.get(&key) {
            return value;
        }
        // Zero is `dense<0>` only as a vector, which folds read as a number.
        let is_plain_zero = key.1 == Constant::Zero && !ty.is::<VectorType>(self.context);
        let attribute = if is_plain_zero { None } else { key.1.to_attribute(self.context, ty) };
        let value = match (attribute, &key.1) {
            (Some(attribute), _) => self.hoist(ConstantOp::build(attribute, ty)),
            (_, Constant::Undef) => self.hoist(UndefOp::build(ty)),
            (_, Constant::Poison) => self.hoist(PoisonOp::build(ty)),
            (_, &Constant::Symbol(name)) => self.hoist(AddressOfOp::build(name, ty)),
            _ => self.hoist(ZeroOp::build(ty)),
        };
        self.constants.insert(key, value);
        value
    }

    /// Creates an op after the other constants, at the start of the entry block.
    pub(super) fn hoist(&mut self, builder: impl Build) -> Value {
        let rewriter = &mut *self.rewriter;
        let (point, location) = (rewriter.insertion_point(), rewriter.location());
        let place = match (self.last_constant, self.region.entry(rewriter)) {
            (Some(last), _) => InsertPoint::After(last),
            (_, Some(entry)) => InsertPoint::Start(entry),
            _ => InsertPoint::Start(rewriter.create_block(self.region, [])),
        };
        let op = rewriter.set_insertion_point(place).set_location(self.constant_location).create(builder).into();
        self.last_constant = Some(op);
        rewriter.set_insertion_point(point.unwrap_or(place)).set_location(location);
        op.result_at(rewriter, 0)
    }

    /// Reads a constant as a value. An expression that is spelled as an earlier one was is not built again.
    pub(super) fn constant_value(&mut self, ty: Type) -> Parsed<Value> {
        let (start, mut ahead) = (self.offset(), ***self);
        let is_built = matches!(self.peek(), b'[' | b'{' | b'<') || self.at_word("getelementptr");
        if self.is_in_constant || !is_built {
            let constant = self.constant(ty)?;
            return Ok(self.materialize(ty, constant));
        }
        while !ahead.word().is_empty() {}
        let spelling = ahead.skip_piece().map(|()| ahead.since(start).trim_ascii_end()).unwrap_or_default();
        if let Some(&value) = self.expressions.get(&(ty, spelling)) {
            ***self = ahead;
            return Ok(value);
        }
        let constant = self.constant(ty)?;
        let value = self.materialize(ty, constant);
        if self.offset() == ahead.offset() {
            self.expressions.insert((ty, spelling), value);
        }
        Ok(value)
    }
}
