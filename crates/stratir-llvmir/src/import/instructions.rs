//! Instructions other than calls, branches and phis, and the constant expressions that share their syntax.

use smallvec::SmallVec;
use stratir::builtin::{DenseElementsAttr, StringAttr, VectorType};
use stratir::define::{Enumeration, PropertyKind};
use stratir::num::Int;
use stratir::{Attribute, Build, Op, OpKind, OpState, Type, Value};
use stratir_dialect_llvm::llvm::*;

use super::body::Body;
use super::constants::{Constant, part_type};
use super::scanner::{Parsed, Scanner, ascii, fault};

/// The constants that an index of `llvm.getelementptr` can hold. MLIR has 29 bits for one.
const INLINE_INDICES: std::ops::Range<i64> = -(1 << 28)..1 << 28;

/// A mask has an entry for each element, however short its text is.
const MAX_UNIFORM_MASK: u64 = 1 << 16;

/// The flags that may follow an instruction's name.
#[derive(Clone, Copy)]
enum Flags {
    None,
    Overflow,
    /// A keyword, and the property that it sets.
    One(&'static str, &'static str),
    FastMath,
    /// The op has no place for them.
    DroppedFastMath,
}

const EXACT: Flags = Flags::One("exact", "isExact");
const NON_NEGATIVE: Flags = Flags::One("nneg", "nonNeg");

fn binary_op(name: &[u8]) -> Option<(OpKind, Flags)> {
    Some(match name {
        b"add" => (OpKind::of::<AddOp>(), Flags::Overflow),
        b"sub" => (OpKind::of::<SubOp>(), Flags::Overflow),
        b"mul" => (OpKind::of::<MulOp>(), Flags::Overflow),
        b"shl" => (OpKind::of::<ShlOp>(), Flags::Overflow),
        b"udiv" => (OpKind::of::<UDivOp>(), EXACT),
        b"sdiv" => (OpKind::of::<SDivOp>(), EXACT),
        b"lshr" => (OpKind::of::<LShrOp>(), EXACT),
        b"ashr" => (OpKind::of::<AShrOp>(), EXACT),
        b"urem" => (OpKind::of::<URemOp>(), Flags::None),
        b"srem" => (OpKind::of::<SRemOp>(), Flags::None),
        b"and" => (OpKind::of::<AndOp>(), Flags::None),
        b"xor" => (OpKind::of::<XorOp>(), Flags::None),
        b"or" => (OpKind::of::<OrOp>(), Flags::One("disjoint", "isDisjoint")),
        b"fadd" => (OpKind::of::<FAddOp>(), Flags::FastMath),
        b"fsub" => (OpKind::of::<FSubOp>(), Flags::FastMath),
        b"fmul" => (OpKind::of::<FMulOp>(), Flags::FastMath),
        b"fdiv" => (OpKind::of::<FDivOp>(), Flags::FastMath),
        b"frem" => (OpKind::of::<FRemOp>(), Flags::FastMath),
        _ => return None,
    })
}

fn cast_op(name: &[u8]) -> Option<(OpKind, Flags)> {
    Some(match name {
        b"trunc" => (OpKind::of::<TruncOp>(), Flags::Overflow),
        b"zext" => (OpKind::of::<ZExtOp>(), NON_NEGATIVE),
        b"uitofp" => (OpKind::of::<UiToFpOp>(), NON_NEGATIVE),
        b"sext" => (OpKind::of::<SExtOp>(), Flags::None),
        b"sitofp" => (OpKind::of::<SiToFpOp>(), Flags::None),
        b"fptoui" => (OpKind::of::<FpToUiOp>(), Flags::None),
        b"fptosi" => (OpKind::of::<FpToSiOp>(), Flags::None),
        b"fptrunc" => (OpKind::of::<FpTruncOp>(), Flags::DroppedFastMath),
        b"fpext" => (OpKind::of::<FpExtOp>(), Flags::DroppedFastMath),
        // `ptrtoaddr` gives the same number, and only promises more about the pointer.
        b"ptrtoint" | b"ptrtoaddr" => (OpKind::of::<PtrToIntOp>(), Flags::None),
        b"inttoptr" => (OpKind::of::<IntToPtrOp>(), Flags::None),
        b"bitcast" => (OpKind::of::<BitcastOp>(), Flags::None),
        b"addrspacecast" => (OpKind::of::<AddrSpaceCastOp>(), Flags::None),
        _ => return None,
    })
}

