//! The ops that allocate memrefs, and reach their elements.

use stratir::builtin::IntegerAttr;
use stratir::{Ir, Op};

use super::arithmetic::combine;
use super::memory::Memory;
use super::views::{View, filled, numbers};
use super::{Datum, Run, Stop, unsupported};

/// The op of `arith` for each kind of `memref.atomic_rmw`, by its number.
const ATOMIC_KINDS: [&str; 16] = [
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxsi", "maxui", "minimumf", "minnumf", "minsi", "minui",
    "mulf", "muli", "ori", "xori",
];

/// No program here needs more, so a larger size is a wrong one.
const MOST_ELEMENTS: i64 = 1 << 20;
/// How far apart the addresses of buffers are, which is more than the bytes in any.
const BUFFER_SPACING: i128 = 1 << 32;

impl Memory {
    fn at(&mut self, view: &View, position: i64) -> Run<&mut Datum> {
        let position = view.cell(position);
        self.races.note((view.variable, position as usize))?;
        let Datum::Aggregate(elements) = self.variable(view.variable)? else { unreachable!("a buffer is flat") };
        let element = usize::try_from(position).ok().and_then(|position| elements.get_mut(position));
        element.ok_or(Stop::Undefined("a view reaches past its buffer"))
    }

    /// The element of a memref at some indices, or the one that is `skipped` further on in its buffer.
    pub(super) fn element(&mut self, memref: &Datum, indices: &[Datum], skipped: usize) -> Run<&mut Datum> {
        let Datum::View(view) = memref else { return Err(Stop::Undefined("a memref is poison")) };
        self.at(view, view.position(&numbers(indices)?)? + skipped as i64)
    }

    fn contents(&mut self, view: &View) -> Run<Vec<Datum>> {
        view.positions().into_iter().map(|position| self.at(view, position).cloned()).collect()
    }

    /// The result of an op that allocates, whose first elements are `start`.
    fn new_buffer(&mut self, op: Op, ir: &Ir, sizes: &[Datum], mut start: Vec<Datum>) -> Run<Datum> {
        let shape = op.result_at(ir, 0).ty(ir).ranked_shape(ir).ok_or_else(|| unsupported(op, ir))?;
        let sizes =
            filled(shape.iter().copied(), &mut numbers(sizes)?.into_iter()).ok_or_else(|| unsupported(op, ir))?;
        if !sizes.iter().all(|size| (0..MOST_ELEMENTS).contains(size)) {
            return Err(Stop::Undefined("a size is negative or huge"));
        }
        start.resize(sizes.iter().product::<i64>() as usize, Datum::Poison);
        let variable = self.allocate(Datum::Aggregate(start), op.name(ir) == "memref.alloca");
        Ok(Datum::View(View::whole(variable, sizes)))
    }

    fn copy(&mut self, source: &View, target: &View) -> Run<()> {
        let [from, to]: [Vec<_>; 2] =
            [source, target].map(|view| view.positions().into_iter().map(|position| view.cell(position)).collect());
        if source.sizes != target.sizes {
            return Err(Stop::Undefined("a copy's memrefs differ in size"));
        }
        if source.variable == target.variable && from != to && from.iter().any(|cell| to.contains(cell)) {
            return Err(Stop::Undefined("a copy's memrefs overlap"));
        }
        for (position, value) in target.positions().into_iter().zip(self.contents(source)?) {
            *self.at(target, position)? = value;
        }
        Ok(())
    }

    /// Runs an op of `memref` that has no region.
    pub(super) fn evaluate_on_buffers(&mut self, op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Vec<Datum>> {
        let unknown = || unsupported(op, ir);
        let result_type = || op.result_at(ir, 0).ty(ir);
        let output = match (op.name(ir), inputs) {
            ("memref.alloca" | "memref.alloc", sizes) => Some(self.new_buffer(op, ir, sizes, Vec::new())?),
            ("memref.realloc", [Datum::View(old), sizes @ ..]) => {
                let kept = self.contents(old)?;
                self.free(old.variable)?;
                Some(self.new_buffer(op, ir, sizes, kept)?)
            }
            ("memref.dealloc", [Datum::View(view)]) => {
                self.free(view.variable)?;
                None
            }
            ("memref.load", [memref, indices @ ..]) => Some(self.element(memref, indices, 0)?.clone()),
            ("memref.store", [value, memref, indices @ ..]) => {
                *self.element(memref, indices, 0)? = value.clone();
                None
            }
            ("memref.atomic_rmw", [value, memref, indices @ ..]) => {
                let number = op.attribute_as::<IntegerAttr>(ir, "kind").and_then(|kind| kind.value(ir).to_u128());
                let element = self.element(memref, indices, 0)?;
                let new = match ATOMIC_KINDS[number.ok_or_else(unknown)? as usize] {
                    "assign" => value.clone(),
                    name => combine(op, ir, name, &[element.clone(), value.clone()])?,
                };
                Some(std::mem::replace(element, new))
            }
            ("memref.copy", [Datum::View(source), Datum::View(target)]) => {
                self.copy(source, target)?;
                None
            }
            ("memref.dim", [Datum::View(view), Datum::Int(dimension)]) => {
                let size =
                    view.sizes.get(*dimension as usize).ok_or(Stop::Undefined("a dimension is out of bounds"))?;
                Some(Datum::int((*size).into(), 64))
            }
            ("memref.extract_strided_metadata", [Datum::View(view)]) => return Ok(view.metadata()),
            ("memref.extract_aligned_pointer_as_index", [Datum::View(view)]) => {
                Some(Datum::int((view.variable as i128 + 1) * BUFFER_SPACING + i128::from(view.start), 64))
            }
            ("memref.reshape", [Datum::View(view), Datum::View(shape)]) => {
                Some(view.reshaped(numbers(&self.contents(shape)?)?).typed(result_type(), ir)?)
            }
            // Such an op is pure, so it may have been moved to where its operands are not yet checked.
            _ if inputs.contains(&Datum::Poison) && op.is_speculatable(ir) => {
                return Ok(vec![Datum::Poison; op.results(ir).len()]);
            }
            (_, [Datum::View(view), operands @ ..]) => {
                Some(view.derive(op, ir, numbers(operands)?).ok_or_else(unknown)?.typed(result_type(), ir)?)
            }
            _ if inputs.contains(&Datum::Poison) => return Err(Stop::Undefined("a memref is poison")),
            _ => return Err(unknown()),
        };
        Ok(output.into_iter().collect())
    }
}
