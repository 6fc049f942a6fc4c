//! Making ops: from their parts, or as copies.

use hashbrown::HashMap;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use smallvec::SmallVec;
use stratir::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use stratir::{Diagnostic, Ir, Op, OpKind, OpState};

use super::attributes::Attribute;
use super::block::Block;
use super::context::Context;
use super::draft::{Draft, copy_of};
use super::guard::{exception, in_python_terms};
use super::handle::{Item, Part, Place};
use super::insertion::InsertionPoint;
use super::location::Location;
use super::relocate::{function_of, unite};
use super::scopes;
use super::store::Store;
use super::types::Type;
use super::value::place_of_value;

/// More is surely a mistake, which would take all memory before the core's own limit is reached.
const MOST_REGIONS: usize = 1 << 20;

/// What `read` gives for each item of an iterable. `None` has none.
pub(super) fn each<'py, T>(
    items: Option<&Bound<'py, PyAny>>,
    mut read: impl FnMut(Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<SmallVec<[T; 4]>> {
    let Some(items) = items else { return Ok(SmallVec::new()) };
    match items.cast_exact::<PyList>() {
        Ok(list) => list.iter().map(read).collect(),
        Err(_) => items.try_iter()?.map(|item| read(item?)).collect(),
    }
}

/// The arguments of `Operation.create`.
pub(super) struct Request<'a, 'py> {
    pub(super) name: &'a str,
    pub(super) results: Option<&'a Bound<'py, PyAny>>,
    pub(super) operands: Option<&'a Bound<'py, PyAny>>,
    pub(super) attributes: Option<&'a Bound<'py, PyDict>>,
    pub(super) successors: Option<&'a Bound<'py, PyAny>>,
    pub(super) regions: Option<usize>,
    pub(super) location: Option<&'a Location>,
    pub(super) point: Option<Bound<'py, InsertionPoint>>,
    pub(super) infers_types: bool,
}

impl<'py> Request<'_, 'py> {
    pub(super) fn create(self, py: Python<'py>) -> PyResult<Place<'py, Op>> {
        // An iterable may run any code, so places are looked up only after all have been read.
        let types = each(self.results, |ty| Ok(ty.cast_into::<Type>()?))?;
        let operands = each(self.operands, Ok)?;
        let successors = each(self.successors, |block| Ok(block.cast_into::<Block>()?))?;
        let position = self.point.as_ref().map(|point| point.get().position());

        let mut linked = SmallVec::<[Place<'py, Item>; 4]>::new();
        if let Some(position) = position {
            linked.push(position.locate(py)?.0.any());
        }
        let first_operand = linked.len();
        for operand in &operands {
            linked.push(place_of_value(operand)?.any());
        }
        for successor in &successors {
            linked.push(successor.get().0.place(py)?.any());
        }
        unite(&mut linked)?;
        let (used_values, used_blocks) = linked[first_operand..].split_at(operands.len());

        let store = match linked.first() {
            Some(first) => first.store.clone(),
            None => Store::empty(&self.context_alone(py, &types)?)?,
        };
        let context = store.get().context.bind(py);
        let location = Location::of_argument(context, self.location)?;
        let result_types: SmallVec<[_; 4]> =
            types.iter().map(|ty| ty.get().within(context)).collect::<PyResult<_>>()?;
        let attributes = self.attributes.map(|entries| dictionary(context, entries)).transpose()?;

        let describe = |ir: &Ir| {
            used_values.iter().chain(used_blocks).try_for_each(|used| used.part.check_live(ir))?;
            let state = self.start(ir, attributes)?;
            let state = state.operands(used_values.iter().map(|value| Part::from_item(value.part)));
            let state = state.successors(used_blocks.iter().map(|block| Part::from_item(block.part)));
            if !self.infers_types {
                return Ok(state.result_types(result_types));
            }
            let inferred = state.infer_result_types(ir).map_err(|problem| {
                exception(Diagnostic::error(ir, location, format_args!("'{}' op {problem}", self.name)))
            })?;
            Ok::<_, PyErr>(state.result_types(inferred))
        };
        let part = match position.map(|position| position.locate(py)).transpose()? {
            Some((block, point)) => block.edit(|rewriter, _| {
                let state = describe(rewriter)?;
                Ok(rewriter.set_insertion_point(point).set_location(location).create(state))
            })?,
            None => store.get().edit(|rewriter, _| {
                let state = describe(rewriter)?;
                let op = rewriter.set_location(location).create_detached(state);
                store.get().note_detached(rewriter, op);
                Ok(op)
            })?,
        };
        Ok(Place { store, part })
    }

    /// The context of an op that has no place, operands or successors.
    fn context_alone(&self, py: Python<'py>, types: &[Bound<'py, Type>]) -> PyResult<Bound<'py, Context>> {
        let own = self.location.map(|location| &location.context).or(types.first().map(|ty| &ty.get().context));
        scopes::context(py, own.map(|context| context.bind(py).clone()))
    }

    /// The op's kind, regions and attributes.
    fn start(&self, ir: &Ir, attributes: Option<DictionaryAttr>) -> PyResult<OpState> {
        let kind = kind_named(ir, self.name)?;
        if self.infers_types && !kind.infers_result_types(ir) {
            return Err(PyValueError::new_err(format!("the result types of '{}' cannot be inferred", self.name)));
        }
        let state = match self.regions {
            Some(count) if count > MOST_REGIONS => {
                return Err(PyValueError::new_err(format!("an operation has at most {MOST_REGIONS} regions")));
            }
            Some(count) => OpState::new(ir, kind).regions(count),
            None => OpState::new(ir, kind),
        };
        match attributes {
            Some(attributes) => state.attributes(ir, attributes).map_err(PyValueError::new_err),
            None => Ok(state),
        }
    }
}

