//! Which memrefs of a nest may share memory, and the test of that at run time.

use stratir::analysis::{Alias, AliasAnalysis, DataLayout};
use stratir::builtin::{DYNAMIC, DenseArrayAttr, MemRefType};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, AndIOp, CmpIPredicate, ConstantOp, MulIOp, OrIOp, SubIOp};
use stratir_dialect_std::memref::{self, ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp, Strides};

use super::Body;
use crate::Refusal;
use crate::emit::Emit;

/// How many pairs of memrefs one nest may test.
const MOST_PAIRS: usize = 24;
/// How many views are followed toward a buffer.
const LONGEST_PATH: usize = 8;

fn strides_of(ir: &Ir, memref: Value) -> Option<Strides> {
    Strides::of(ir, memref.ty(ir).cast::<MemRefType>(ir)?)
}

/// Whether the elements along the last dimension are neighbours.
pub(crate) fn has_unit_stride(ir: &Ir, memref: Value) -> bool {
    strides_of(ir, memref).is_some_and(|layout| layout.strides().last() == Some(&1))
}

/// Whether different indices are known to select different elements.
fn has_distinct_elements(ir: &Ir, mut memref: Value) -> bool {
    let is_nonzero = |stride: i64| stride != 0 && stride != DYNAMIC;
    for _ in 0..LONGEST_PATH {
        let Some(ty) = memref.ty(ir).cast::<MemRefType>(ir) else { return false };
        let is_row = |layout: Strides| layout.strides().len() <= 1 && layout.strides().iter().all(|&s| is_nonzero(s));
        if ty.layout(ir).is_none() || strides_of(ir, memref).is_some_and(is_row) {
            return true;
        }
        let Some(view) = memref.defining_op(ir) else { return false };
        let steps = view.attribute_as::<DenseArrayAttr>(ir, "static_strides");
        let is_slice = view.is::<memref::SubViewOp>(ir) && steps.is_some_and(|all| all.integers(ir).all(is_nonzero));
        if !is_slice && !is_any!(view, ir, memref::CastOp, memref::ExpandShapeOp, memref::TransposeOp) {
            return false;
        }
        memref = view.operand(ir, 0);
    }
    false
}

#[derive(Debug)]
struct Buffer {
    memref: Value,
    element_bytes: i64,
    is_written: bool,
}

/// What the transforms take for granted in a nest, and what of it is not proved: that a memref which is written shares
/// no memory with another, and that no two of its own elements do.
#[derive(Debug, Default)]
pub(crate) struct Assumptions {
    buffers: Vec<Buffer>,
    /// The positions of the buffers that must be apart.
    apart: Vec<[usize; 2]>,
    /// The positions of those whose elements must be distinct.
    distinct: Vec<usize>,
}