impl Scanner<'_> {
    pub(super) fn fast_math_flags(&mut self) -> FastMathFlags {
        let mut flags = FastMathFlags::NONE;
        loop {
            flags = flags
                | match self.peek_word() {
                    b"fast" => FastMathFlags::FAST,
                    b"nnan" => FastMathFlags::NNAN,
                    b"ninf" => FastMathFlags::NINF,
                    b"nsz" => FastMathFlags::NSZ,
                    b"arcp" => FastMathFlags::ARCP,
                    b"contract" => FastMathFlags::CONTRACT,
                    b"afn" => FastMathFlags::AFN,
                    b"reassoc" => FastMathFlags::REASSOC,
                    _ => return flags,
                };
            self.word();
        }
    }

    /// Reads a keyword of `E`. MLIR puts `_` before those that C++ reserves.
    pub(super) fn keyword<E: Enumeration>(&mut self, what: &str) -> Parsed<E> {
        let word = ascii(self.peek_word());
        let value = E::from_keyword(word).or_else(|| E::from_keyword(&format!("_{word}")));
        let value = value.filter(|_| !word.starts_with('_')).ok_or_else(|| self.expected(what))?;
        self.advance(word.len());
        Ok(value)
    }

    #[inline]
    fn trailing_alignment(&mut self) -> Parsed<Option<u64>> {
        self.eat_comma_if(|ahead| ahead.eat_word("align")).then(|| self.alignment()).transpose()
    }
}

impl<'a> Body<'_, '_, 'a> {
    /// Reads an instruction, up to its metadata. Only a call of a debug intrinsic gives no op.
    pub(super) fn instruction(&mut self) -> Parsed<Option<Op>> {
        let before = ***self;
        let name = self.word();
        let state = match name {
            b"load" => self.load()?,
            b"store" => self.store()?,
            b"getelementptr" => self.gep()?,
            b"br" => self.branch()?,
            b"alloca" => self.alloca()?,
            b"icmp" | b"fcmp" => self.comparison(name == b"icmp")?,
            b"call" => return self.call(TailCallKind::None),
            b"tail" | b"musttail" | b"notail" => {
                self.expect_word("call")?;
                return self.call(TailCallKind::from_keyword(ascii(name)).unwrap_or_default());
            }
            b"invoke" => self.invoke()?,
            b"ret" => {
                let ty = self.ty()?;
                let value = (ty != self.common.void).then(|| self.value(ty)).transpose()?;
                self.state(ReturnOp::build().arg(value))
            }
            b"switch" => self.switch()?,
            b"indirectbr" => self.indirect_branch()?,
            b"unreachable" => self.state(UnreachableOp::build()),
            b"resume" => self.typed_value().map(|(_, value)| self.state(ResumeOp::build(value)))?,
            b"landingpad" => return self.landing_pad().map(Some),
            b"fneg" => {
                let (flags, (_, value)) = (self.fast_math_flags(), self.typed_value()?);
                self.state(FNegOp::build(value).fastmath_flags(flags))
            }
            b"freeze" => self.typed_value().map(|(_, value)| self.state(FreezeOp::build(value)))?,
            b"select" => {
                let (flags, (_, condition)) = (self.fast_math_flags(), self.typed_value()?);
                let (ty, yes) = self.next_value()?;
                let no = self.next_value_of(ty)?;
                self.state(SelectOp::build(condition, yes, no).fastmath_flags(flags))
            }
            b"extractvalue" | b"insertvalue" => self.aggregate_access(name == b"insertvalue")?,
            b"extractelement" | b"insertelement" | b"shufflevector" => self.vector_access(name)?,
            b"atomicrmw" => self.atomic_update()?,
            b"cmpxchg" => self.compare_exchange()?,
            b"fence" => {
                let (scope, ordering) = self.atomicity(true)?;
                self.state(FenceOp::build(ordering).syncscope(scope))
            }
            b"va_arg" => {
                let (_, list) = self.typed_value()?;
                self.expect(b',')?;
                let ty = self.value_type()?;
                self.state(VaArgOp::build(list, ty))
            }
            b"callbr" => return Err(before.error("the llvm dialect has no op for `callbr`, which `asm goto` needs")),
            b"catchswitch" | b"catchpad" | b"cleanuppad" | b"catchret" | b"cleanupret" => {
                let name = ascii(name);
                return Err(
                    before.error(format_args!("the llvm dialect has no op for `{name}`, of Windows exceptions"))
                );
            }
            _ => match self.operation(name)? {
                Some(state) => state,
                None if before.at_label() || before.peek() == b'}' => {
                    return Err(before.error("the block that ends here has no terminator"));
                }
                None => return Err(before.expected("an instruction")),
            },
        };
        Ok(Some(self.rewriter.create(state)))
    }

