//! Ops with names, the ops that hold them, and references to them.

use hashbrown::{HashMap, HashSet};

use super::{Descendants, Ir, Op};
use crate::builtin::{ArrayAttr, DictionaryAttr, NamedAttribute, StringAttr, SymbolRefAttr};
use crate::context::contains;
use crate::parallel::with_stack;
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Attribute, Context, Element, OpHandle, OpKind, Result, Rewriter};

/// From where a symbol may be referred to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// From anywhere, even outside the IR.
    Public,
    /// From its own symbol table alone.
    Private,
    /// From anywhere in the IR.
    Nested,
}

impl Visibility {
    /// The keyword in the text.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }

    /// The visibility that a keyword stands for.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        [Self::Public, Self::Private, Self::Nested].into_iter().find(|visibility| visibility.keyword() == keyword)
    }
}

/// An op whose one block holds symbols, such as a module. Lookups take constant time, and see every edit.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// use stratir::builtin::StringAttr;
///
/// let module = ir.parse(r#"module @old {}  "toy.use"() {what = @old} : () -> ()"#)?;
/// let (table, old, new) = (module.symbols(ir), StringAttr::new(ir, "old"), StringAttr::new(ir, "new"));
/// let symbol = table.lookup(ir, old).unwrap();
/// table.rename(&mut Rewriter::new(ir), symbol, new)?;
/// assert!(module.display(ir).to_string().contains("what = @new"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SymbolTableInterface")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolTable(Op);

/// An op that refers to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolUse {
    op: Op,
    reference: SymbolRefAttr,
}

impl SymbolUse {
    /// The op that holds the reference.
    pub fn op(self) -> Op {
        self.op
    }

    /// The reference, as seen from that op.
    pub fn reference(self) -> SymbolRefAttr {
        self.reference
    }
}

impl Op {
    /// Its `sym_name`, if it is a symbol.
    #[doc(alias = "SymbolOpInterface")]
    #[track_caller]
    pub fn symbol_name(self, ir: &Ir) -> Option<StringAttr> {
        ir.op_record(self).0.symbol_name(ir, self.0.index())
    }

    /// What its `sym_visibility` says.
    #[track_caller]
    pub fn symbol_visibility(self, ir: &Ir) -> Visibility {
        let keyword = self.attribute_as::<StringAttr>(ir, "sym_visibility");
        keyword.and_then(|keyword| Visibility::from_keyword(keyword.as_str(ir))).unwrap_or(Visibility::Public)
    }

    /// The symbol that this op means by `reference`: it is looked for in the nearest table around the op.
    #[doc(alias = "lookupNearestSymbolFrom")]
    #[track_caller]
    pub fn resolve_symbol(self, ir: &Ir, reference: SymbolRefAttr) -> Option<Op> {
        SymbolTable::around(ir, self)?.resolve(ir, reference)
    }

    /// As [`Self::resolve_symbol`], for a name with no `::`.
    #[track_caller]
    pub fn lookup_symbol(self, ir: &Ir, name: StringAttr) -> Option<Op> {
        SymbolTable::around(ir, self)?.lookup(ir, name)
    }

    /// The references among the op's own attributes, at any depth.
    #[track_caller]
    pub fn symbol_references(self, ir: &Ir) -> Vec<SymbolRefAttr> {
        let holds_reference = |element: &Element| ir.interner.entry(element.id()).contains & contains::SYMBOL_REF != 0;
        let mut pending: Vec<_> = self.held_attributes(ir).map(Element::from).filter(holds_reference).collect();
        let (mut references, mut seen) = (Vec::new(), HashSet::new());
        pending.reverse();
        while let Some(element) = pending.pop() {
            match element {
                Element::Attribute(attribute) if attribute.is::<SymbolRefAttr>(ir) => {
                    references.extend(attribute.cast::<SymbolRefAttr>(ir))
                }
                _ if seen.insert(element) => {
                    pending.extend(element.children(ir).into_iter().rev().filter(holds_reference))
                }
                _ => {}
            }
        }
        references
    }
}

