//! Going to a definition, and finding its references.

use std::ops::Range;

use serde_json::{Value, json};

use crate::document::Piece;
use crate::mentions::{Mention, Sort, mention_at, walk};
use crate::scopes::{Definition, Scopes};

/// The name at the cursor, and what it means.
pub(crate) struct Target<'a> {
    piece: Piece<'a>,
    pub(crate) mention: Mention<'a>,
    pub(crate) sort: Sort,
    pub(crate) definition: Definition<'a>,
    pub(crate) scopes: Scopes<'a>,
}

impl<'a> Target<'a> {
    pub(crate) fn at(piece: Piece<'a>, offset: usize) -> Option<Self> {
        let (mut mention, mut scopes) = (mention_at(piece, offset)?, Scopes::new(piece));
        // The `#1` of `%x#1` is part of the name.
        if mention.sort.is_none() && mention.token.text().starts_with('#') {
            mention = mention_at(piece, mention.token.range().start)?;
        }
        Some(Self { piece, sort: mention.sort?, definition: scopes.resolve(&mention)?, mention, scopes })
    }

    fn defined_at(&self) -> Range<usize> {
        self.scopes.name_range(self.definition.span)
    }

    /// All mentions of it, its definition too, in order.
    pub(crate) fn mentions(&mut self) -> Vec<Mention<'a>> {
        let (text, context) = (self.piece.text(), self.piece.context());
        let (name, spelling) = (self.mention.name(context), self.mention.token.text());
        let reach = match (self.sort, self.definition.scope) {
            (Sort::Value | Sort::Block, Some(region)) => {
                region.range().start.min(self.defined_at().start)..region.range().end
            }
            _ => 0..text.len(),
        };
        // A symbol can be spelled in many ways.
        let needles = if self.sort == Sort::Symbol { &["@", "sym_name"][..] } else { &[spelling] };
        let wanted = |range: Range<usize>| {
            range.start < reach.end
                && reach.start < range.end
                && needles.iter().any(|needle| text[range.clone()].contains(needle))
        };
        let mut found = Vec::new();
        walk(self.piece, &wanted, &mut |mention| {
            let is_namesake = mention.sort == Some(self.sort) && mention.name(context) == name;
            if is_namesake && self.scopes.resolve(&mention) == Some(self.definition) {
                found.push(mention);
            }
        });
        found
    }

    fn ranges(&mut self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        self.mentions().into_iter().map(|mention| mention.token.range())
    }
}

pub(crate) fn definition(piece: Piece<'_>, offset: usize) -> Option<Value> {
    Some(json!([piece.location(Target::at(piece, offset)?.defined_at())]))
}

pub(crate) fn references(piece: Piece<'_>, offset: usize, includes_definition: bool) -> Option<Value> {
    let mut target = Target::at(piece, offset)?;
    let defined_at = target.defined_at();
    let ranges = target.ranges().filter(|range| includes_definition || *range != defined_at);
    Some(ranges.map(|range| piece.location(range)).collect())
}

/// The references that an editor marks while the cursor rests on a name.
pub(crate) fn highlights(piece: Piece<'_>, offset: usize) -> Option<Value> {
    const READ: u8 = 2;
    const WRITE: u8 = 3;
    let mut target = Target::at(piece, offset)?;
    let defined_at = target.defined_at();
    let highlight =
        |range| json!({ "kind": if range == defined_at { WRITE } else { READ }, "range": piece.range(range) });
    Some(target.ranges().map(highlight).collect())
}