    /// Reads what follows `name`, if that starts a constant expression.
    pub(super) fn constant_expression(&mut self, name: &'a [u8]) -> Parsed<Option<OpState>> {
        let state = match name {
            b"getelementptr" => Some(self.gep()?),
            b"extractelement" | b"insertelement" | b"shufflevector" => Some(self.vector_access(name)?),
            b"add" | b"sub" | b"xor" | b"mul" | b"shl" => self.operation(name)?,
            _ if cast_op(name).is_some() => self.operation(name)?,
            _ => return Ok(None),
        };
        self.expect(b')').map(|()| state)
    }

    #[inline]
    pub(super) fn state(&self, builder: impl Build) -> OpState {
        builder.into_state(self.rewriter)
    }

    /// A constant expression has its operands in parentheses.
    fn open_operands(&mut self) -> Parsed<()> {
        if self.is_in_constant { self.expect(b'(') } else { Ok(()) }
    }

    fn next_value(&mut self) -> Parsed<(Type, Value)> {
        self.expect(b',')?;
        self.typed_value()
    }

    fn next_value_of(&mut self, ty: Type) -> Parsed<Value> {
        self.expect(b',')?;
        self.expect_type(ty)?;
        self.value(ty)
    }

    /// Reads flags, and gives the property that holds them.
    fn flags(&mut self, flags: Flags, instruction: &'a [u8]) -> Option<(&'static str, Attribute)> {
        let (start, context) = (self.offset(), self.context);
        match flags {
            Flags::None => None,
            Flags::One(keyword, property) => self.eat_word(keyword).then(|| (property, self.unit())),
            Flags::Overflow => {
                let mut all = OverflowFlags::NONE;
                while let Some(flag) = [("nuw", OverflowFlags::NUW), ("nsw", OverflowFlags::NSW)]
                    .into_iter()
                    .find_map(|(keyword, flag)| self.eat_word(keyword).then_some(flag))
                {
                    all = all | flag;
                }
                (!all.is_empty()).then(|| ("overflowFlags", OverflowFlags::encode(all, context)))
            }
            Flags::FastMath => {
                let all = self.fast_math_flags();
                (!all.is_empty()).then(|| ("fastmathFlags", FastMathFlags::encode(all, context)))
            }
            Flags::DroppedFastMath => {
                if !self.fast_math_flags().is_empty() {
                    self.lose(start, "the fast-math flags of", instruction);
                }
                None
            }
        }
    }

    /// Reads a binary operation or a cast, if `name` is one.
    fn operation(&mut self, name: &'a [u8]) -> Parsed<Option<OpState>> {
        let binary = binary_op(name);
        let Some((kind, flags)) = binary.or_else(|| cast_op(name)) else { return Ok(None) };
        let (context, property) = (self.context, self.flags(flags, name));
        self.open_operands()?;
        let (ty, first) = self.typed_value()?;
        let state = OpState::new(context, kind);
        let state = if binary.is_none() {
            self.expect_word("to")?;
            state.operands([first]).result_types([self.value_type()?])
        } else if self.is_in_constant {
            state.operands([first, self.next_value_of(ty)?]).result_types([ty])
        } else {
            self.expect(b',')?;
            state.operands([first, self.value(ty)?]).result_types([ty])
        };
        Ok(Some(property.into_iter().fold(state, |state, (name, value)| state.attribute(context, name, value))))
    }

