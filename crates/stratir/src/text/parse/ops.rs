//! Files and ops.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;

use super::aliases::Alias;
use super::analysis::Recovery;
use super::chunks::ReadAhead;
use super::scopes::Scope;
use super::templates::{Mention, Templates};
use super::{OpParser, OperandName, Parser};
use crate::builtin::{ExternalResource, ModuleOp};
use crate::define::expansion::Syntax;
use crate::diagnostic::counted;
use crate::ir::ROOT;
use crate::ir::unit::{NONE, Unit};
use crate::text::{IN_SUFFIX, kept_names};
use crate::{Diagnostic, Ir, Location, Op, OpHandle, OpKind, OpState, Result, parallel};

/// Reads ops into an `Ir` of its own.
pub(super) struct Reader<'a> {
    pub(super) parser: Parser<'a>,
    pub(super) ir: Ir,
    pub(super) scope: Scope<'a>,
    pub(super) outer_scopes: Vec<Scope<'a>>,
    /// Tables with room, which each function in turn is read into.
    pub(super) spare_scope: Scope<'a>,
    pub(super) spare_unit: Unit,
    /// Absent while one of them is followed, and if the context keeps no caches.
    pub(super) templates: Option<Box<Templates<'a>>>,
    /// What the op being read has looked up.
    pub(super) mentions: Vec<Mention>,
    pub(super) default_dialect: &'static str,
    pub(super) region_depth: usize,
    pub(super) ahead: ReadAhead<'a>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) external_resources: Vec<ExternalResource>,
    /// Present if errors are to be noted and passed over.
    pub(super) recovery: Option<Box<Recovery<'a>>>,
}

pub(super) struct SpelledOp {
    pub(super) op: Op,
    /// Where its location starts or, if it has none, the next thing.
    pub(super) end: usize,
    /// Whether its syntax looks at nothing but its own text.
    pub(super) is_context_free: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(parser: Parser<'a>, ir: Ir) -> Self {
        let (scope, outer_scopes, spare_scope, spare_unit, warnings) = Default::default();
        let templates = parser.context.is_caching().then(Box::default);
        Self {
            parser,
            ir,
            scope,
            outer_scopes,
            spare_scope,
            spare_unit,
            templates,
            mentions: Vec::new(),
            default_dialect: "builtin",
            region_depth: 0,
            ahead: ReadAhead::new(),
            warnings,
            external_resources: Vec::new(),
            recovery: None,
        }
    }

    /// Makes a region of one block in the root unit.
    pub(super) fn top_block(&mut self) -> (u32, u32) {
        let root = self.ir.unit_mut(ROOT);
        let (region, block) = (root.allocate_region(), root.allocate_block());
        root.link_block(block, region, NONE);
        (region, block)
    }

    pub(super) fn file(&mut self) -> Result<ModuleOp> {
        let (region, block) = self.top_block();
        self.in_region(|reader| reader.top_level(block))?;
        self.check_all_defined()?;
        self.resolve_pending_locations()?;
        let (state, region) = (OpState::new(&self.ir, OpKind::of::<ModuleOp>()), self.ir.unit(ROOT).region(region));
        let wrapper = self.ir.create_op(ROOT, &state, self.parser.file_location(), &[region]);
        let first_two: SmallVec<[Op; 2]> = region.ops(&self.ir).take(2).collect();
        let explicit =
            first_two.first().filter(|_| first_two.len() == 1).and_then(|only| only.cast::<ModuleOp>(&self.ir));
        let Some(module) = explicit else {
            self.ir.implicit_modules.insert(wrapper);
            return Ok(ModuleOp::from_unchecked(wrapper));
        };
        let (context, root) = self.ir.split_mut(ROOT);
        root.unlink_op(context, Op::from(module).0.index());
        self.ir.destroy(ROOT, &[wrapper.0.index()], &[]);
        Ok(module)
    }

