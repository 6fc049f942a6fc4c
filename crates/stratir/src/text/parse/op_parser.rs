//! What the syntax of one op is read with.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::format::Pieces;
use super::scanner::list_methods;
use super::{OperandName, Parser, Reader, RegionArgument};
use crate::builtin::{DictionaryAttr, NamedAttribute};
use crate::context::OpInfo;
use crate::diagnostic::counted;
use crate::ir::store_inherent;
use crate::ir::unit::NONE;
use crate::limits::MAX_FUNCTIONS;
use crate::traits::flag;
use crate::{
    Attribute, Block, Build, Context, Diagnostic, Ir, Location, Op, OpKind, OpState, Region, Result, Rewriter,
    Severity, Type, Value,
};

/// Reads one op. It dereferences to a [`Parser`].
///
/// A hook reads names and types, turns them into values with [`Self::resolve`], and ends with [`Self::build`].
/// Regions and the attribute dictionary join the op as they are read.
#[doc(alias = "OpAsmParser")]
pub struct OpParser<'r, 'a> {
    pub(super) reader: &'r mut Reader<'a>,
    pub(super) info: &'a OpInfo,
    /// Where the op's name is.
    pub(super) start: usize,
    /// The same place. Working it out again after a region would count that region's lines.
    location: Location,
    pub(super) state: OpState,
    pub(super) regions: SmallVec<[Region; 2]>,
    dictionary: Option<DictionaryAttr>,
    pub(super) pieces: Pieces,
}

impl<'r, 'a> OpParser<'r, 'a> {
    #[inline]
    pub(super) fn new(
        reader: &'r mut Reader<'a>,
        kind: OpKind,
        info: &'a OpInfo,
        start: usize,
        location: Location,
    ) -> Self {
        let state = OpState::new(reader.parser.context, kind);
        Self {
            reader,
            info,
            start,
            location,
            state,
            regions: SmallVec::new(),
            dictionary: None,
            pieces: Pieces::default(),
        }
    }