    fn comparison(&mut self, is_integer: bool) -> Parsed<OpState> {
        let start = self.offset();
        let operands = |body: &mut Self| -> Parsed<_> {
            let (ty, lhs) = body.typed_value()?;
            body.expect(b',')?;
            Ok((lhs, body.value(ty)?))
        };
        if !is_integer {
            let (flags, predicate) = (self.fast_math_flags(), self.keyword("a predicate of `fcmp`")?);
            let (lhs, rhs) = operands(self)?;
            return Ok(self.state(FCmpOp::build(predicate, lhs, rhs).fastmath_flags(flags)));
        }
        if self.eat_word("samesign") {
            self.lose(start, "the flag", b"samesign");
        }
        let (predicate, (lhs, rhs)) = (self.keyword("a predicate of `icmp`")?, operands(self)?);
        Ok(self.state(ICmpOp::build(predicate, lhs, rhs)))
    }

    fn gep(&mut self) -> Parsed<OpState> {
        let (start, mut flags) = (self.offset(), GepNoWrapFlags::NONE);
        loop {
            if self.eat_word("inbounds") {
                flags = flags | GepNoWrapFlags::INBOUNDS;
            } else if self.eat_word("nuw") {
                flags = flags | GepNoWrapFlags::NUW;
            } else if self.eat_word("nusw") {
                flags = flags | GepNoWrapFlags::NUSW;
            } else if self.eat_word("inrange") {
                self.lose(start, "the flag", b"inrange");
                self.skip_piece()?;
            } else {
                break;
            }
        }
        self.open_operands()?;
        let (context, element) = (self.context, self.value_type()?);
        let (mut result, base) = self.next_value()?;
        let (mut values, mut raw, mut inside) = (SmallVec::<[Value; 4]>::new(), SmallVec::<[i64; 8]>::new(), None);
        while self.eat_comma() {
            // Before LLVM 19, this flag stood before an index.
            if self.at_word("inrange") {
                let (start, flag) = (self.offset(), self.word());
                self.lose(start, "the flag", flag);
            }
            let ty = self.value_type()?;
            if ty.is::<VectorType>(context) {
                result = ty.with_element(context, result.element_or_self(context)).unwrap_or(result);
            }
            let is_field = inside.is_some_and(|ty: Type| ty.is::<StructType>(context));
            let index = self.gep_index(ty, is_field)?;
            inside = match (inside, index) {
                _ if raw.is_empty() => Some(element),
                (Some(ty), GepIndex::Constant(field)) if is_field => part_type(context, ty, field as u64),
                (Some(ty), _) => ty.cast::<ArrayType>(context).map(|array| array.element_type(context)),
                (None, _) => None,
            };
            raw.push(match index {
                GepIndex::Constant(constant) => constant.into(),
                GepIndex::Value(value) => {
                    values.push(value);
                    i32::MIN.into()
                }
            });
        }
        if raw.is_empty() {
            raw.push(0);
        }
        // If the only vectors were the indices of fields, another index must give the result its lanes.
        if result != base.ty(self.rewriter)
            && !values.iter().any(|value| value.ty(self.rewriter).is::<VectorType>(context))
        {
            let lanes = result.with_element(context, self.common.i64).filter(|_| raw[0] != i64::from(i32::MIN));
            let first =
                lanes.and_then(|lanes| DenseElementsAttr::from_ints(context, lanes, [Int::from_i64(64, raw[0])]).ok());
            let (lanes, first) =
                lanes.zip(first).ok_or_else(|| fault(start, "the llvm dialect needs a scalar to pick a field"))?;
            values.insert(0, self.materialize(lanes, Constant::Data(first.into())));
            raw[0] = i32::MIN.into();
        }
        let raw = stratir::builtin::DenseArrayAttr::from_integers(context, 32, raw);
        let builder = GepOp::build(base, values, raw, element, result);
        Ok(self.state(if flags.is_empty() { builder } else { builder.no_wrap_flags(flags) }))
    }