    fn top_level(&mut self, block: u32) -> Result<()> {
        let mut may_read_ahead = true;
        while !self.parser.at_end() {
            match self.parser.peek() {
                b'#' if self.ahead.skip_late_aliases(&mut self.parser) => {}
                b'#' | b'!' => self.parser.alias_definition()?,
                _ if self.parser.at("{-#") => self.parser.file_metadata(&mut self.external_resources)?,
                // A first op that is a module is most often the whole file, which would be searched in vain.
                _ if self.ir.unit(ROOT).blocks[block as usize].first == NONE && self.at_module() => self.op(block)?,
                _ if std::mem::take(&mut may_read_ahead) && self.read_ahead(block) => {}
                _ => self.op(block)?,
            }
        }
        Ok(())
    }

    fn at_module(&self) -> bool {
        ["module", "\"builtin.module\""].iter().any(|name| self.parser.rest().starts_with(name.as_bytes()))
    }

    /// Replaces the stand-in for each location whose alias was defined after its use.
    fn resolve_pending_locations(&mut self) -> Result<()> {
        if !self.parser.file.has_pending_locations.load(Ordering::Relaxed) {
            return Ok(());
        }
        let (source, aliases) = (self.parser.source, &*self.parser.aliases);
        // Gives the offset of the name if it cannot.
        let resolve = |location: &mut Location| {
            let (offset, number) = location.as_pending()?;
            // The text has long left the cache, so it is read only if the number does not do.
            if let Some(defined) = number.and_then(|number| aliases.numbered_location(number)) {
                *location = defined;
                return None;
            }
            let length = source.as_bytes()[offset + 1..].iter().position(|&byte| !IN_SUFFIX[usize::from(byte)])?;
            let name = &source[offset..=offset + length];
            match aliases.get(name) {
                Some(Alias::Location(defined)) => {
                    *location = defined;
                    None
                }
                _ => Some(offset),
            }
        };
        let (context, keeps_names) = (self.parser.context, self.parser.keeps_names);
        let resolve = |location: &mut Location| {
            if !keeps_names {
                return resolve(location);
            }
            let mut unresolved = None;
            *location = kept_names::map_inside(context, *location, &mut |mut inner| {
                unresolved = resolve(&mut inner);
                inner
            });
            unresolved
        };
        let first_unresolved = |(): &mut (), unit: &mut Unit| {
            let arguments =
                unit.blocks.iter_mut().flat_map(|block| &mut block.arguments).map(|argument| &mut argument.1);
            unit.ops.iter_mut().map(|op| &mut op.location).chain(arguments).filter_map(resolve).min()
        };
        let units = self.ir.units_mut().collect();
        // A file that was too small for chunks is not worth threads here either.
        let unresolved = if self.ahead.was_tried() {
            parallel::map(self.parser.context, units, || (), first_unresolved)
        } else {
            units.into_iter().map(|unit| first_unresolved(&mut (), unit)).collect()
        };
        match unresolved.into_iter().flatten().min() {
            Some(offset) => self.parser.location_alias_at(offset).map(drop),
            None => Ok(()),
        }
    }

    /// Reads one op, and adds it to the end of `block`.
    pub(super) fn op(&mut self, block: u32) -> Result<()> {
        let (start, mut names) = (self.parser.at, SmallVec::<[(OperandName, u32); 2]>::new());
        while self.parser.peek() == b'%' || !names.is_empty() {
            let name = self.operand_name(false)?;
            let count = if self.parser.eat(":") { self.parser.integer::<u32>()? } else { 1 };
            if count == 0 {
                return Err(self.parser.error_at(name.start, "a name stands for one result or more"));
            }
            names.push((name, count));
            if !self.parser.eat(",") {
                self.parser.expect("=")?;
                break;
            }
        }
        let op = self.op_after_names()?;
        let (context, unit) = self.ir.split_mut(self.scope.unit);
        unit.link_op(context, op.0.index(), block, NONE);
        let record = &unit.ops[op.0.index() as usize];
        let (mut first, count, named) =
            (record.results, record.result_count as usize, names.iter().map(|name| name.1 as usize).sum());
        if count != named && named > 0 {
            let (has, named) = (counted(count, "result"), counted(named, "name"));
            return Err(self.parser.error_at(start, format_args!("the op has {has}, but is given {named}")));
        }
        if self.parser.keeps_names {
            self.keep_names(op, &names);
        }
        for (name, count) in names {
            self.define(name, first, count)?;
            first += count;
        }
        Ok(())
    }