impl Assumptions {
    pub(crate) fn of(ir: &Ir, body: &Body, aliases: &AliasAnalysis, layout: &DataLayout) -> Result<Self, Refusal> {
        let mut buffers: Vec<Buffer> = Vec::new();
        for access in &body.accesses {
            if let Some(known) = buffers.iter_mut().find(|buffer| buffer.memref == access.memref) {
                known.is_written |= access.is_store();
                continue;
            }
            let ty = access.memref.ty(ir).cast::<MemRefType>(ir);
            let ty = ty.filter(|&ty| ty.memory_space(ir).is_none() && Strides::of(ir, ty).is_some());
            let ty = ty.ok_or("a memref has a memory space, or a layout without strides")?;
            if body.defines(access.memref) {
                return Err("a memref is made inside it");
            }
            let bytes = layout.allocation_size(ir, ty.element_type(ir)).and_then(|bytes| bytes.try_into().ok());
            let element_bytes = bytes.ok_or("the size of an element is not known")?;
            buffers.push(Buffer { memref: access.memref, element_bytes, is_written: access.is_store() });
        }
        let places: Vec<_> = buffers.iter().map(|buffer| aliases.variable_of(ir, buffer.memref)).collect();
        let pairs = (0..buffers.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let may_clash = |&[first, second]: &[usize; 2]| {
            (buffers[first].is_written || buffers[second].is_written)
                && places[first].alias(&places[second]) != Alias::No
        };
        let apart: Vec<_> = pairs.filter(may_clash).collect();
        if apart.len() > MOST_PAIRS {
            return Err("too many of its memrefs may overlap");
        }
        let may_fold = |&at: &usize| buffers[at].is_written && !has_distinct_elements(ir, buffers[at].memref);
        let distinct = (0..buffers.len()).filter(may_fold).collect();
        Ok(Self { buffers, apart, distinct })
    }

    /// Whether two memrefs that must be apart are views of one buffer, so that the test is likely to fail.
    pub(crate) fn are_doubtful(&self, ir: &Ir) -> bool {
        let viewed = |&view: &Value| view.defining_op(ir)?.interface::<AnyView>(ir)?.view_source(ir, view);
        let base = |at: usize| std::iter::successors(Some(self.buffers[at].memref), viewed).take(LONGEST_PATH).last();
        self.apart.iter().any(|&[first, second]| base(first) == base(second))
    }

    pub(crate) fn are_proved(&self) -> bool {
        self.apart.is_empty() && self.distinct.is_empty()
    }

    /// Computes whether they hold. That reads no element.
    pub(crate) fn test(&self, rewriter: &mut Rewriter<'_>) -> Value {
        let (mut conditions, mut ranges) = (Vec::new(), Vec::new());
        for (at, buffer) in self.buffers.iter().enumerate() {
            let must_be_distinct = self.distinct.contains(&at);
            let is_tested = must_be_distinct || self.apart.iter().any(|pair| pair.contains(&at));
            ranges.push(is_tested.then(|| buffer.addresses(rewriter, must_be_distinct, &mut conditions)));
        }
        for pair in &self.apart {
            let [first, second] = pair.map(|at| ranges[at].expect("each buffer of a pair has a range"));
            let is_before = rewriter.compare(CmpIPredicate::Ule, first[1], second[0]);
            let is_after = rewriter.compare(CmpIPredicate::Ule, second[1], first[0]);
            conditions.push(rewriter.binary::<OrIOp>(is_before, is_after));
        }
        let truth = rewriter.value(ConstantOp::bool(rewriter, true));
        conditions.into_iter().fold(truth, |all, condition| rewriter.binary::<AndIOp>(all, condition))
    }
}

impl Buffer {
    /// The address of its first byte, and of that after its last, provided that the `conditions` which it adds hold.
    /// For an empty memref they mean nothing, but then nothing accesses it.
    fn addresses(
        &self,
        rewriter: &mut Rewriter<'_>,
        must_be_distinct: bool,
        conditions: &mut Vec<Value>,
    ) -> [Value; 2] {
        let has_layout = self.memref.ty_as::<MemRefType>(rewriter).layout(rewriter).is_some();
        let metadata = rewriter.create(ExtractStridedMetadataOp::build(self.memref));
        let dimensions: Vec<_> = metadata.sizes(rewriter).zip(metadata.strides(rewriter)).collect();
        let (zero, one) = (rewriter.index(0), rewriter.index(1));
        // How many elements the dimensions so far reach over.
        let mut span = one;
        for (size, stride) in dimensions.into_iter().rev() {
            if has_layout {
                let least = if must_be_distinct { span } else { zero };
                conditions.push(rewriter.compare(CmpIPredicate::Sge, stride, least));
            }
            let last = rewriter.binary::<SubIOp>(size, one);
            let reach = rewriter.binary::<MulIOp>(last, stride);
            span = rewriter.binary::<AddIOp>(span, reach);
        }
        let (base, bytes) =
            (rewriter.value(ExtractAlignedPointerAsIndexOp::build(self.memref)), rewriter.index(self.element_bytes));
        let offset = metadata.offset(rewriter);
        [offset, rewriter.binary::<AddIOp>(offset, span)].map(|elements| {
            let skipped = rewriter.binary::<MulIOp>(elements, bytes);
            rewriter.binary::<AddIOp>(base, skipped)
        })
    }
}
