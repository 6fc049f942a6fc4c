//! `expand-realloc` and `memref-expand`

use stratir::builtin::{DYNAMIC, IndexType, MemRefType};
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;

use super::driver::{plain_pass, require_dialects, rewrite_each_of};
use super::emit::Emit;
use super::metadata::Metadata;
use crate::arith::{AndIOp, CmpIPredicate, MinUIOp, OrIOp};
use crate::memref::{self, Mixed, ReallocOp, ReshapeOp, ranked};
use crate::scf;

/// `expand-realloc`: rewrites each `memref.realloc`. A buffer that grows, or lacks the alignment that is asked for, is
/// copied to a new one. Any other is kept.
///
/// With the option `emit-deallocs=false` the old buffer is not freed, which is then for a later pass to do.
#[derive(Clone, Copy, Debug)]
pub struct ExpandRealloc {
    emit_deallocs: bool,
}

impl Default for ExpandRealloc {
    fn default() -> Self {
        Self { emit_deallocs: true }
    }
}

impl ExpandRealloc {
    /// The pass with its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether a buffer that was copied is freed. At first it is.
    #[must_use]
    pub fn emit_deallocs(self, emit_deallocs: bool) -> Self {
        Self { emit_deallocs }
    }

    fn expand(self, op: ReallocOp, rewriter: &mut Rewriter<'_>) -> Result<()> {
        require_dialects(rewriter, op, &["scf"])?;
        let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
        let new_size = Mixed::list(
            rewriter,
            ranked(op.result(rewriter), rewriter).shape(rewriter),
            op.dynamic_result_size(rewriter),
        )[0];
        let old_size = dimension(rewriter, source, 0);
        let alignment = op.alignment(rewriter).filter(|&alignment| alignment > 1);
        let copy = |rewriter: &mut Rewriter<'_>| match alignment {
            // Only a buffer that is not aligned is copied to a smaller one.
            Some(_) => {
                let count = old_size.combine(rewriter, new_size, |old, new| Some(old.min(new)), MinUIOp::build);
                self.copy_to_new_buffer(op, rewriter, count)
            }
            None => self.copy_to_new_buffer(op, rewriter, old_size),
        };
        let keep =
            |rewriter: &mut Rewriter<'_>| Metadata::dense(rewriter, source, vec![new_size]).into_view(rewriter, ty);

        let result = match (old_size, new_size) {
            (Mixed::Static(old), Mixed::Static(new)) if old < new => copy(rewriter),
            (Mixed::Static(_), Mixed::Static(_)) if alignment.is_none() => keep(rewriter),
            _ => {
                let (old, new) = (old_size.value(rewriter), new_size.value(rewriter));
                let mut must_move = rewriter.compare(CmpIPredicate::Ult, old, new);
                if let Some(alignment) = alignment {
                    let is_misaligned = is_misaligned(rewriter, source, alignment);
                    must_move = rewriter.binary::<OrIOp>(must_move, is_misaligned);
                }
                let choice = rewriter.create(scf::IfOp::build(must_move, [ty]));
                rewriter.create_block(choice.then_region(rewriter), []);
                let copied = copy(rewriter);
                rewriter.create(scf::YieldOp::build([copied]));
                rewriter.create_block(choice.else_region(rewriter), []);
                let kept = keep(rewriter);
                rewriter.create(scf::YieldOp::build([kept]));
                choice.result_at(rewriter, 0)
            }
        };
        rewriter.replace(op, [result]);
        Ok(())
    }

    /// Gives a new buffer that starts with `count` elements of the old one.
    fn copy_to_new_buffer(self, op: ReallocOp, rewriter: &mut Rewriter<'_>, count: Mixed) -> Value {
        let (source, ty) = (op.source(rewriter), ranked(op.result(rewriter), rewriter));
        let builder = memref::AllocOp::build(ty).dynamic_sizes(op.dynamic_result_size(rewriter));
        let new = rewriter.value(builder.alignment(op.alignment(rewriter)));
        // The identity layout lets the copy be lowered to `memcpy`, which that of a subview would not.
        let size = match count {
            Mixed::Static(size @ 0..) => size,
            _ => DYNAMIC,
        };
        let part = MemRefType::try_new(rewriter, &[size], ty.element_type(rewriter), None, ty.memory_space(rewriter));
        let part = Type::from(part.expect("only the size differs from that of a valid type"));
        let [from, to] =
            [source, new].map(|buffer| Metadata::dense(rewriter, buffer, vec![count]).into_view(rewriter, part));
        rewriter.create(memref::CopyOp::build(from, to));
        if self.emit_deallocs {
            rewriter.create(memref::DeallocOp::build(source));
        }
        new
    }
}

fn is_misaligned(rewriter: &mut Rewriter<'_>, buffer: Value, alignment: u64) -> Value {
    let address = rewriter.emit::<memref::ExtractAlignedPointerAsIndexOp>(&[buffer], IndexType::new(rewriter).into());
    let excess = rewriter.binary_with::<AndIOp>(address, (alignment - 1) as i64);
    rewriter.compare_with(CmpIPredicate::Ne, excess, 0)
}

/// The size of one dimension of a ranked memref.
pub(super) fn dimension(rewriter: &mut Rewriter<'_>, memref: Value, dim: usize) -> Mixed {
    match ranked(memref, rewriter).shape(rewriter)[dim] {
        DYNAMIC => {
            let dim = Mixed::Static(dim as i64).value(rewriter);
            Mixed::Dynamic(rewriter.emit::<memref::DimOp>(&[memref, dim], dim.ty(rewriter)))
        }
        size => Mixed::Static(size),
    }
}

impl Pass for ExpandRealloc {
    fn name(&self) -> &'static str {
        "expand-realloc"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.emit_deallocs = options.get("emit-deallocs")?.unwrap_or(self.emit_deallocs);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        rewrite_each_of(context, |op, rewriter| self.expand(op, rewriter))
    }
}

plain_pass! {
    /// `memref-expand`: turns each `memref.reshape` with a ranked result into loads of its sizes and a
    /// `reinterpret_cast`.
    MemRefExpand = "memref-expand", |context| rewrite_each_of(context, expand_reshape)
}

fn expand_reshape(op: ReshapeOp, rewriter: &mut Rewriter<'_>) -> Result<()> {
    let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
    let Some(shape) = ty.ranked_shape(rewriter).map(<[i64]>::to_vec) else { return Ok(()) };
    if memref::space_of(ty, rewriter) != memref::space_of(source.ty(rewriter), rewriter) {
        return Err(op.error(rewriter, "cannot be expanded, since it changes the memory space"));
    }
    let size = |(dim, stated)| {
        if stated != DYNAMIC {
            return Mixed::Static(stated);
        }
        let dim = Mixed::Static(dim).value(rewriter);
        Mixed::Dynamic(op.read_size(rewriter, dim))
    };
    let sizes = (0..).zip(shape).map(size).collect();
    Metadata::dense(rewriter, source, sizes).replace(rewriter, op);
    Ok(())
}
