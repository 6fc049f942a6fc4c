//! The tokens of a piece, each with the ops and regions around it.
//!
//! The parser records only definitions. Uses are found here, in the text, so those in an op that is wrong count too.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use stratir::builtin::StringAttr;
use stratir::text::{Span, SpanKind, Token, TokenKind, Tokens};
use stratir::{Context, with_stack};

use crate::document::Piece;

/// What sort of thing a name stands for. Each has names of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Value,
    Block,
    Symbol,
    Alias,
}

/// An op or a region, and those around it.
pub(crate) struct Nest<'a> {
    pub(crate) span: Span<'a>,
    pub(crate) outer: Path<'a>,
}

/// Empty at the top of a piece.
#[derive(Clone, Default)]
pub(crate) struct Path<'a>(Option<Rc<Nest<'a>>>);

impl<'a> Path<'a> {
    pub(crate) fn enter(&self, span: Span<'a>) -> Self {
        Self(Some(Rc::new(Nest { span, outer: self.clone() })))
    }

    /// The innermost first.
    pub(crate) fn nests(&self) -> impl Iterator<Item = &Nest<'a>> {
        std::iter::successors(self.0.as_deref(), |nest| nest.outer.0.as_deref())
    }

    /// The op whose own text this is, if it is not between the ops of a region.
    pub(crate) fn op(&self) -> Option<Span<'a>> {
        self.0.as_ref().map(|nest| nest.span).filter(|span| span.kind() == SpanKind::Op)
    }
}

impl Drop for Path<'_> {
    /// A long path would overflow the stack if each nest dropped the next.
    fn drop(&mut self) {
        while let Some(mut nest) = self.0.take().and_then(Rc::into_inner) {
            self.0 = nest.outer.0.take();
        }
    }
}

#[derive(Clone)]
pub(crate) struct Mention<'a> {
    pub(crate) token: Token<'a>,
    pub(crate) path: Path<'a>,
    /// Absent if it is no name.
    pub(crate) sort: Option<Sort>,
    /// For the `@c` of `@a::@b::@c`, the two before it.
    pub(crate) qualifiers: Vec<Token<'a>>,
}

impl<'a> Mention<'a> {
    pub(crate) fn is_op_name(&self) -> bool {
        self.path.op().is_some_and(|op| op.name() == self.token.range())
    }

    /// The text of the token after it, or nothing at the end.
    pub(crate) fn next(&self, piece: Piece<'a>) -> &'a str {
        Tokens::new(piece.text(), self.token.range().start).code().nth(1).map_or("", Token::text)
    }

    /// What two mentions of one thing have in common.
    pub(crate) fn name(&self, context: &Context) -> Cow<'a, [u8]> {
        match self.sort {
            Some(Sort::Symbol) => symbol_name(context, self.token.text()),
            _ => self.token.text().as_bytes().into(),
        }
    }
}

/// The name that `@name`, `@"name"` or `"name"` spells.
pub(crate) fn symbol_name<'a>(context: &Context, spelling: &'a str) -> Cow<'a, [u8]> {
    let spelling = spelling.strip_prefix('@').unwrap_or(spelling);
    let unescaped =
        spelling.contains('\\').then(|| context.parse_attribute(spelling).ok()?.cast::<StringAttr>(context));
    match unescaped.flatten() {
        Some(name) => name.bytes(context).to_vec().into(),
        None => spelling.trim_matches('"').as_bytes().into(),
    }
}

/// Visits the tokens of a piece in order, but only in the stretches of text that are `wanted`. That must hold for a
/// stretch if it holds for a part of it.
pub(crate) fn walk<'a>(piece: Piece<'a>, wanted: &dyn Fn(Range<usize>) -> bool, visit: &mut dyn FnMut(Mention<'a>)) {
    let mut walker = Walker { text: piece.text(), wanted, visit };
    walker.around(&Path::default(), 0..piece.text().len(), &mut piece.analysis.spans());
}