    fn gep_index(&mut self, ty: Type, is_field: bool) -> Parsed<GepIndex> {
        let context = self.context;
        if !is_field && !matches!(self.peek(), b'0'..=b'9' | b'-') {
            return self.value(ty).map(GepIndex::Value);
        }
        let constant = self.constant(ty)?;
        let number = match &constant {
            Constant::Number(bits) if ty.int_width(context).is_some() => bits.to_i64(),
            Constant::Zero => Some(0),
            Constant::Data(data) => {
                let splat = data.cast::<DenseElementsAttr>(context).filter(|dense| dense.is_splat(context));
                splat.and_then(|splat| splat.ints(context)?.next()?.to_i64())
            }
            _ => None,
        };
        // A narrow negative index means something else under `nuw` once it is widened.
        let is_wide = ty.int_width(context).is_some_and(|width| width >= 32);
        Ok(match number.filter(|&number| INLINE_INDICES.contains(&number) && (number >= 0 || is_wide)) {
            Some(number) => GepIndex::Constant(number as i32),
            None => GepIndex::Value(self.materialize(ty, constant)),
        })
    }

    fn alloca(&mut self) -> Parsed<OpState> {
        let inalloca = self.eat_word("inalloca");
        if self.at_word("swifterror") {
            return Err(self.error("the llvm dialect cannot spell `swifterror`"));
        }
        let (element, mut size, mut alignment, mut ty) = (self.value_type()?, None, None, self.common.pointer);
        while self.eat_comma() {
            if self.eat_word("align") {
                alignment = Some(self.alignment()?);
            } else if let Some(space) = self.address_space()? {
                ty = PointerType::new(self.context, space).into();
            } else if size.is_none() && alignment.is_none() {
                size = Some(self.typed_value()?.1);
            } else {
                return Err(self.expected("`align` or `addrspace`"));
            }
        }
        let size = size.unwrap_or_else(|| self.materialize(self.common.i32, Constant::Number(Int::one(32))));
        Ok(self.state(AllocaOp::build(size, element, ty).alignment(alignment).inalloca(inalloca)))
    }

    /// Reads the scope and the ordering of an access, which has them if it `is_atomic`.
    #[inline]
    fn atomicity(&mut self, is_atomic: bool) -> Parsed<(Option<StringAttr>, AtomicOrdering)> {
        if !is_atomic {
            return Ok((None, AtomicOrdering::NotAtomic));
        }
        let mut scope = None;
        if self.eat_word("syncscope") {
            self.expect(b'(')?;
            scope = Some(self.string_attribute()?).filter(|scope| !scope.bytes(self.context).is_empty());
            self.expect(b')')?;
        }
        Ok((scope, self.keyword("an atomic ordering")?))
    }

    fn load(&mut self) -> Parsed<OpState> {
        let (is_atomic, is_volatile, ty) = (self.eat_word("atomic"), self.eat_word("volatile"), self.value_type()?);
        let ((_, address), (scope, ordering)) = (self.next_value()?, self.atomicity(is_atomic)?);
        let load = LoadOp::build(address, ty).alignment(self.trailing_alignment()?).is_volatile(is_volatile);
        Ok(self.state(if is_atomic { load.ordering(ordering).syncscope(scope) } else { load }))
    }

    fn store(&mut self) -> Parsed<OpState> {
        let (is_atomic, is_volatile, (_, value)) =
            (self.eat_word("atomic"), self.eat_word("volatile"), self.typed_value()?);
        let ((_, address), (scope, ordering)) = (self.next_value()?, self.atomicity(is_atomic)?);
        let store = StoreOp::build(value, address).alignment(self.trailing_alignment()?).is_volatile(is_volatile);
        Ok(self.state(if is_atomic { store.ordering(ordering).syncscope(scope) } else { store }))
    }

    fn atomic_update(&mut self) -> Parsed<OpState> {
        let (is_volatile, operation) = (self.eat_word("volatile"), self.keyword("an operation of `atomicrmw`")?);
        let ((_, address), (_, value)) = (self.typed_value()?, self.next_value()?);
        let ((scope, ordering), alignment) = (self.atomicity(true)?, self.trailing_alignment()?);
        let update = AtomicRmwOp::build(operation, address, value, ordering);
        Ok(self.state(update.is_volatile(is_volatile).syncscope(scope).alignment(alignment)))
    }