impl SymbolTable {
    /// `op` as a symbol table, if it has that trait.
    #[track_caller]
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        let op = op.into();
        op.has(ir, flag::SYMBOL_TABLE).then_some(Self(op))
    }

    /// The nearest table that `op` is inside. An unregistered op with one region might be a table itself, so the
    /// search ends there with nothing.
    #[doc(alias = "getNearestSymbolTable")]
    #[track_caller]
    pub fn around(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        let might_be_table =
            |op: &Op| op.has(ir, flag::SYMBOL_TABLE) || op.region_count(ir) == 1 && op.dialect(ir).is_none();
        // However deep the op is in its function, most functions need no search.
        let op = op.into();
        let (unit, record) = ir.op_record(op);
        let function = unit.owner.filter(|_| !unit.has_symbol_tables && record.block != super::unit::NONE);
        Self::of(ir, function.unwrap_or(op).ancestors(ir).find(might_be_table)?)
    }

    /// The op that holds the symbols.
    pub fn op(self) -> Op {
        self.0
    }

    /// The symbol of this name.
    #[track_caller]
    pub fn lookup(self, ir: &Ir, name: StringAttr) -> Option<Op> {
        let block = self.0.regions(ir).next()?.entry(ir)?;
        let unit = ir.block_record(block).0;
        unit.find_symbol(ir, block.0.index(), name).map(|op| unit.op(op))
    }

    /// The ops of kind `T` in the table that are not symbols, in order. The time does not depend on the other ops.
    #[track_caller]
    pub fn unnamed_ops<T: OpHandle>(self, ir: &Ir) -> Vec<T> {
        self.unnamed_of_kind(ir, OpKind::of::<T>()).into_iter().filter_map(|op| op.cast(ir)).collect()
    }

    #[track_caller]
    fn unnamed_of_kind(self, ir: &Ir, kind: OpKind) -> Vec<Op> {
        let Some(block) = self.0.regions(ir).next().and_then(|region| region.entry(ir)) else { return Vec::new() };
        let unit = ir.block_record(block).0;
        let mut ops: Vec<Op> = unit.find_unnamed(ir, block.0.index(), kind).map(|op| unit.op(op)).collect();
        ops.sort_by(|&first, &second| second.is_before_in_block(ir, first).cmp(&first.is_before_in_block(ir, second)));
        ops
    }

    /// The symbol that `reference` means, following `::` through nested tables.
    #[track_caller]
    pub fn resolve(self, ir: &Ir, reference: SymbolRefAttr) -> Option<Op> {
        let root = self.lookup(ir, reference.root(ir))?;
        reference.nested(ir).iter().try_fold(root, |table, &name| Self::of(ir, table)?.lookup(ir, name))
    }

    /// Every reference that is resolved in this table: those inside it, but not inside a nested table.
    #[doc(alias = "getSymbolUses")]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> Vec<SymbolUse> {
        let (mut uses, mut ops) = (Vec::new(), Descendants::of_op(ir, self.0));
        while let Some(op) = ops.next() {
            uses.extend(op.symbol_references(ir).into_iter().map(|reference| SymbolUse { op, reference }));
            if op.has(ir, flag::SYMBOL_TABLE) {
                ops.skip_inside();
            }
        }
        uses
    }

    /// Moves a symbol to the end of the table, and returns its handle there. A name that is taken is refused.
    #[track_caller]
    pub fn insert(self, rewriter: &mut Rewriter<'_>, symbol: impl Into<Op>) -> Result<Op> {
        let symbol = symbol.into();
        if let Some(name) = symbol.symbol_name(rewriter) {
            self.refuse_duplicate(rewriter, symbol, name)?;
        }
        let block = self.0.region_at(rewriter, 0).entry(rewriter).expect("a symbol table has a block");
        let terminator = block.last_op(rewriter).filter(|last| last.has(rewriter, flag::TERMINATOR));
        Ok(rewriter.transfer(
            symbol,
            terminator.map_or(InsertPoint::End(block), InsertPoint::Before),
            &mut super::Mapping::new(),
        ))
    }

    /// Renames one of the table's symbols, and the references to it from here and from the tables around. A name
    /// that is taken is refused, and so is a reference held by an attribute that is not an array or a dictionary.
    #[track_caller]
    pub fn rename(self, rewriter: &mut Rewriter<'_>, symbol: impl Into<Op>, name: StringAttr) -> Result<()> {
        let (symbol, ir): (Op, &Ir) = (symbol.into(), rewriter);
        self.refuse_duplicate(ir, symbol, name)?;
        let mut path = vec![symbol.symbol_name(ir).ok_or_else(|| symbol.error(ir, "is not a symbol"))?];
        let (mut edits, mut table) = (Vec::new(), Some(self));
        while let Some(scope) = table {
            let mut renamer = Renamer { context: ir, path: &path, name, done: HashMap::new() };
            let mut users: Vec<_> = scope
                .uses(ir)
                .into_iter()
                .filter(|used| renamer.renamed(used.reference).is_some())
                .map(SymbolUse::op)
                .collect();
            users.dedup();
            for user in users {
                for entry in user.attributes(ir).entries(ir) {
                    let value = renamer.attribute(entry.value());
                    let value =
                        value.ok_or_else(|| user.error(ir, "refers to the symbol in a way that cannot be renamed"))?;
                    edits.extend((value != entry.value()).then_some((user, entry.name(), value)));
                }
            }
            table = scope
                .0
                .symbol_name(ir)
                .and_then(|outer| (path.insert(0, outer), Self::of(ir, scope.0.parent_op(ir)?)).1);
        }
        for (user, key, value) in edits {
            let key = key.as_str(rewriter).to_owned();
            rewriter.set_attribute(user, &key, value);
        }
        rewriter.set_attribute(symbol, "sym_name", name);
        Ok(())
    }

    pub(crate) fn refuse_duplicate(self, ir: &Ir, symbol: Op, name: StringAttr) -> Result<()> {
        match self.lookup(ir, name) {
            Some(other) if other != symbol => {
                let error = symbol.error(ir, format_args!("redefines the symbol `@{}`", name.as_str(ir)));
                Err(error.with_note(ir, other.location(ir), "it was first defined here"))
            }
            _ => Ok(()),
        }
    }
}

