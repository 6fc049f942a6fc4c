//! `Block` and `Region`.

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use super::context::Context;
use super::create::each;
use super::handle::{Handle, Place};
use super::insertion::Position;
use super::lists::{HandleList, Sort};
use super::location::Location;
use super::operation::Operation;
use super::relocate::move_block;
use super::types::Type;
use super::value::Value;

/// A list of ops with arguments, inside a region. Iterating over it gives its ops.
#[pyclass(frozen, module = "stratir.ir")]
pub(super) struct Block(pub(super) Handle<stratir::Block>);

/// A list of blocks, inside an op. Iterating over it gives its blocks.
#[pyclass(frozen, module = "stratir.ir")]
pub(super) struct Region(pub(super) Handle<stratir::Region>);

impl From<Place<'_, stratir::Block>> for Block {
    #[inline]
    fn from(place: Place<'_, stratir::Block>) -> Self {
        Self(place.handle())
    }
}

/// The types and locations of a new block's arguments.
pub(super) struct Arguments(SmallVec<[(stratir::Type, stratir::Location); 4]>);

impl Arguments {
    pub(super) fn read<'py>(
        context: &Bound<'py, Context>,
        types: Option<&Bound<'py, PyAny>>,
        locations: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Self> {
        let types = each(types, |ty| ty.cast::<Type>()?.get().within(context))?;
        let locations = match locations {
            None => SmallVec::from_elem(Location::of_argument(context, None)?, types.len()),
            given => each(given, |location| location.cast::<Location>()?.get().within(context))?,
        };
        if locations.len() != types.len() {
            return Err(PyValueError::new_err(format!(
                "expected {} locations, but got {}",
                types.len(),
                locations.len()
            )));
        }
        Ok(Self(types.into_iter().zip(locations).collect()))
    }

    /// Adds a block with them to `region`: before the block `before`, or at the end.
    pub(super) fn add_block(
        self,
        region: &Place<'_, stratir::Region>,
        before: Option<stratir::Block>,
    ) -> PyResult<Block> {
        let block = region.change(|rewriter, region| {
            let block = rewriter.create_block(region, []);
            rewriter.move_block(block, region, before);
            for (ty, location) in self.0 {
                rewriter.add_argument(block, ty, location);
            }
            block
        })?;
        Ok(region.with(block).into())
    }
}

impl Block {
    fn create_beside(
        &self,
        types: &Bound<'_, PyTuple>,
        locations: Option<&Bound<'_, PyAny>>,
        is_after: bool,
    ) -> PyResult<Self> {
        let arguments = Arguments::read(self.0.context().bind(types.py()), Some(types), locations)?;
        let block = self.0.place(types.py())?;
        let before = if is_after { block.read(|ir, block| block.next(ir))? } else { Some(block.part) };
        arguments.add_block(&block.find(|ir, block| block.region(ir))?, before)
    }
}

#[pymethods]
impl Block {
    /// Adds a block to the start of a region. Its arguments are at `arg_locs`, or else at the current location.
    #[staticmethod]
    #[pyo3(signature = (parent, arg_types = None, arg_locs = None))]
    fn create_at_start<'py>(
        py: Python<'py>,
        parent: &Region,
        arg_types: Option<&Bound<'py, PyAny>>,
        arg_locs: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Self> {
        let arguments = Arguments::read(parent.0.context().bind(py), arg_types, arg_locs)?;
        let region = parent.0.place(py)?;
        arguments.add_block(&region, region.read(|ir, region| region.entry(ir))?)
    }

    /// Adds a block before this one.
    #[pyo3(signature = (*arg_types, arg_locs = None))]
    fn create_before(&self, arg_types: &Bound<'_, PyTuple>, arg_locs: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        self.create_beside(arg_types, arg_locs, false)
    }

    /// Adds a block after this one.
    #[pyo3(signature = (*arg_types, arg_locs = None))]
    fn create_after(&self, arg_types: &Bound<'_, PyTuple>, arg_locs: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        self.create_beside(arg_types, arg_locs, true)
    }

    /// The op whose region it is in.
    #[getter]
    fn owner(&self, py: Python<'_>) -> PyResult<Operation> {
        self.0.place(py)?.find(|ir, block| block.parent_op(ir)).map(Operation::from)
    }

    /// The region that it is in.
    #[getter]
    fn region(&self, py: Python<'_>) -> PyResult<Region> {
        Ok(Region(self.0.place(py)?.find(|ir, block| block.region(ir))?.handle()))
    }

    /// Its arguments.
    #[getter]
    fn arguments(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Arguments)
    }

    /// Its ops. A loop over them leaves out those that are added, erased or moved away meanwhile.
    #[getter]
    fn operations(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Operations)
    }

    /// A list of the blocks to which its last op may branch.
    #[getter]
    fn successors(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        let block = self.0.place(py)?;
        block.read(|ir, own| own.successors(ir).map(|next| block.with(next).into()).collect())
    }

    /// A list of the block of each branch that leads here.
    #[getter]
    fn predecessors(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        let block = self.0.place(py)?;
        block.read(|ir, own| own.predecessors(ir).map(|previous| block.with(previous).into()).collect())
    }

    /// Adds an argument after its others, and returns it.
    #[pyo3(signature = (r#type, loc = None))]
    fn add_argument<'py>(&self, py: Python<'py>, r#type: &Type, loc: Option<&Location>) -> PyResult<Bound<'py, PyAny>> {
        let block = self.0.place(py)?;
        let (ty, location) = (r#type.within(block.context())?, Location::of_argument(block.context(), loc)?);
        Value::wrap(block.with(block.change(|rewriter, block| rewriter.add_argument(block, ty, location))?), true)
    }

    /// Erases an argument that has no uses.
    fn erase_argument(&self, py: Python<'_>, index: usize) -> PyResult<()> {
        self.0.place(py)?.edit(|rewriter, block| {
            block
                .arguments(rewriter)
                .get(index)
                .ok_or_else(|| PyIndexError::new_err("the block has no such argument"))?;
            rewriter.erase_arguments(block, |other| other == index);
            Ok(())
        })
    }

    /// Moves an op, detached or not, to its end.
    fn append(&self, py: Python<'_>, operation: &Operation) -> PyResult<()> {
        Position::End(self.0.place(py)?.handle()).receive(operation.0.place(py)?)
    }

    /// Moves it to the end of `region`.
    fn append_to(&self, py: Python<'_>, region: &Region) -> PyResult<()> {
        move_block(self.0.place(py)?, &region.0.place(py)?)
    }

    /// Erases it with its ops. Nothing else may branch to it, or use its values.
    fn erase(&self, py: Python<'_>) -> PyResult<()> {
        self.0.place(py)?.change(|rewriter, block| rewriter.erase_blocks(&[block]))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.operations(py)?.iterate(py)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.0.equals(py, &other.0)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.hash(py)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.read(py, |ir, block| block.display(ir).to_string())
    }
}

#[pymethods]
impl Region {
    /// Its blocks.
    #[getter]
    fn blocks(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Blocks)
    }

    /// The op that it belongs to.
    #[getter]
    fn owner(&self, py: Python<'_>) -> PyResult<Operation> {
        self.0.place(py)?.find(|ir, region| region.parent_op(ir)).map(Operation::from)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.blocks(py)?.iterate(py)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.0.equals(py, &other.0)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.hash(py)
    }
}
