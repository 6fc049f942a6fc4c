//! Which definition a name means at some place.

use std::collections::HashMap;
use std::ops::Range;

use stratir::text::{Span, SpanKind, TokenKind};
use stratir::traits::{HoldsSymbols, IsolatedFromAbove};

use crate::document::Piece;
use crate::mentions::{Mention, Path, Sort, own_mentions, symbol_name};

/// The region whose ops and blocks define some names or, if absent, the top of the piece.
pub(crate) type Scope<'a> = Option<Span<'a>>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Definition<'a> {
    /// A value's name, a block's label, an alias, or the op that is a symbol.
    pub(crate) span: Span<'a>,
    pub(crate) scope: Scope<'a>,
    /// The op of a result.
    pub(crate) op: Option<Span<'a>>,
}

/// Looks names up. It lists the names of a scope when that is first asked for one.
pub(crate) struct Scopes<'a> {
    piece: Piece<'a>,
    tables: HashMap<(Scope<'a>, Sort), HashMap<&'a [u8], Definition<'a>>>,
}

impl<'a> Scopes<'a> {
    pub(crate) fn new(piece: Piece<'a>) -> Self {
        Self { piece, tables: HashMap::new() }
    }

    /// The definitions directly in a scope, with their names, in order.
    pub(crate) fn definitions(&self, scope: Scope<'a>, sort: Sort) -> Vec<(&'a [u8], Definition<'a>)> {
        let (text, context, mut all) = (self.piece.text().as_bytes(), self.piece.context(), Vec::new());
        let named = |span: Span<'a>, op| (&text[span.name()], Definition { span, scope, op });
        let top = scope.is_none().then(|| self.piece.analysis.spans());
        for span in scope.into_iter().flat_map(Span::children).chain(top.into_iter().flatten()) {
            match (sort, span.kind()) {
                (Sort::Value, SpanKind::Value) | (Sort::Block, SpanKind::Block) | (Sort::Alias, SpanKind::Alias) => {
                    all.push(named(span, None));
                }
                (Sort::Value, SpanKind::Op) => {
                    let results = span.children().filter(|child| child.kind() == SpanKind::Value);
                    all.extend(results.map(|result| named(result, Some(span))));
                }
                (Sort::Symbol, SpanKind::Op) => {
                    all.extend(
                        span.symbol_name().map(|name| (name.bytes(context), Definition { span, scope, op: None })),
                    );
                }
                _ => {}
            }
        }
        all
    }

