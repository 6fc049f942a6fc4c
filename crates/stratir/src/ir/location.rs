//! Where an op or argument came from.

use std::fmt;

use crate::builtin::{CallSiteLoc, FileLineColLoc, FusedLoc, FusedParts, NameLoc, StringAttr, UnknownLoc};
use crate::context::{ORIGIN_BITS, foreign};
use crate::text::Printer;
use crate::{AttrHandle, Attribute, Context};

const PLACE: u64 = 1 << 63;
const PENDING: u64 = 1 << 62;
/// Enough for a text of a terabyte.
const OFFSET_BITS: u32 = 40;
const FILE_BITS: u32 = 23;
const FILE_MASK: u32 = (1 << FILE_BITS) - 1;
const LINE_BITS: u32 = 25;
const COLUMN_BITS: u32 = 15;

/// A source location. A plain `file:line:column` is packed into the handle; the other kinds are attributes, such as
/// [`CallSiteLoc`], [`FusedLoc`] and [`NameLoc`].
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let file = stratir::builtin::StringAttr::new(ir, "main.toy");
/// let location = Location::place(ir, file, 3, 14);
/// assert_eq!(location.find_place(ir), Some((file, 3, 14)));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Location(u64);

impl Location {
    /// No location.
    #[doc(alias = "UnknownLoc")]
    pub const UNKNOWN: Self = Self(0);

    /// A place in a file. Lines and columns count from 1.
    #[doc(alias = "FileLineColLoc")]
    #[inline]
    #[track_caller]
    pub fn place(context: &Context, file: StringAttr, line: u32, column: u32) -> Self {
        let name = Attribute::from(file).0;
        context.interner.check(name);
        let index = name.word() - context.interner.origin;
        if index >> FILE_BITS | line >> LINE_BITS | column >> COLUMN_BITS != 0 {
            return Self::interned(FileLineColLoc::new(context, file, line, column, line, column).into());
        }
        let file = (index + file_origin(context)) & FILE_MASK;
        Self(PLACE | (u64::from(file) << LINE_BITS | u64::from(line)) << COLUMN_BITS | u64::from(column))
    }

    /// One location for several. Unknown and repeated ones are left out, and nested fusions with the same metadata
    /// are flattened.
    #[track_caller]
    pub fn fused(context: &Context, parts: impl IntoIterator<Item = Self>, metadata: Option<Attribute>) -> Self {
        let mut kept = FusedParts::new();
        for part in parts {
            part.check(context);
            match part.cast::<FusedLoc>(context).filter(|fused| fused.metadata(context) == metadata) {
                Some(fused) => kept.extend_from_slice(fused.parts(context)),
                None if part == Self::UNKNOWN => {}
                None => kept.push(part),
            }
        }
        if kept.len() > 1 {
            let mut seen = hashbrown::HashSet::with_capacity(kept.len());
            kept.retain(|&mut part| seen.insert(part));
        }
        match (&kept[..], metadata) {
            ([], None) => Self::UNKNOWN,
            (&[only], None) => only,
            ([], Some(_)) => FusedLoc::new(context, metadata, [Self::UNKNOWN]).into(),
            _ => FusedLoc::new(context, metadata, kept).into(),
        }
    }