    pub(crate) fn info(&self) -> &'a OpInfo {
        self.info
    }

    /// The IR that is being read. It is not verified, and the op is not in it yet.
    pub fn ir(&self) -> &Ir {
        &self.reader.ir
    }

    /// An error at the op's name, which starts with that name.
    pub fn op_error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.error_at(self.start, format_args!("'{}' op {message}", self.state.kind.name(self.context)))
    }

    list_methods!();

    /// Reads a value's name.
    #[inline]
    pub fn operand(&mut self) -> Result<OperandName> {
        self.reader.operand_name(true)
    }

    /// Reads any number of names, with commas between them.
    pub fn operands(&mut self) -> Result<Vec<OperandName>> {
        if self.at("%") { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// The value of this name, which must have this type. It may be defined later.
    #[inline]
    pub fn resolve(&mut self, name: OperandName, ty: impl Into<Type>) -> Result<Value> {
        self.reader.resolve(name, ty.into())
    }

    /// Resolves each name with the matching type.
    pub fn resolve_all(&mut self, names: &[OperandName], types: &[Type]) -> Result<Vec<Value>> {
        self.check_type_count(names.len(), types.len())?;
        names.iter().zip(types).map(|(&name, &ty)| self.resolve(name, ty)).collect()
    }

    #[inline]
    pub(super) fn check_type_count(&self, names: usize, types: usize) -> Result<()> {
        if names == types {
            return Ok(());
        }
        Err(self.op_error(format_args!("has {}, but {} for them", counted(names, "operand"), counted(types, "type"))))
    }

    /// Reads a block's name.
    #[inline]
    pub fn successor(&mut self) -> Result<Block> {
        self.reader.successor()
    }

    /// Reads `^block`, or `^block(%a, %b : i32, f32)`.
    pub fn successor_with_operands(&mut self) -> Result<(Block, Vec<OperandName>, Vec<Type>)> {
        let (block, mut names, mut types) = (self.successor()?, Vec::new(), Vec::new());
        if self.eat("(") {
            names = self.operands()?;
            if !names.is_empty() {
                self.expect(":")?;
                types = self.types()?;
            }
            self.expect(")")?;
            self.check_type_count(names.len(), types.len())?;
        }
        Ok((block, names, types))
    }

    /// Reads `%name: type`, and a location if one follows.
    pub fn region_argument(&mut self) -> Result<RegionArgument> {
        self.reader.argument()
    }

    /// Reads the `loc(...)` after an argument, if there is one. It is good only for [`RegionArgument::at`].
    pub fn trailing_location(&mut self) -> Result<Option<Location>> {
        self.optional_location()
    }

    /// Reads the op's next region. `arguments` are those of its entry block, if they were written before it.
    pub fn region(&mut self, arguments: &[RegionArgument]) -> Result<Region> {
        let holds_symbols = self.info.has(flag::SYMBOL_TABLE);
        if self.reader.ir.unit_count() >= MAX_FUNCTIONS {
            return Err(self.error(format_args!("this is past the limit of {MAX_FUNCTIONS} functions")));
        }
        let region = match self.region_unit() {
            unit if unit == self.reader.scope.unit => self.reader.region(arguments, holds_symbols)?,
            body => self.reader.in_unit(body, |reader| reader.region(arguments, holds_symbols))?,
        };
        self.regions.push(region);
        Ok(region)
    }

    /// As [`Self::region`]. If the op has an implicit terminator and the text left it out, it is added, with an
    /// empty block in each region of its own.
    pub fn region_with_implicit_terminator(&mut self, arguments: &[RegionArgument]) -> Result<Region> {
        let region = self.region(arguments)?;
        self.add_implicit_terminator(region, &[]);
        Ok(region)
    }

    /// As [`Self::region_with_implicit_terminator`], with no arguments. A terminator that is added takes the results
    /// of the op before it.
    pub fn region_yielding_last_results(&mut self) -> Result<Region> {
        let region = self.region(&[])?;
        let (block, ir) = (self.last_block(region), &self.reader.ir);
        let results = block.last_op(ir).map(|last| last.results(ir).to_vec()).unwrap_or_default();
        self.add_implicit_terminator(region, &results);
        Ok(region)
    }

    fn add_implicit_terminator(&mut self, region: Region, operands: &[Value]) {
        let Some(kind) = self.info.definition.traits.iter().find_map(|entry| entry.implicit_terminator) else {
            return;
        };
        let (block, location) = (self.last_block(region), self.location);
        let ir = &mut self.reader.ir;
        if !block.last_op(ir).is_some_and(|last| last.has(ir, flag::TERMINATOR)) {
            let state = OpState::new(ir, kind()).operands(operands.iter().copied());
            let terminator = ir.create_op(region.0.unit(), &state, location, &[]);
            let (context, unit) = ir.split_mut(region.0.unit());
            unit.link_op(context, terminator.0.index(), block.0.index(), NONE);
            for index in 0..terminator.region_count(&self.reader.ir) {
                self.last_block(terminator.region_at(&self.reader.ir, index));
            }
        }
    }

    /// The region's last block, which is made if it has none.
    pub(super) fn last_block(&mut self, region: Region) -> Block {
        let unit = self.reader.ir.unit_mut(region.0.unit());
        if unit.regions[region.0.index() as usize].last == NONE {
            let block = unit.allocate_block();
            unit.link_block(block, region.0.index(), NONE);
        }
        unit.block(unit.regions[region.0.index() as usize].last)
    }

    /// Gives the op a next region that has no blocks.
    pub fn empty_region(&mut self) -> Region {
        let unit = self.region_unit();
        let unit = self.reader.ir.unit_mut(unit);
        let index = unit.allocate_region();
        self.regions.push(unit.region(index));
        unit.region(index)
    }

    /// Gives the op a next region that its text only implies. The region has one block, with these arguments, to which
    /// `fill` adds ops. They get the place of the op's name. `fill` must edit nothing else.
    pub fn implied_region<R>(
        &mut self,
        argument_types: &[Type],
        fill: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> R,
    ) -> Result<R> {
        self.reader.check_room(argument_types.len())?;
        let (region, location) = (self.empty_region(), self.location);
        let mut rewriter = Rewriter::new(&mut self.reader.ir);
        Ok(rewriter.set_location(location).fill_region(region, argument_types.iter().copied(), fill))
    }

    /// Makes the region that was read last the op's first, for a syntax that writes it after the others.
    pub fn move_last_region_first(&mut self) {
        if !self.regions.is_empty() {
            self.regions.rotate_right(1);
        }
    }

    fn region_unit(&mut self) -> u32 {
        match self.regions.first() {
            Some(region) => region.0.unit(),
            None if self.info.owns_unit() => self.reader.ir.create_unit(),
            None => self.reader.scope.unit,
        }
    }

    /// Whether the op's own `{...}` is next, in a syntax that may have `{"name" = %value, ...}` before that. An empty
    /// `{}` counts as such a list.
    pub fn at_attribute_dictionary(&mut self) -> bool {
        let start = self.position();
        let is_next = self.eat("{")
            && (self.peek_keyword().is_some() || self.string().is_ok() && !(self.eat("=") && self.at("%")));
        self.rewind(start);
        is_next
    }

    /// Reads the op's `{...}`, if it is next. Its entries become properties where the op declares their names.
    #[inline]
    pub fn attribute_dictionary(&mut self) -> Result<()> {
        if self.at("{") {
            self.dictionary = Some(self.dictionary()?);
        }
        Ok(())
    }

    /// Reads `attributes {...}`, if it is next.
    pub fn attribute_dictionary_with_keyword(&mut self) -> Result<()> {
        if self.eat("attributes") {
            self.dictionary = Some(self.dictionary()?);
        }
        Ok(())
    }

    /// Adds to the attribute dictionary that was read, for a syntax that has several. A name must not come twice.
    pub fn extend_dictionary(&mut self, more: DictionaryAttr) -> Result<()> {
        let context = self.context;
        let Some(known) = self.dictionary.replace(more) else { return Ok(()) };
        let (known, more) = (known.entries(context), more.entries(context));
        let merged = DictionaryAttr::new(context, known.iter().chain(more).copied());
        if merged.entries(context).len() < known.len() + more.len() {
            return Err(self.op_error("is given an attribute twice"));
        }
        self.dictionary = Some(merged);
        Ok(())
    }

    /// The value of this name in the attribute dictionary that was read.
    pub fn dictionary_entry(&self, name: &str) -> Option<Attribute> {
        self.dictionary?.get(self.context, name)
    }

    /// Adds an entry to the attribute dictionary that was read, for a syntax that spells it in another way.
    pub fn set_dictionary_entry(&mut self, name: &str, value: impl Into<Attribute>) {
        self.dictionary = DictionaryAttr::edited(self.context, self.dictionary, name, Some(value.into()));
    }

    /// Drops the entry of this name from the attribute dictionary that was read.
    pub fn remove_dictionary_entry(&mut self, name: &str) {
        self.dictionary = DictionaryAttr::edited(self.context, self.dictionary, name, None);
    }

    /// Gives the op its operands, result types, properties and successors.
    ///
    /// # Panics
    /// If the builder is for another kind of op, or must infer a type that it cannot.
    #[inline]
    #[track_caller]
    pub fn build(&mut self, builder: impl Build) -> Result<()> {
        let state = builder.into_state(&self.reader.ir);
        assert!(state.kind == self.state.kind, "a parser must build the kind of op that it reads");
        self.state = state;
        Ok(())
    }

    pub(super) fn generic(&mut self) -> Result<()> {
        let mut names = SmallVec::<[_; 4]>::new();
        self.each("(", ")", |parser| parser.operand().map(|name| names.push(name)))?;
        if self.eat("[") {
            self.separated(|parser| parser.successor().map(|block| parser.state.successors.push(block)))?;
            self.expect("]")?;
        }
        if self.eat("<") {
            self.generic_properties()?;
            self.expect(">")?;
        }
        if self.eat("(") {
            self.separated(|parser| parser.region(&[]).map(drop))?;
            self.expect(")")?;
        }
        self.state.region_count = 0;
        if self.info.has(flag::IN_DICTIONARY) {
            self.dictionary_of_properties()?;
        } else {
            self.attribute_dictionary()?;
        }
        self.expect(":")?;
        let (inputs, results) = match (self.at, self.at("(")) {
            (_, true) => self.functional_type()?,
            (start, false) => {
                let (context, function) = (self.context, self.ty()?.cast::<crate::builtin::FunctionType>(self.context));
                let function = function
                    .ok_or_else(|| self.error_at(start, "expected the op's type, as `(operands) -> results`"))?;
                (function.inputs(context).to_vec(), function.results(context).to_vec())
            }
        };
        self.check_type_count(names.len(), inputs.len())?;
        self.state.result_types = results.into();
        names
            .into_iter()
            .zip(inputs)
            .try_for_each(|(name, ty)| self.resolve(name, ty).map(|value| self.state.operands.push(value)))
    }

    fn generic_properties(&mut self) -> Result<()> {
        let (context, start, properties) = (self.context, self.at, self.attribute()?);
        if self.info.has(flag::UNREGISTERED) {
            self.state.words[0] = Attribute::word(Some(properties));
            return Ok(());
        } else if self.info.has(flag::IN_DICTIONARY) {
            return Err(self.op_error("has its attributes in `{...}`, and nothing in `<...>`"));
        }
        let dictionary = properties
            .cast::<DictionaryAttr>(context)
            .ok_or_else(|| self.op_error("needs a dictionary of properties"))?;
        if self.state.words.is_empty() && !dictionary.entries(context).is_empty() {
            return Err(self.op_error("has no properties"));
        }
        for &entry in dictionary.entries(context) {
            let entry = match self.normalizer(entry) {
                Some(normalize) => NamedAttribute::new(entry.name(), normalize(entry.value(), context)),
                None => entry,
            };
            // MLIR drops a property that it does not know, and files that it accepts must be read.
            if !store_inherent(context, self.info, &mut self.state.words, entry)
                .map_err(|problem| self.op_error(problem))?
            {
                let message = format!(
                    "'{}' op has no property `{}`, so it is dropped",
                    self.info.definition.name,
                    entry.name().as_str(context)
                );
                self.reader.warnings.push(Diagnostic::new(
                    context,
                    Severity::Warning,
                    self.location_at(start),
                    message,
                ));
            }
        }
        Ok(())
    }

    /// The [`NORMALIZE`](crate::define::PropertyKind::NORMALIZE) of the property that `entry` names.
    fn normalizer(&self, entry: NamedAttribute) -> Option<fn(Attribute, &Context) -> Attribute> {
        let mut fields = self.info.definition.properties.iter().zip(self.info.properties(self.context));
        fields.find_map(|(field, property)| field.codec.normalize.filter(|_| property.name == entry.name()))
    }

    /// For the ops that MLIR has, the dictionary wins, as it does there.
    fn refuse_repeated_properties(&self) -> Result<()> {
        let mut given = self.info.definition.properties.iter().zip(&self.state.words).filter(|(_, word)| **word != 0);
        match given.find(|(field, _)| self.dictionary_entry(&field.name).is_some()) {
            Some((field, _)) => Err(self.op_error(format_args!("is given `{}` twice", field.name))),
            None => Ok(()),
        }
    }

    /// Makes the op, detached, after reading its location.
    #[inline]
    pub(super) fn create(&mut self, is_generic: bool) -> Result<Op> {
        let context = self.context;
        if let Some(dictionary) = self.dictionary {
            let (entries, mut discardable) = (dictionary.entries(context), SmallVec::<[_; 8]>::new());
            let explicit = if is_generic { self.state.words.clone() } else { SmallVec::new() };
            if !is_generic && self.info.definition.is_loaded() {
                self.refuse_repeated_properties()?;
            }
            for &entry in entries {
                if self.normalizer(entry).is_some()
                    || !store_inherent(context, self.info, &mut self.state.words, entry)
                        .map_err(|problem| self.op_error(problem))?
                {
                    discardable.push(entry);
                }
            }
            for (word, explicit) in self.state.words.iter_mut().zip(explicit).filter(|(_, explicit)| *explicit != 0) {
                *word = explicit;
            }
            self.state.attributes = match discardable.len() {
                0 => None,
                kept if kept == entries.len() => Some(dictionary),
                _ => Some(DictionaryAttr::new(context, discardable)),
            };
        }
        let location = self.optional_location()?.unwrap_or(self.location);
        self.reader.check_room(self.state.result_types.len())?;
        Ok(self.reader.ir.create_op(self.reader.scope.unit, &self.state, location, &self.regions))
    }
}

impl<'a> Deref for OpParser<'_, 'a> {
    type Target = Parser<'a>;

    #[inline]
    fn deref(&self) -> &Parser<'a> {
        &self.reader.parser
    }
}

impl<'a> DerefMut for OpParser<'_, 'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Parser<'a> {
        &mut self.reader.parser
    }
}

impl std::fmt::Debug for OpParser<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpParser").finish_non_exhaustive()
    }
}