/// The mentions in an op's own text, outside its regions.
pub(crate) fn own_mentions<'a>(piece: Piece<'a>, op: Span<'a>) -> Vec<Mention<'a>> {
    let regions: HashSet<_> = op.children().filter(|child| child.kind() == SpanKind::Region).map(Span::range).collect();
    let mut mentions = Vec::new();
    let wanted = |range: Range<usize>| !regions.contains(&range);
    let mut walker = Walker { text: piece.text(), wanted: &wanted, visit: &mut |mention| mentions.push(mention) };
    walker.around(&Path::default().enter(op), op.range(), &mut op.children());
    mentions
}

/// The token that the cursor is in or just after. Of two, a name wins.
pub(crate) fn mention_at(piece: Piece<'_>, offset: usize) -> Option<Mention<'_>> {
    let (touches, mut near) = (|range: Range<usize>| range.start <= offset && offset <= range.end, Vec::new());
    walk(piece, &touches, &mut |mention| near.extend(touches(mention.token.range()).then_some(mention)));
    near.into_iter().max_by_key(|mention| (mention.sort.is_some(), mention.token.kind() != TokenKind::Punctuation))
}

/// The region of each argument that the op at the end of `path` may name in its own text, by the offset of that name.
fn entry_arguments<'a>(path: &Path<'a>) -> BTreeMap<usize, Span<'a>> {
    let arguments = |region: Span<'a>| {
        let leading = region.children().take_while(|child| child.kind() == SpanKind::Value);
        leading.map(move |argument| (argument.name().start, region))
    };
    path.op().into_iter().flat_map(Span::children).flat_map(arguments).collect()
}

struct Walker<'w, 'a> {
    text: &'a str,
    wanted: &'w dyn Fn(Range<usize>) -> bool,
    visit: &'w mut dyn FnMut(Mention<'a>),
}

impl<'a> Walker<'_, 'a> {
    /// Visits `range`, in which `children` lie.
    fn around(&mut self, path: &Path<'a>, range: Range<usize>, children: &mut dyn Iterator<Item = Span<'a>>) {
        let (mut done, arguments) = (range.start, entry_arguments(path));
        for child in children.filter(|child| matches!(child.kind(), SpanKind::Op | SpanKind::Region)) {
            self.stretch(path, &arguments, done..child.range().start);
            if (self.wanted)(child.range()) {
                with_stack(|| self.around(&path.enter(child), child.range(), &mut child.children()));
            }
            done = child.range().end;
        }
        self.stretch(path, &arguments, done..range.end);
    }

    fn stretch(&mut self, path: &Path<'a>, arguments: &BTreeMap<usize, Span<'a>>, range: Range<usize>) {
        if range.is_empty() || !(self.wanted)(range.clone()) {
            return;
        }
        let (mut before, mut reference) = (["", ""], Vec::new());
        for token in Tokens::new(&self.text[..range.end], range.start) {
            let mut qualifiers = Vec::new();
            if token.kind() == TokenKind::Symbol {
                if before[1] != "::" {
                    reference.clear();
                }
                qualifiers.clone_from(&reference);
                reference.push(token);
            }
            // An argument that is written before its region belongs to that.
            let region = (token.kind() == TokenKind::Value).then(|| arguments.get(&token.range().start)).flatten();
            let path = region.map_or_else(|| path.clone(), |&region| path.enter(region));
            let sort = self.sort(token, before);
            (self.visit)(Mention { token, path, sort, qualifiers });
            if token.kind() != TokenKind::Comment {
                before = [before[1], token.text()];
            }
        }
    }

    fn sort(&self, token: Token<'_>, before: [&str; 2]) -> Option<Sort> {
        let is_of_dialect = || token.text().contains('.') || self.text[token.range().end..].starts_with('<');
        match token.kind() {
            TokenKind::Value => Some(Sort::Value),
            TokenKind::Block => Some(Sort::Block),
            TokenKind::Symbol => Some(Sort::Symbol),
            TokenKind::String if matches!(before, ["sym_name" | "\"sym_name\"", "="]) => Some(Sort::Symbol),
            TokenKind::Attribute | TokenKind::Type if token.text().starts_with(['#', '!']) && !is_of_dialect() => {
                Some(Sort::Alias)
            }
            _ => None,
        }
    }
}