    #[cold]
    fn keep_names(&mut self, op: Op, names: &[(OperandName, u32)]) {
        // A group of results leaves no way to tell which name is whose.
        let kept = if names.iter().all(|name| name.1 == 1) { names } else { &names[..1] };
        let texts: Vec<_> = kept.iter().map(|name| self.text_of(name.0)).collect();
        let location = &mut self.ir.unit_mut(self.scope.unit).ops[op.0.index() as usize].location;
        *location = kept_names::attach(self.parser.context, &texts, *location);
    }

    /// Reads an op by its syntax, from its name on, and leaves it detached.
    pub(super) fn spelled_op(&mut self, location: Location) -> Result<SpelledOp> {
        let (name_start, is_generic) = (self.parser.at, self.parser.peek() == b'"');
        let kind = if is_generic { self.generic_kind()? } else { self.custom_kind()? };
        let (outer_dialect, info) = (self.default_dialect, kind.info(self.parser.context));
        if !is_generic || !info.definition.default_dialect.is_empty() {
            self.default_dialect = info.definition.default_dialect;
        }
        let mut parser = OpParser::new(self, kind, info, name_start, location);
        match &info.definition.syntax {
            _ if is_generic => parser.generic()?,
            Syntax::Format { steps, inferred } => parser.declarative(steps, inferred)?,
            Syntax::Custom(hooks) => (hooks.parse)(&mut parser)?,
            Syntax::Generic => {
                return Err(
                    parser.error_at(name_start, format_args!("`{}` has only the generic form", info.definition.name))
                );
            }
        }
        let (end, op) = (parser.at, parser.create(is_generic)?);
        self.default_dialect = outer_dialect;
        Ok(SpelledOp { op, end, is_context_free: is_generic || info.has_plain_syntax })
    }

    fn generic_kind(&mut self) -> Result<OpKind> {
        let (context, start, name) = (self.parser.context, self.parser.at, self.parser.string()?);
        let name = str::from_utf8(&name).ok().filter(|name| !name.is_empty() && !name.contains('\0'));
        let name =
            name.ok_or_else(|| self.parser.error_at(start, "an op's name is UTF-8, is not empty, and has no NUL"))?;
        let kind = OpKind::named(context, name);
        if !kind.is_registered(context) {
            kind.check_allowed(context).map_err(|problem| self.parser.error_at(start, problem))?;
        }
        Ok(kind)
    }

    #[inline]
    fn custom_kind(&mut self) -> Result<OpKind> {
        let (context, start) = (self.parser.context, self.parser.at);
        let name = self.parser.eat_keyword().ok_or_else(|| self.parser.expected("an op"))?;
        let in_default = || format!("{}.{name}", self.default_dialect);
        OpKind::lookup(context, name).or_else(|| OpKind::lookup(context, &in_default())).ok_or_else(|| {
            if crate::DialectId::of_name(context, name).is_some_and(|dialect| dialect.info(context).is_partial) {
                return self.parser.error_at(start, OpKind::not_supported(context, name));
            }
            let hint = OpKind::suggest(context, &if name.contains('.') { name.into() } else { in_default() });
            let lacks_dialect = name.contains('.') && crate::DialectId::of_name(context, name).is_none();
            let cause = if lacks_dialect { ": its dialect is not registered" } else { "" };
            self.parser.error_at(start, format_args!("unknown op `{name}`{cause}{hint}"))
        })
    }
}