/// Replaces the last step of `path` in the references that start with it.
struct Renamer<'a> {
    context: &'a Context,
    path: &'a [StringAttr],
    name: StringAttr,
    done: HashMap<Attribute, Attribute>,
}

impl Renamer<'_> {
    fn renamed(&self, reference: SymbolRefAttr) -> Option<SymbolRefAttr> {
        let mut steps = [&[reference.root(self.context)], reference.nested(self.context)].concat();
        steps.starts_with(self.path).then(|| {
            steps[self.path.len() - 1] = self.name;
            SymbolRefAttr::new(self.context, steps[0], steps[1..].iter().copied())
        })
    }

    fn mentions(&self, element: Element) -> bool {
        let reference = match element {
            _ if self.context.interner.entry(element.id()).contains & contains::SYMBOL_REF == 0 => return false,
            Element::Attribute(attribute) => attribute.cast(self.context),
            Element::Type(_) => None,
        };
        let inside = || with_stack(|| element.children(self.context).into_iter().any(|child| self.mentions(child)));
        reference.map_or_else(inside, |reference| self.renamed(reference).is_some())
    }

    fn attribute(&mut self, old: Attribute) -> Option<Attribute> {
        let context = self.context;
        if let Some(&new) = self.done.get(&old) {
            return Some(new);
        }
        let new = if let Some(reference) = old.cast(context) {
            self.renamed(reference).map_or(old, Attribute::from)
        } else if let Some(array) = old.cast::<ArrayAttr>(context) {
            let items = array.items(context).iter().map(|&item| with_stack(|| self.attribute(item)));
            ArrayAttr::new(context, items.collect::<Option<Vec<_>>>()?).into()
        } else if let Some(dictionary) = old.cast::<DictionaryAttr>(context) {
            let rename = |entry: &NamedAttribute| {
                Some(NamedAttribute::new(entry.name(), with_stack(|| self.attribute(entry.value()))?))
            };
            DictionaryAttr::new(context, dictionary.entries(context).iter().map(rename).collect::<Option<Vec<_>>>()?)
                .into()
        } else {
            (!self.mentions(old.into())).then_some(old)?
        };
        self.done.insert(old, new);
        Some(new)
    }
}