    /// The first definition of a name directly in a scope.
    pub(crate) fn find(&mut self, scope: Scope<'a>, sort: Sort, name: &[u8]) -> Option<Definition<'a>> {
        if !self.tables.contains_key(&(scope, sort)) {
            self.tables.insert((scope, sort), self.definitions(scope, sort).into_iter().rev().collect());
        }
        self.tables[&(scope, sort)].get(name).copied()
    }

    /// The scopes whose names of one sort are visible on `path`, innermost first.
    pub(crate) fn visible(&self, path: &Path<'a>, sort: Sort) -> Vec<Scope<'a>> {
        let (context, mut scopes) = (self.piece.context(), Vec::new());
        for nest in path.nests().filter(|nest| nest.span.kind() == SpanKind::Region) {
            let kind = nest.outer.op().and_then(Span::op_kind).filter(|kind| kind.is_registered(context));
            let holds_symbols = kind.map(|kind| kind.has_trait::<HoldsSymbols>(context));
            let is_function =
                holds_symbols == Some(false) && kind.is_some_and(|kind| kind.has_trait::<IsolatedFromAbove>(context));
            let (has_names, is_last) = match sort {
                // For the parser, only a function hides the values around it.
                Sort::Value => (true, is_function),
                Sort::Block => (true, true),
                // An unknown op may be a table.
                Sort::Symbol => (holds_symbols != Some(false), holds_symbols == Some(true)),
                Sort::Alias => (false, false),
            };
            scopes.extend(has_names.then_some(Some(nest.span)));
            if is_last {
                return scopes;
            }
        }
        scopes.push(None);
        if sort == Sort::Symbol {
            // The attributes of a file's module, and its aliases, speak of the symbols inside it.
            let mut ops = self.piece.analysis.spans().filter(|span| span.kind() == SpanKind::Op);
            scopes.extend(ops.next().filter(|_| ops.next().is_none()).and_then(body).map(Some));
        }
        scopes
    }

    /// What a name means on `path`.
    pub(crate) fn look_up(&mut self, path: &Path<'a>, sort: Sort, name: &[u8]) -> Option<Definition<'a>> {
        self.visible(path, sort).into_iter().find_map(|scope| self.find(scope, sort, name))
    }

    /// What the `@a` of `@a::@b` means. Some dialects, such as IRDL, look for it beyond the nearest table.
    fn root(&mut self, path: &Path<'a>, name: &[u8]) -> Option<Definition<'a>> {
        let regions = path.nests().filter(|nest| nest.span.kind() == SpanKind::Region).map(|nest| Some(nest.span));
        let mut around = self.visible(path, Sort::Symbol).into_iter().chain(regions).chain([None]);
        around.find_map(|scope| self.find(scope, Sort::Symbol, name))
    }

    /// The scope that the `@a::@b::` before a symbol's name lead to. There must be some.
    pub(crate) fn qualified(&mut self, mention: &Mention<'a>) -> Option<Span<'a>> {
        let context = self.piece.context();
        let mut names = mention.qualifiers.iter().map(|qualifier| symbol_name(context, qualifier.text()));
        let root = body(self.root(&mention.path, &names.next()?)?.span)?;
        names.try_fold(root, |table, name| body(self.find(Some(table), Sort::Symbol, &name)?.span))
    }

    pub(crate) fn resolve(&mut self, mention: &Mention<'a>) -> Option<Definition<'a>> {
        let (sort, name) = (mention.sort?, mention.name(self.piece.context()));
        match sort {
            Sort::Symbol if !mention.qualifiers.is_empty() => {
                let table = self.qualified(mention)?;
                self.find(Some(table), sort, &name)
            }
            Sort::Symbol => match mention.path.op().filter(|&op| self.names_own_op(op, mention, &name)) {
                Some(span) => {
                    Some(Definition { span, scope: mention.path.nests().nth(1).map(|nest| nest.span), op: None })
                }
                None if mention.token.kind() == TokenKind::String => None,
                None if mention.next(self.piece) == "::" => self.root(&mention.path, &name),
                None => self.look_up(&mention.path, sort, &name),
            },
            Sort::Value | Sort::Block | Sort::Alias => self.look_up(&mention.path, sort, &name),
        }
    }

    fn names_own_op(&self, op: Span<'a>, mention: &Mention<'a>, name: &[u8]) -> bool {
        op.symbol_name().is_some_and(|own| own.bytes(self.piece.context()) == name)
            && self.name_range(op) == mention.token.range()
    }

    /// Where the name is in a definition. For an op, that is its name as a symbol if the text shows one.
    pub(crate) fn name_range(&self, span: Span<'a>) -> Range<usize> {
        let context = self.piece.context();
        let Some(name) = span.symbol_name() else { return span.name() };
        let is_it = |mention: &Mention<'_>| {
            mention.sort == Some(Sort::Symbol)
                && mention.qualifiers.is_empty()
                && mention.name(context) == name.bytes(context)
        };
        let candidates = own_mentions(self.piece, span).into_iter().filter(is_it).map(|mention| mention.token);
        candidates.min_by_key(|token| token.kind() != TokenKind::String).map_or(span.name(), |token| token.range())
    }
}

/// The first region of an op.
pub(crate) fn body(op: Span<'_>) -> Option<Span<'_>> {
    op.children().find(|child| child.kind() == SpanKind::Region)
}
