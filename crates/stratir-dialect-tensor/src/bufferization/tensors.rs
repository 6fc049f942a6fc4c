//! The ops that say where a tensor's buffer comes from, or goes.

use std::ops::Range;

use stratir::builtin::{IndexType, have_compatible_shapes};
use stratir::prelude::*;
use stratir_dialect_std::memref::{self, Mixed};
use stratir_dialect_std::support::{Checked, check_same_element, check_type, require, shown, space_of};

use super::{Bufferize, Bufferizer, NewBuffer, Usage};
use crate::interfaces::{DestinationStyle, ResultShapes};
use crate::tensor::{self, check_sizes, checked, given_size};

checked!(AllocTensorOp, MaterializeInDestinationOp);

/// A tensor that has a new buffer to itself. Its elements are poison, unless it is a copy.
#[op("bufferization.alloc_tensor", implements(Verify, MemoryEffects, ResultShapes, Bufferize), format = custom)]
pub struct AllocTensorOp {
    /// The size of each dimension that the type leaves open, unless it is a copy.
    #[default]
    dynamic_sizes: Vec<Operand<Index>>,
    /// The tensor that it is a copy of.
    copy: Option<Operand<AnyTensor>>,
    /// How many elements a sparse tensor is expected to hold.
    size_hint: Option<Operand<Index>>,
    /// Where the buffer is.
    memory_space: Option<Property<Attribute>>,
    /// The tensor.
    result: OpResult<AnyTensor>,
}

impl AllocTensorOp {
    fn check(self, ir: &Ir) -> Checked {
        let (result, sizes) = (self.result(ir), self.dynamic_sizes(ir));
        let Some(copy) = self.copy(ir) else {
            require!(result.ty(ir).ranked_shape(ir).is_some(), "needs a rank, unless it is a copy")?;
            return check_sizes(ir, result, sizes);
        };
        require!(sizes.is_empty(), "takes no sizes if it is a copy")?;
        check_type(ir, "a result of the type that it copies", copy.ty(ir), result.ty(ir))
    }
}

impl MemoryEffects for AllocTensorOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Allocate, self.result(ir));
    }
}

impl ResultShapes for AllocTensorOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        match self.copy(rewriter) {
            Some(copy) => Some(tensor::size(rewriter, copy, dimension)),
            None => given_size(rewriter, self.result(rewriter), self.dynamic_sizes(rewriter), dimension),
        }
    }
}

impl Bufferize for AllocTensorOp {
    fn new_buffer(self, ir: &Ir, _: usize) -> NewBuffer {
        if self.copy(ir).is_some() { NewBuffer::Filled } else { NewBuffer::Undefined }
    }

    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        let ir: &Ir = bufferizer;
        let (space, ty, sizes) = (self.memory_space(ir), self.result(ir).ty(ir), self.dynamic_sizes(ir).to_vec());
        let buffer = match self.copy(ir) {
            Some(source) => {
                let buffer = bufferizer.allocate_like(source, space.or(space_of(source.ty(ir), ir)))?;
                bufferizer.copy(source, buffer);
                buffer
            }
            None => bufferizer.allocate_in(ty, &sizes, space)?,
        };
        bufferizer.replace(self, [buffer]);
        Ok(())
    }
}

impl OpSyntax for AllocTensorOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (sizes, index) = (parser.list("(", ")", OpParser::operand)?, IndexType::new(parser.context()));
        let mut operand_between = |words: &[&str], close: &str| {
            if !parser.eat(words[0]) {
                return Ok(None);
            }
            parser.expect(words[1])?;
            let operand = parser.operand()?;
            if close.is_empty() { Ok(Some(operand)) } else { parser.expect(close).map(|()| Some(operand)) }
        };
        let (copy, hint) = (operand_between(&["copy", "("], ")")?, operand_between(&["size_hint", "="], "")?);
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        let sizes = sizes.into_iter().map(|size| parser.resolve(size, index)).collect::<Result<Vec<_>>>()?;
        let copy = copy.map(|copy| parser.resolve(copy, ty)).transpose()?;
        let hint = hint.map(|hint| parser.resolve(hint, index)).transpose()?;
        parser.build(Self::build(ty).dynamic_sizes(sizes).copy(copy).size_hint(hint))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.list("(", ")", self.dynamic_sizes(ir), OpPrinter::value);
        for (open, close, operand) in [(" copy(", ")", self.copy(ir)), (" size_hint=", "", self.size_hint(ir))] {
            if operand.is_some() {
                printer.list(open, close, operand, OpPrinter::value);
            }
        }
        printer.attribute_dictionary(self, &["operandSegmentSizes"]);
        printer.write(" : ");
        printer.ty(self.result(ir).ty(ir));
    }
}