/// The kind of op of this name, unless the context refuses such ops.
pub(super) fn kind_named(context: &stratir::Context, name: &str) -> PyResult<OpKind> {
    let kind = OpKind::named(context, name);
    if name.is_empty() {
        return Err(PyValueError::new_err("an operation needs a name"));
    } else if !kind.is_registered(context) {
        kind.check_allowed(context).map_err(|problem| PyValueError::new_err(in_python_terms(&problem)))?;
    }
    Ok(kind)
}

/// The attribute for a dict of names and attributes.
pub(super) fn dictionary(context: &Bound<'_, Context>, entries: &Bound<'_, PyDict>) -> PyResult<DictionaryAttr> {
    let core = &context.get().core;
    let entry = |(name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
        let name =
            name.cast::<PyString>().map_err(|_| PyTypeError::new_err("the name of an attribute must be a str"))?;
        let name = attribute_name(name.to_str()?)?;
        let value =
            value.cast::<Attribute>().map_err(|_| PyTypeError::new_err(format!("`{name}` must be an Attribute")))?;
        Ok(NamedAttribute::new(StringAttr::new(core, name), value.get().within(context)?))
    };
    Ok(DictionaryAttr::new(core, entries.iter().map(entry).collect::<PyResult<SmallVec<[_; 4]>>>()?))
}

/// An empty name could be written, but not read.
pub(super) fn attribute_name(name: &str) -> PyResult<&str> {
    if name.is_empty() { Err(PyValueError::new_err("the name of an attribute cannot be empty")) } else { Ok(name) }
}

/// Copies `op` to `point`, or to no place. `mapping` says what the copy uses in place of outside values and blocks, and
/// gets the copies of the op's results.
pub(super) fn clone<'py>(
    op: &Place<'py, Op>,
    point: Option<&InsertionPoint>,
    mapping: Option<&Bound<'py, PyDict>>,
) -> PyResult<Place<'py, Op>> {
    let py = op.py();
    let draft = op.read(|ir, op| Draft::of(ir, &[op]))?;
    let outside = draft.outside_uses();
    if op.read(|ir, op| outside.iter().any(|&used| function_of(ir, used) != op.owning_function(ir)))? {
        return Err(PyValueError::new_err("a function cannot be cloned while it uses what was detached from it"));
    }
    let mut linked = outside.iter().map(|&used| stand_in(op.with(used), mapping)).collect::<PyResult<Vec<_>>>()?;
    if let Some(point) = point {
        linked.push(point.position().locate(py)?.0.any());
    }
    for part in &mut linked {
        op.context().get().check_same(part.context().as_unbound(), part.part.noun())?;
        *part = part.clone().current()?;
        part.read(|_, _| ())?;
    }
    unite(&mut linked)?;

    let target = point.map(|point| point.position().locate(py)).transpose()?;
    target.as_ref().map_or(Ok(()), |(block, _)| block.check_editable())?;
    let store = linked.first().map_or_else(|| Store::empty(op.context()), |first| Ok(first.store.clone()))?;
    let mut copies: HashMap<_, _> = outside.into_iter().zip(linked.iter().map(|part| part.part)).collect();
    let part = store.get().edit(|rewriter, _| {
        draft.build(rewriter, linked.first().map(|first| first.part), &mut copies);
        let copy = copy_of(&copies, op.part);
        match target {
            Some((_, point)) => rewriter.move_op(copy, point),
            None => store.get().note_detached(rewriter, copy),
        }
        Ok(copy)
    })?;
    let copy = Place { store, part };
    if let Some(mapping) = mapping {
        let results = |op: &Place<'py, Op>| super::lists::results_of(&op.clone().current()?);
        results(op)?.into_iter().zip(results(&copy)?).try_for_each(|(old, new)| mapping.set_item(old, new))?;
    }
    Ok(copy)
}

/// What `mapping` has for a value or block, or else that itself.
fn stand_in<'py>(used: Place<'py, Item>, mapping: Option<&Bound<'py, PyDict>>) -> PyResult<Place<'py, Item>> {
    let Some(mapping) = mapping else { return Ok(used) };
    match (mapping.get_item(super::lists::wrap(&used)?)?, used.part) {
        (None, _) => Ok(used),
        (Some(block), Item::Block(_)) => Ok(block.cast::<Block>()?.get().0.place(used.py())?.any()),
        (Some(value), _) => Ok(place_of_value(&value)?.any()),
    }
}