    /// The location that an attribute spells, if it is one.
    pub fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        if !Self::is_location(context, attribute) {
            return None;
        } else if attribute.is::<UnknownLoc>(context) {
            return Some(Self::UNKNOWN);
        }
        if let Some(range) = attribute.cast::<FileLineColLoc>(context)
            && (range.line(context), range.column(context)) == (range.end_line(context), range.end_column(context))
        {
            return Some(Self::place(context, range.file(context), range.line(context), range.column(context)));
        }
        Some(Self::interned(attribute))
    }

    pub(crate) fn is_location(context: &Context, attribute: Attribute) -> bool {
        let definition = attribute.entry(context).definition;
        let kinds = [
            FusedLoc::definition(),
            CallSiteLoc::definition(),
            FileLineColLoc::definition(),
            NameLoc::definition(),
            UnknownLoc::definition(),
        ];
        kinds.into_iter().any(|kind| std::ptr::eq(kind, definition))
    }

    /// This as an attribute.
    #[track_caller]
    pub fn to_attribute(self, context: &Context) -> Attribute {
        self.check(context);
        match (self.packed_place(context), self.attribute()) {
            (Some((file, line, column)), _) => FileLineColLoc::new(context, file, line, column, line, column).into(),
            (_, Some(attribute)) => attribute,
            _ => UnknownLoc::new(context).into(),
        }
    }

    /// This as a [`CallSiteLoc`], [`FusedLoc`] or [`NameLoc`], if it is one.
    #[track_caller]
    pub fn cast<T: AttrHandle + Into<Self>>(self, context: &Context) -> Option<T> {
        self.attribute()?.cast(context)
    }

    /// The first file, line and column that this holds, at any depth. In a call site, the callee comes first.
    #[track_caller]
    pub fn find_place(self, context: &Context) -> Option<(StringAttr, u32, u32)> {
        self.check(context);
        self.own_place(context).or_else(|| self.frames(context).next()?.own_place(context))
    }

    /// The file, line and column of a place, or of the start of a range.
    pub(crate) fn own_place(self, context: &Context) -> Option<(StringAttr, u32, u32)> {
        let start = |range: FileLineColLoc| (range.file(context), range.line(context), range.column(context));
        self.packed_place(context).or_else(|| self.range(context).map(start))
    }

    pub(crate) fn range(self, context: &Context) -> Option<FileLineColLoc> {
        self.attribute()?.cast(context)
    }

    /// The first place or range that this holds, and then that of each call which led there, innermost first.
    pub(crate) fn frames(self, context: &Context) -> impl Iterator<Item = Self> {
        // What is yet to be searched, last first, each with whether it is the caller in a call site.
        let (mut pending, mut seen) = (vec![(self, false)], hashbrown::HashSet::new());
        std::iter::from_fn(move || {
            while let Some((location, _)) = pending.pop() {
                if location.own_place(context).is_some() {
                    // The other parts of a fusion are no callers of this one.
                    pending.retain(|&(_, is_caller)| is_caller);
                    seen.clear();
                    return Some(location);
                }
                let Some(attribute) = location.attribute().filter(|&attribute| seen.insert(attribute)) else {
                    continue;
                };
                if let Some(call) = attribute.cast::<CallSiteLoc>(context) {
                    pending.extend([(call.caller(context), true), (call.callee(context), false)]);
                } else if let Some(fused) = attribute.cast::<FusedLoc>(context) {
                    pending.extend(fused.parts(context).iter().rev().map(|&part| (part, false)));
                } else if let Some(name) = attribute.cast::<NameLoc>(context) {
                    pending.push((name.child(context), false));
                }
            }
            None
        })
    }

    /// Its text, as `loc(...)`.
    #[track_caller]
    pub fn display(self, context: &Context) -> impl fmt::Display + use<'_> {
        self.check(context);
        fmt::from_fn(move |f| f.write_str(&Printer::render(context, |printer| printer.location(self))))
    }

    pub(crate) fn interned(attribute: Attribute) -> Self {
        Self(Attribute::word(Some(attribute)).into())
    }

    /// The attribute behind a location that is neither packed nor unknown.
    #[inline]
    pub(crate) fn attribute(self) -> Option<Attribute> {
        Attribute::from_word(self.0.try_into().ok()?)
    }

    #[inline]
    pub(crate) fn is_packed(self) -> bool {
        self.0 & PLACE != 0
    }

    #[inline]
    fn line_and_column(self) -> (u32, u32) {
        ((self.0 >> COLUMN_BITS) as u32 & ((1 << LINE_BITS) - 1), self.0 as u32 & ((1 << COLUMN_BITS) - 1))
    }

    #[inline]
    pub(crate) fn packed_place(self, context: &Context) -> Option<(StringAttr, u32, u32)> {
        if !self.is_packed() {
            return None;
        }
        let stored = (self.0 >> (LINE_BITS + COLUMN_BITS)) as u32;
        let index = stored.wrapping_sub(file_origin(context)) & FILE_MASK;
        let file = StringAttr::from_unchecked(Attribute::from_word(context.interner.origin + index)?);
        let (line, column) = self.line_and_column();
        Some((file, line, column))
    }

    /// Panics if this was made in another context.
    #[inline]
    #[track_caller]
    pub(crate) fn check(self, context: &Context) {
        let file = self.packed_place(context).map(|(file, ..)| file.into());
        if file.or(self.attribute()).is_some_and(|attribute| !context.interner.holds(attribute.0)) {
            foreign("location");
        }
    }

    /// The parser's stand-in for an alias that is defined further on: where in the source its name is, and the 12 of
    /// `#loc12` if there is room for that.
    pub(crate) const fn pending(offset: usize, number: Option<usize>) -> Self {
        match number {
            Some(number) if (number as u64) < PENDING >> OFFSET_BITS => {
                Self(PENDING | (number as u64) << OFFSET_BITS | offset as u64)
            }
            _ => Self(PENDING | offset as u64),
        }
    }

    /// What [`Self::pending`] has kept.
    #[inline]
    pub(crate) fn as_pending(self) -> Option<(usize, Option<usize>)> {
        let (offset, number) = (self.0 & ((1 << OFFSET_BITS) - 1), (self.0 ^ PENDING) >> OFFSET_BITS);
        (self.0 & (PLACE | PENDING) == PENDING).then_some((offset as usize, (number > 0).then_some(number as usize)))
    }
}

/// The context's origin, scaled down to the bits of a file, so that the files of two contexts are far apart too.
#[inline]
fn file_origin(context: &Context) -> u32 {
    context.interner.origin >> (ORIGIN_BITS - FILE_BITS)
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        if self.is_packed() { write!(f, "Location({line}:{column})") } else { f.write_str("Location(..)") }
    }
}