/// Says that a tensor's buffer is no longer needed. It is freed here, if it is the tensor's own.
#[op("bufferization.dealloc_tensor", implements(Bufferize), format = "$tensor attr-dict `:` type($tensor)")]
pub struct DeallocTensorOp {
    /// The tensor.
    tensor: Operand<AnyTensor>,
}

impl Bufferize for DeallocTensorOp {
    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::Overwrite
    }

    fn exposes(self, _: &Ir, _: usize) -> bool {
        true
    }

    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        let buffer = self.tensor(bufferizer);
        // In another block it might not be reached, and nothing else would free the buffer.
        if buffer
            .defined_by::<memref::AllocOp>(bufferizer)
            .is_some_and(|new| new.block(bufferizer) == self.block(bufferizer))
            && bufferizer.new_buffers.values.contains(&buffer)
        {
            bufferizer.create(memref::DeallocOp::build(buffer));
        }
        bufferizer.erase(self);
        Ok(())
    }
}

/// Puts a tensor's elements into a destination of the same sizes: a buffer, or a tensor that then has them.
#[op(
    "bufferization.materialize_in_destination",
    implements(Verify, MemoryEffects, DestinationStyle, Bufferize),
    format = "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict \
              `:` functional-type(operands, results)"
)]
pub struct MaterializeInDestinationOp {
    /// The elements.
    source: Operand<AnyTensor>,
    /// Where they go.
    dest: Operand<Either<AnyTensor, AnyMemRef>>,
    /// Promises that no other op makes a tensor of the buffer.
    restrict: Property<Flag>,
    /// It is required for a buffer.
    writable: Property<Flag>,
    /// The destination with those elements, if it is a tensor.
    result: Option<OpResult<AnyTensor>>,
}

impl MaterializeInDestinationOp {
    fn check(self, ir: &Ir) -> Checked {
        let (source, dest) = (self.source(ir).ty(ir), self.dest(ir).ty(ir));
        let is_buffer = AnyMemRef::accepts(dest, ir);
        match self.result(ir) {
            Some(result) => check_type(ir, "a result of its destination's type", dest, result.ty(ir))?,
            None => require!(is_buffer, "needs a result, since its destination is a tensor")?,
        }
        require!(self.writable(ir) == is_buffer, "needs `writable` if its destination is a buffer, and only then")?;
        require!(is_buffer || !self.restrict(ir), "takes `restrict` only if its destination is a buffer")?;
        check_same_element(source, dest, ir)?;
        let have_one_rank = source.ranked_shape(ir).is_some() == dest.ranked_shape(ir).is_some();
        require!(
            have_one_rank && have_compatible_shapes(source, dest, ir),
            "needs a destination with the sizes of {}, not {}",
            shown(ir, source),
            shown(ir, dest)
        )
    }
}

impl MemoryEffects for MaterializeInDestinationOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        if self.result(ir).is_none() {
            effects.add(EffectKind::Write, self.dest(ir));
        }
    }
}

impl DestinationStyle for MaterializeInDestinationOp {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Bufferize for MaterializeInDestinationOp {
    fn usage(self, _: &Ir, operand: usize) -> Usage {
        if operand == 0 { Usage::Read } else { Usage::Overwrite }
    }

    fn may_share(self, _: &Ir, _: usize, _: usize) -> bool {
        true
    }

    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (mut source, dest) = (self.source(bufferizer), self.dest(bufferizer));
        // A buffer that the analysis knows nothing of may overlap the source.
        let is_new = bufferizer.new_buffers.values.contains(&super::lifetime::base_of(source, bufferizer));
        if self.result(bufferizer).is_none() && source != dest && !is_new {
            source = bufferizer.duplicate(source, true)?;
        }
        bufferizer.copy(source, dest);
        let results = self.result(bufferizer).map(|_| dest);
        bufferizer.replace(self, results);
        Ok(())
    }
}
