//! The loops of a product, sorted into rows, columns, terms and batch.

use std::ops::Range;

use smallvec::SmallVec;

/// The positions of the two factors and the destination, wherever there is something for each.
pub(super) const LHS: usize = 0;
pub(super) const RHS: usize = 1;
pub(super) const SUM: usize = 2;

/// A loop, as the compiler's table has it.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Axis {
    pub(super) size: usize,
    pub(super) is_reduction: usize,
    /// In elements, for each buffer.
    pub(super) strides: [isize; 3],
}

impl Axis {
    pub(super) fn is_reduction(&self) -> bool {
        self.is_reduction != 0
    }

    /// Whether each of its trips is a product of other matrices.
    pub(super) fn is_batch(&self) -> bool {
        !self.is_reduction() && self.strides[LHS] != 0 && self.strides[RHS] != 0
    }
}

/// Loops that together count as one dimension of the matrices. The outermost is first.
#[derive(Default)]
pub(super) struct Group(SmallVec<[Axis; 4]>);

impl Group {
    pub(super) fn size(&self) -> usize {
        self.0.iter().map(|axis| axis.size).product()
    }

    /// The stride in one buffer, if the loops step through that as one loop would.
    pub(super) fn stride(&self, buffer: usize) -> Option<isize> {
        let continues = |pair: &[Axis]| pair[0].strides[buffer] == pair[1].strides[buffer] * pair[1].size as isize;
        self.0.windows(2).all(continues).then(|| self.innermost_stride(buffer))
    }

    pub(super) fn innermost_stride(&self, buffer: usize) -> isize {
        self.0.last().map_or(0, |axis| axis.strides[buffer])
    }

    pub(super) fn offset(&self, buffer: usize, mut index: usize) -> isize {
        let mut offset = 0;
        for axis in self.0.iter().rev() {
            offset += (index % axis.size) as isize * axis.strides[buffer];
            index /= axis.size;
        }
        offset
    }

    /// Replaces `offsets` by those of these indices.
    pub(super) fn list(&self, buffer: usize, indices: &Range<usize>, offsets: &mut Vec<isize>) {
        // A division takes long, so there is one only for each run of elements that are the innermost stride apart.
        let (stride, mut run) = (self.innermost_stride(buffer), 1);
        for axis in self.0.iter().rev() {
            if axis.strides[buffer] != stride * run as isize {
                break;
            }
            run *= axis.size;
        }
        offsets.clear();
        while offsets.len() < indices.len() {
            let index = indices.start + offsets.len();
            let (first, count) = (self.offset(buffer, index), (run - index % run).min(indices.end - index));
            offsets.extend((0..count as isize).map(|step| first + step * stride));
        }
    }
}

/// The loops of a product. Its columns lie closer together in the destination than its rows.
#[derive(Default)]
pub(super) struct Groups {
    pub(super) batch: Group,
    pub(super) rows: Group,
    pub(super) columns: Group,
    pub(super) terms: Group,
}

impl Groups {
    /// Also gives whether the two factors have changed places.
    pub(super) fn of(axes: &[Axis]) -> (Self, bool) {
        let long = || axes.iter().filter(|axis| axis.size > 1);
        let is_free = |axis: &&Axis| !axis.is_reduction() && !axis.is_batch();
        let closest = long().filter(is_free).min_by_key(|axis| axis.strides[SUM].abs());
        let is_swapped = closest.is_some_and(|axis| axis.strides[LHS] != 0);
        let mut groups = Self::default();
        for mut axis in long().copied() {
            if is_swapped {
                axis.strides.swap(LHS, RHS);
            }
            let group = match axis.strides {
                _ if axis.is_reduction() => &mut groups.terms,
                [0, ..] => &mut groups.columns,
                [_, 0, _] => &mut groups.rows,
                _ => &mut groups.batch,
            };
            group.0.push(axis);
        }
        for group in [&mut groups.batch, &mut groups.rows, &mut groups.columns] {
            group.0.sort_by_key(|axis| -axis.strides[SUM].abs());
        }
        groups.terms.0.sort_by_key(|axis| -(axis.strides[LHS].abs() + axis.strides[RHS].abs()));
        (groups, is_swapped)
    }

    /// The same product into a destination that has no gaps.
    pub(super) fn with_dense_sums(mut self) -> Self {
        let mut stride = 1;
        for axis in self.batch.0.iter_mut().chain(&mut self.rows.0).chain(&mut self.columns.0).rev() {
            axis.strides[SUM] = stride;
            stride *= axis.size as isize;
        }
        self
    }

    /// Where each sum is in the destination, in the order of [`Self::with_dense_sums`].
    pub(super) fn sum_offsets(&self) -> Vec<isize> {
        let all =
            Group([&self.batch, &self.rows, &self.columns].into_iter().flat_map(|group| group.0.clone()).collect());
        let mut offsets = Vec::new();
        all.list(SUM, &(0..all.size()), &mut offsets);
        offsets
    }
}

/// The offsets of the first element that the loops reach in a buffer, and of the one after the last.
pub(super) fn reach(axes: &[Axis], buffer: usize) -> [isize; 2] {
    let spans = || axes.iter().map(|axis| axis.strides[buffer] * (axis.size as isize - 1));
    [spans().map(|span| span.min(0)).sum(), spans().map(|span| span.max(0)).sum::<isize>() + 1]
}

/// Whether no two sums are one element of the destination.
pub(super) fn has_distinct_sums(axes: &[Axis]) -> bool {
    let mut own: SmallVec<[_; 8]> = axes.iter().filter(|axis| !axis.is_reduction() && axis.size > 1).collect();
    own.sort_by_key(|axis| axis.strides[SUM].abs());
    let extend = |span: usize, axis: &Axis| {
        let stride = axis.strides[SUM].unsigned_abs();
        (stride >= span).then(|| span + stride * (axis.size - 1))
    };
    own.into_iter().try_fold(1, extend).is_some()
}
