//! Short spellings for the initializers of huge globals.
//!
//! LLVM lists an array member by member, which takes six times its size as text and far more to read. But nothing
//! depends on the type of a global, only on its bytes and its alignment. So a huge array becomes a packed struct of runs:
//! zeros, strings, integers, and vectors that repeat one number.

use std::ops::Range;
use std::rc::Rc;

use stratir::analysis::DataLayout;
use stratir::builtin::{IntegerType, VectorType};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{ArrayType, StructType};

use super::bulk::{Bulk, Store, nesting};
use super::constants::{Constant, ConstantId, Form, Position, Source, converted};
use super::types::{lanes, member_count, member_type};
use super::writer::{Hole, Writer, when};

/// A value with fewer numbers than this keeps its type.
const LEAST_NUMBERS: u64 = 1 << 18;
/// The most copies of one number, other than zero, in a global.
const MOST_REPEATS: u64 = 1 << 36;
/// How many copies of a number one vector holds.
const LANES: u64 = 1 << 16;
/// Zeros are looked for in blocks of this many bytes.
const BLOCK: usize = 1 << 16;
/// An array is written as runs if at most one in this many of its members is set.
const SPARSENESS: u64 = 8;

/// About how much text a member that is written on its own takes, with its type.
const MEMBER_TEXT: u64 = 128;

/// Members to replace, in order.
type Edits = Vec<(Position, ConstantId)>;

/// A constant with the type that it is written as.
pub(super) enum Compact<'a> {
    Plain(Constant<'a>, Edits),
    Bytes { ty: Type, bytes: Bulk },
    Struct { fields: Vec<Self>, is_packed: bool },
}

fn plain<'a>(ty: impl Into<Type>, form: Form<'a>) -> Compact<'a> {
    Compact::Plain(Constant { ty: ty.into(), form }, Vec::new())
}

/// The runs one after another, with the alignment of `ty`. An empty array gives that whatever the target is.
fn in_place_of<'a>(context: &Context, ty: Type, runs: Vec<Compact<'a>>) -> Compact<'a> {
    let aligner = plain(ArrayType::new(context, ty, 0), Form::Zero);
    Compact::Struct { fields: vec![aligner, Compact::Struct { fields: runs, is_packed: true }], is_packed: false }
}

/// Puts runs of `filler` between the members of an array, which are given in the order of their indices.
fn with_gaps<'a>(
    context: &Context,
    (element, length): (Type, u64),
    filler: &Form<'a>,
    members: impl IntoIterator<Item = (u64, Compact<'a>)>,
) -> Vec<Compact<'a>> {
    let gap = |count: u64| (count > 0).then(|| plain(ArrayType::new(context, element, count), filler.clone()));
    let (mut runs, mut next) = (Vec::new(), 0);
    for (index, member) in members {
        runs.extend(gap(index - next));
        runs.push(member);
        next = index + 1;
    }
    runs.extend(gap(length - next));
    runs
}

