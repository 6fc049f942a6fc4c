//! What a conversion pattern is given.

use std::ops::{Deref, DerefMut};

use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::types::{Cache, TypeConverter, Types};
use crate::builtin::{StringAttr, UnrealizedConversionCastOp};
use crate::pass::symbols::SymbolRequest;
use crate::rewrite::{InsertPoint, NoMatch, Rewrite};
use crate::{Block, Build, Ir, Op, OpKind, OpState, Rewriter, Type, Value};

pub(super) const NO_CONVERSION: &str = "a type has no conversion";

/// A [`Rewriter`], to which it dereferences, that also converts types and values.
#[doc(alias = "ConversionPatternRewriter")]
pub struct Converter<'a> {
    rewriter: Rewriter<'a>,
    types: &'a TypeConverter,
    cache: Cache,
    /// The function or module whose ops are being converted.
    unit: Op,
    converted_blocks: HashSet<Block>,
    /// What each block that branches go to took, if converting it changed that.
    pub(super) former_types: HashMap<Block, Vec<Type>>,
    name_count: usize,
    pub(super) requests: Vec<SymbolRequest>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(ir: &'a mut Ir, types: &'a TypeConverter, unit: Op) -> Self {
        let (rewriter, cache, converted_blocks) = (Rewriter::new(ir), Cache::default(), HashSet::new());
        let (former_types, requests) = (HashMap::new(), Vec::new());
        Self { rewriter, types, cache, unit, converted_blocks, former_types, name_count: 0, requests }
    }

    /// The conversion's type converter.
    pub fn types(&self) -> Types<'_> {
        Types { converter: self.types, context: &self.rewriter, cache: &self.cache }
    }

    /// What a type becomes, if that is exactly one type.
    pub fn convert_type(&self, ty: Type) -> Result<Type, NoMatch> {
        Ok(self.types().convert(ty).ok_or(NO_CONVERSION)?)
    }

    /// As [`Rewriter::create`]. It is repeated here so that its argument may borrow the converter.
    #[track_caller]
    pub fn create<B: Build>(&mut self, builder: B) -> B::Op {
        self.rewriter.create(builder)
    }

    fn cast(&mut self, values: &[Value], types: &[Type]) -> SmallVec<[Value; 2]> {
        let ir: &Ir = self;
        if types.is_empty() {
            return smallvec![];
        }
        if values.iter().map(|value| value.ty(ir)).eq(types.iter().copied()) {
            return values.into();
        }
        let state = OpState::new(ir, OpKind::of::<UnrealizedConversionCastOp>());
        let cast = self.create(state.operands(values.iter().copied()).result_types(types.iter().copied()));
        cast.results(self).collect()
    }

    /// The one value that stands for `value` after the conversion, for use at the insertion point.
    #[doc(alias = "getRemappedValue", alias = "adaptor")]
    pub fn value(&mut self, value: Value) -> Result<Value, NoMatch> {
        let ty = self.convert_type(value.ty(self))?;
        Ok(if ty == value.ty(self) { value } else { self.cast(&[value], &[ty])[0] })
    }

    /// The values, however many, that stand for some values after the conversion, as one list.
    pub fn values(&mut self, values: &[Value]) -> Result<Vec<Value>, NoMatch> {
        let mut all = Vec::with_capacity(values.len());
        for &value in values {
            let types = self.types().lookup(value.ty(self)).ok_or(NO_CONVERSION)?;
            all.extend(self.cast(&[value], &types));
        }
        Ok(all)
    }

    /// The [`values`](Self::values) for all of an op's operands.
    pub fn operands(&mut self, op: impl Into<Op>) -> Result<Vec<Value>, NoMatch> {
        let operands: SmallVec<[_; 4]> = op.into().operands(self).collect();
        self.values(&operands)
    }

    /// Makes the users of `old` use `new`, through a cast at the insertion point if the types differ.
    pub fn replace_value(&mut self, old: Value, new: &[Value]) {
        if !old.is_unused(self) {
            let joined = self.cast(new, &[old.ty(self)])[0];
            self.rewriter.replace_all_uses(old, joined);
        }
    }

    /// Replaces each result by one value of any type, and erases the op.
    ///
    /// # Panics
    /// Unless there is one value for each result.
    #[doc(alias = "replaceOp")]
    #[track_caller]
    pub fn replace(&mut self, op: impl Into<Op>, values: impl IntoIterator<Item = Value>) {
        let values: SmallVec<[_; 2]> = values.into_iter().map(|value| [value]).collect();
        self.replace_with_many(op, &values);
    }

    /// Replaces an op by a new one with as many results, of any types. It never fails, and is the usual end of a pattern.
    ///
    /// # Panics
    /// Unless the two ops have as many results.
    #[doc(alias = "replaceOpWithNewOp")]
    #[inline]
    #[track_caller]
    pub fn convert_to(&mut self, op: impl Into<Op>, builder: impl Build) -> Rewrite {
        let mut state = OpState::empty();
        builder.store_in(self, &mut state);
        self.convert_from(op.into(), &state);
        Ok(())
    }

    #[track_caller]
    fn convert_from(&mut self, op: Op, state: &OpState) {
        if op.results(self).types().eq(state.result_types.iter().copied()) {
            self.rewriter.replace_from(op, state);
        } else {
            let new = self.rewriter.before(op).create_from(state);
            self.replace(op, new.results(self).collect::<SmallVec<[_; 2]>>());
        }
    }

    /// Replaces each result by any number of values, and erases the op.
    ///
    /// # Panics
    /// Unless there is one list for each result.
    #[doc(alias = "replaceOpWithMultiple")]
    #[track_caller]
    pub fn replace_with_many(&mut self, op: impl Into<Op>, values: &[impl AsRef<[Value]>]) {
        let op = op.into();
        assert!(values.len() == op.results(self).len(), "each result of the op needs a replacement");
        self.rewriter.before(op);
        for (index, new) in values.iter().enumerate() {
            self.replace_value(op.result_at(self, index), new.as_ref());
        }
        self.rewriter.erase(op);
    }

    /// Converts the types of a block's arguments, unless that was done before. For an entry block, the caller keeps
    /// the function's signature in step. A branch to it that no pattern converts has its operands cast at the end.
    #[doc(alias = "applySignatureConversion")]
    pub fn convert_arguments(&mut self, block: Block) -> Rewrite {
        if self.converted_blocks.contains(&block) {
            return Ok(());
        }
        let old = block.arguments(self).to_vec();
        let new: Option<Vec<_>> = old.iter().map(|value| self.types().lookup(value.ty(self))).collect();
        let new = new.ok_or(NO_CONVERSION)?;
        self.converted_blocks.insert(block);
        if old.iter().zip(&new).all(|(value, types)| types[..] == [value.ty(self)]) {
            return Ok(());
        }
        if !block.is_entry(self) {
            let types = block.arguments(self).types().collect();
            self.former_types.insert(block, types);
        }
        let (point, location) = (self.insertion_point(), self.location());
        self.rewriter.set_insertion_point(InsertPoint::Start(block));
        for (&value, types) in old.iter().zip(new) {
            let place = value.location(self);
            let parts: Vec<_> = types.into_iter().map(|ty| self.rewriter.add_argument(block, ty, place)).collect();
            self.replace_value(value, &parts);
        }
        self.rewriter.erase_arguments(block, |index| index < old.len());
        self.rewriter.restore(point, location);
        Ok(())
    }

    /// Asks for a symbol in the table around `user`. When the conversion ends, `create` is called to make it, unless
    /// the table has one of this name by then. What it makes is not converted.
    #[doc(alias = "lookupOrCreateFn")]
    pub fn require_symbol(
        &mut self,
        user: impl Into<Op>,
        name: StringAttr,
        create: impl FnOnce(&mut Rewriter<'_>) + Send + 'static,
    ) {
        self.requests.push(SymbolRequest::new(self, user.into(), name, Box::new(create)));
    }

    /// A name that is free in the table around `user`. It includes the name of the function that is being converted,
    /// so that it does not depend on the other functions.
    pub fn fresh_symbol(&mut self, user: impl Into<Op>, prefix: &str) -> StringAttr {
        let (user, ir): (Op, &Ir) = (user.into(), &self.rewriter);
        let owner = self.unit.symbol_name(ir).map_or("", |name| name.as_str(ir));
        loop {
            let name = StringAttr::new(ir, format!("{prefix}.{owner}.{}", self.name_count));
            self.name_count += 1;
            if user.lookup_symbol(ir, name).is_none() {
                return name;
            }
        }
    }
}

impl<'a> Deref for Converter<'a> {
    type Target = Rewriter<'a>;

    #[inline]
    fn deref(&self) -> &Rewriter<'a> {
        &self.rewriter
    }
}

impl<'a> DerefMut for Converter<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Rewriter<'a> {
        &mut self.rewriter
    }
}

impl std::fmt::Debug for Converter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Converter").finish_non_exhaustive()
    }
}