    fn compare_exchange(&mut self) -> Parsed<OpState> {
        let (start, weak, is_volatile) = (self.offset(), self.eat_word("weak"), self.eat_word("volatile"));
        let ((_, address), (ty, expected)) = (self.typed_value()?, self.next_value()?);
        if ty.int_width(self.context).is_none() && !ty.is::<PointerType>(self.context) {
            return Err(fault(start, "`cmpxchg` needs an integer or a pointer"));
        }
        let (value, (scope, success)) = (self.next_value_of(ty)?, self.atomicity(true)?);
        let (failure, alignment) = (self.keyword("an atomic ordering")?, self.trailing_alignment()?);
        let exchange = CmpXchgOp::build(address, expected, value, success, failure).weak(weak);
        Ok(self.state(exchange.is_volatile(is_volatile).syncscope(scope).alignment(alignment)))
    }

    fn aggregate_access(&mut self, is_insertion: bool) -> Parsed<OpState> {
        let (mut part, container) = self.typed_value()?;
        let (inserted, mut position) = (is_insertion.then(|| self.next_value()).transpose()?, Vec::new());
        self.expect(b',')?;
        while position.is_empty() || self.eat_comma() {
            let (start, index) = (self.offset(), self.number::<u32>()?);
            let lacking = || fault(start, format_args!("{} has no part {index}", part.display(self.context)));
            part = part_type(self.context, part, index.into()).ok_or_else(lacking)?;
            position.push(index.into());
        }
        Ok(match inserted {
            Some((_, value)) => self.state(InsertValueOp::build(container, value, position)),
            None => self.state(ExtractValueOp::build(container, position, part)),
        })
    }

    fn vector_access(&mut self, name: &[u8]) -> Parsed<OpState> {
        self.open_operands()?;
        let (start, context, (ty, vector)) = (self.offset(), self.context, self.typed_value()?);
        let element = ty.shaped_element(context).ok_or_else(|| fault(start, "expected a vector"))?;
        if name == b"extractelement" {
            let (_, position) = self.next_value()?;
            return Ok(self.state(ExtractElementOp::build(vector, position)));
        }
        if name == b"insertelement" {
            let (value, (_, position)) = (self.next_value_of(element)?, self.next_value()?);
            return Ok(self.state(InsertElementOp::build(vector, value, position)));
        }
        let second = self.next_value_of(ty)?;
        self.expect(b',')?;
        let (start, mask_type) = (self.offset(), self.ty()?);
        let result = mask_type
            .with_element(context, element)
            .filter(|_| mask_type.shaped_element(context) == Some(self.common.i32));
        let result = result.ok_or_else(|| fault(start, "a mask must be a vector of i32"))?;
        let mask = self.shuffle_mask(mask_type)?;
        let choices = 2 * ty.ranked_shape(context).map_or(0, |shape| shape[0]);
        if mask.len() as i64 != result.ranked_shape(context).map_or(0, |shape| shape[0])
            || mask.iter().any(|&index| !(-1..choices).contains(&i64::from(index)))
        {
            return Err(fault(start, "this mask does not suit its type or the vectors"));
        }
        Ok(self.state(ShuffleVectorOp::build(vector, second, mask, result)))
    }

    fn shuffle_mask(&mut self, ty: Type) -> Parsed<Vec<i32>> {
        let entry = |body: &mut Self| {
            body.expect_word("i32")?;
            if body.eat_word("poison") || body.eat_word("undef") { Ok(-1) } else { body.number() }
        };
        if self.eat(b'<') {
            let mut mask = Vec::new();
            while self.next_item(mask.is_empty(), b'>')? {
                mask.push(entry(self)?);
            }
            return Ok(mask);
        }
        let before = ***self;
        let index = match self.word() {
            b"zeroinitializer" => 0,
            b"poison" | b"undef" => -1,
            b"splat" if self.eat(b'(') => entry(self).and_then(|index| self.expect(b')').map(|()| index))?,
            _ => return Err(before.expected("a constant mask")),
        };
        self.uniform_mask(ty, index)
    }

    /// The mask that picks the element `index` for each element of the vector `ty`.
    pub(super) fn uniform_mask(&self, ty: Type, index: i32) -> Parsed<Vec<i32>> {
        let length = ty.ranked_shape(self.context).map_or(0, |shape| shape[0].unsigned_abs());
        if length > MAX_UNIFORM_MASK {
            return Err(self.error(format_args!("a shuffle can give at most {MAX_UNIFORM_MASK} elements")));
        }
        Ok(vec![index; length as usize])
    }
}