impl<'a> Writer<'a> {
    /// `constant` with `edits` made, in a shorter spelling if it is huge and has one.
    pub(super) fn compact(&mut self, constant: Constant<'a>, mut edits: Edits) -> Compact<'a> {
        if self.number_count(constant.ty) < LEAST_NUMBERS || self.is_stuck() {
            return Compact::Plain(constant, edits);
        }
        let mut constant = constant;
        if let Some(last) = edits.iter().rposition(|(position, _)| position.is_empty()) {
            constant = self.constants[edits[last].1].clone();
            edits.drain(..=last);
        }
        let (base, mut all) = self.peel(&constant);
        all.append(&mut edits);
        let shorter = match &base.form {
            Form::Elements { source, first } if all.is_empty() => self.compact_numbers(source, *first, &base),
            Form::Zero | Form::Undef | Form::Poison if all.is_empty() => None,
            Form::Zero | Form::Undef | Form::Poison | Form::Items(_) | Form::Elements { .. } => {
                with_stack(|| self.compact_members(&base, &all))
            }
            _ => None,
        };
        shorter.unwrap_or(Compact::Plain(base, all))
    }

    /// How many numbers and pointers a value of this type holds.
    fn number_count(&mut self, ty: Type) -> u64 {
        let (ir, Some(members)) = (self.ir, member_count(ty, self.ir)) else { return 1 };
        if let Some(&known) = self.number_counts.get(&ty) {
            return known;
        }
        // A struct that holds itself finds this. It is refused where it is defined.
        self.number_counts.insert(ty, 0);
        let count = with_stack(|| match ty.cast::<StructType>(ir) {
            Some(structure) => {
                structure.fields(ir).iter().fold(0_u64, |sum, &field| sum.saturating_add(self.number_count(field)))
            }
            None => members.saturating_mul(self.number_count(member_type(ty, 0, ir))),
        });
        self.number_counts.insert(ty, count);
        count
    }

    /// A struct field by field, or an array that is mostly unset or whose members are huge themselves.
    fn compact_members(&mut self, base: &Constant<'a>, edits: &Edits) -> Option<Compact<'a>> {
        let (ir, ty) = (self.ir, base.ty);
        let length = member_count(ty, ir).filter(|_| lanes(ty, ir).is_none())?;
        let mut edited = std::collections::BTreeMap::<u64, Edits>::new();
        for (position, member) in edits {
            edited.entry(position[0]).or_default().push((position[1..].into(), *member));
        }
        let (structure, element) = (ty.cast::<StructType>(ir), member_type(ty, 0, ir));
        let has_huge_members = self.number_count(element) >= LEAST_NUMBERS;
        let has_gaps = structure.is_none() && matches!(base.form, Form::Zero | Form::Undef | Form::Poison);
        if has_gaps && (has_huge_members || edited.len() as u64 <= length / SPARSENESS) {
            let members: Vec<_> =
                edited.into_iter().map(|(at, edits)| (at, self.compact_member(base, at, edits))).collect();
            return Some(in_place_of(ir, ty, with_gaps(ir, (element, length), &base.form, members)));
        }
        if structure.is_none() && !(has_huge_members && length < LEAST_NUMBERS) {
            return None;
        }
        let mut member = |index| self.compact_member(base, index, edited.remove(&index).unwrap_or_default());
        let fields: Vec<_> = (0..length).map(&mut member).collect();
        if fields.iter().all(|field| matches!(field, Compact::Plain(..))) {
            return None;
        }
        Some(match structure {
            Some(structure) => Compact::Struct { fields, is_packed: structure.is_packed(ir) },
            None => in_place_of(ir, ty, fields),
        })
    }

    fn compact_member(&mut self, base: &Constant<'a>, index: u64, edits: Edits) -> Compact<'a> {
        // Members that are shared can be exponentially many, and none of their text is written yet.
        self.expect_text(MEMBER_TEXT);
        let member = self.plain_member(base, index);
        self.compact(member, edits)
    }

    /// An array, of any depth, of the numbers in `source` from `first` on.
    fn compact_numbers(&mut self, source: &Rc<Source>, first: u64, whole: &Constant<'a>) -> Option<Compact<'a>> {
        let (ir, ty, count) = (self.ir, whole.ty, self.number_count(whole.ty));
        let types = nesting(ty, ir).filter(|_| ty.is::<ArrayType>(ir))?;
        let scalar = *types.last()?;
        let width = scalar.scalar_width(ir)?;
        // The runs stand for the array only if its numbers lie side by side, as a vector's do.
        let is_dense = width >= 8
            && width.is_power_of_two()
            && types.iter().filter_map(|&ty| lanes(ty, ir)).all(|(count, _)| count.is_power_of_two())
            && DataLayout::of(ir, self.shared.module)
                .allocation_size(ir, ty)
                .is_none_or(|size| Some(size) == count.checked_mul(u64::from(width / 8)));
        let runs = match source.store() {
            None if is_dense || types[..types.len() - 1].iter().all(|ty| ty.is::<ArrayType>(ir)) => {
                let number = |(index, bits)| {
                    let bits = converted(bits, source.scalar(), scalar, ir)?;
                    Some((index - first, plain(scalar, Form::Bits(bits))))
                };
                let listed = source.listed(first..first.saturating_add(count)).map(number);
                with_gaps(ir, (scalar, count), &Form::Zero, listed.collect::<Option<Vec<_>>>()?)
            }
            Some(_) if is_dense && source.is_splat(ir) => self.repeats(scalar, count, &whole.form),
            Some(store) if is_dense && !source.repeats() && source.scalar().scalar_width(ir) == Some(width) => {
                converted(&source.get(first, ir), source.scalar(), scalar, ir)?;
                let size = width as usize / 8;
                let range = first as usize * size..(first + count) as usize * size;
                if store.bytes(ir)[range.clone()].iter().all(|&byte| byte == 0) {
                    return Some(plain(ty, Form::Zero));
                }
                let runs = self.runs(source, store, range, size);
                // Runs are no shorter than the integers that they list, unless they leave out zeros or become strings.
                let becomes_string = matches!(runs[0], Compact::Bytes { .. }) && (size > 1 || types.len() > 2);
                when(runs.len() > 1 || becomes_string || scalar.int_width(ir).is_none(), runs)?
            }
            _ => return None,
        };
        Some(in_place_of(ir, ty, runs))
    }

    /// `count` copies of the one number in `form`.
    fn repeats(&mut self, scalar: Type, count: u64, form: &Form<'a>) -> Vec<Compact<'a>> {
        let ir = self.ir;
        self.repeated_numbers = self.repeated_numbers.saturating_add(count);
        if self.repeated_numbers > MOST_REPEATS {
            self.refuse(format_args!("its value would take more than {MOST_REPEATS} copies of a number"));
            return Vec::new();
        }
        let vector = VectorType::fixed(ir, &[LANES as i64], scalar);
        let runs = [ArrayType::new(ir, vector, count / LANES), ArrayType::new(ir, scalar, count % LANES)];
        runs.into_iter().filter(|run| run.length(ir) > 0).map(|run| plain(run, form.clone())).collect()
    }

    /// The numbers of `size` bytes each in this range of the store. They are strings if the module says in which order
    /// their bytes lie, and otherwise integers, which are shorter than floats.
    fn runs(&self, source: &Rc<Source>, store: &Store, range: Range<usize>, size: usize) -> Vec<Compact<'a>> {
        let ir = self.ir;
        let is_big_endian = if size == 1 { Some(false) } else { self.shared.is_big_endian };
        let blocks = store.bytes(ir)[range.clone()].chunks(BLOCK);
        let blocks: Vec<_> = blocks.map(|block| (block.iter().all(|&byte| byte == 0), block.len())).collect();
        let (mut runs, mut start) = (Vec::new(), range.start);
        for run in blocks.chunk_by(|before, after| before.0 == after.0) {
            let (is_zero, length) = (run[0].0, run.iter().map(|&(_, length)| length).sum::<usize>());
            let array =
                |size: usize| ArrayType::new(ir, IntegerType::signless(ir, 8 * size as u32), (length / size) as u64);
            runs.push(match is_big_endian {
                _ if is_zero => plain(array(1), Form::Zero),
                Some(is_big_endian) => {
                    let (range, unit) = (start..start + length, if is_big_endian { size } else { 1 });
                    Compact::Bytes { ty: array(1).into(), bytes: Bulk::Bytes { store: store.clone(), range, unit } }
                }
                None => plain(array(size), Form::Elements { source: source.clone(), first: (start / size) as u64 }),
            });
            start += length;
        }
        runs
    }

    pub(super) fn compact_type(&mut self, compact: &Compact<'a>) {
        match compact {
            Compact::Plain(Constant { ty, .. }, _) | Compact::Bytes { ty, .. } => emit!(self, *ty),
            Compact::Struct { .. } if self.is_stuck() => {}
            Compact::Struct { fields, is_packed } => {
                emit!(self, when(*is_packed, "<"), "{ ");
                self.list(fields, |this, field| with_stack(|| this.compact_type(field)));
                emit!(self, " }", when(*is_packed, ">"));
            }
        }
    }

    /// Writes a value after its type.
    pub(super) fn typed_compact(&mut self, compact: Compact<'a>) {
        self.compact_type(&compact);
        emit!(self, " ");
        match compact {
            Compact::Plain(constant, edits) => {
                let edits: Vec<_> = edits.iter().map(|(position, member)| (&position[..], *member)).collect();
                self.edited(&constant, &edits);
            }
            Compact::Bytes { bytes, .. } => emit!(self, Hole::Bulk(Box::new(bytes))),
            Compact::Struct { fields, is_packed } => {
                emit!(self, when(is_packed, "<"), "{ ");
                self.list(fields, |this, field| with_stack(|| this.typed_compact(field)));
                emit!(self, " }", when(is_packed, ">"));
            }
        }
    }
}
