//! What the definition of an op says: its fields by name, and what `stratir.dialects` needs to build one.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyAttributeError, PyValueError};
use pyo3::prelude::*;
use stratir::builtin::{FunctionType, TypeAttr};
use stratir::define::{FieldCount, FieldOutline, FieldSort};
use stratir::{Block, Ir, Op, OpKind};

use super::attributes::Attribute;
use super::context::Context;
use super::guard::guard;
use super::handle::{Part, Place};
use super::lists::Found;
use super::location::Location;
use super::types::Type;
use super::uses;
use super::value::place_of_value;

enum Field {
    Property(Option<stratir::Attribute>),
    Parts(FieldCount, Vec<Found>),
    Signature(FunctionType),
    Flag(bool),
}

/// Whether `wanted` is the name in the text, or that in snake case, or with a last `_` to set it apart from a keyword.
fn is_spelling(name: &str, wanted: &str) -> bool {
    let letters = |name: &str| {
        name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase()).collect::<Vec<_>>()
    };
    !wanted.starts_with('_') && letters(name) == letters(wanted)
}

/// The field of this name, and which of those of its sort it is.
fn field_named<'a>(ir: &'a Ir, op: Op, name: &str) -> Option<(FieldOutline<'a>, usize)> {
    let mut fields = op.kind(ir).fields(ir);
    let exact = fields.iter().position(|field| field.name() == name);
    let position = exact.or_else(|| fields.iter().position(|field| is_spelling(field.name(), name)))?;
    let index = fields[..position].iter().filter(|earlier| earlier.sort() == fields[position].sort()).count();
    Some((fields.swap_remove(position), index))
}

fn find(ir: &Ir, op: Op, name: &str) -> Option<Field> {
    let Some((field, index)) = field_named(ir, op, name) else { return part_of_function(ir, op, name) };
    // Among regions and successors, a list can only be the last field.
    let most = if field.count() == FieldCount::List { usize::MAX } else { 1 };
    let parts = match field.sort() {
        FieldSort::Operand => op.operand_field(ir, index)?.map(|value| Found::new(ir, value)).collect(),
        FieldSort::Result => op.result_field(ir, index)?.map(|value| Found::new(ir, value)).collect(),
        FieldSort::Region => op.regions(ir).skip(index).take(most).map(|region| Found::new(ir, region)).collect(),
        FieldSort::Successor => op.successors(ir).skip(index).take(most).map(|block| Found::new(ir, block)).collect(),
        _ => return Some(Field::Property(op.attribute(ir, field.name()))),
    };
    Some(Field::Parts(field.count(), parts))
}

/// What MLIR's functions have beside their fields.
fn part_of_function(ir: &Ir, op: Op, name: &str) -> Option<Field> {
    let entry = op.regions(ir).next()?.entry(ir);
    match name {
        "type" => signature(ir, op).map(Field::Signature),
        "is_external" => Some(Field::Flag(entry.is_none())),
        "entry_block" => Some(Field::Parts(FieldCount::One, vec![Found::new(ir, entry?)])),
        "arguments" => {
            Some(Field::Parts(FieldCount::List, entry?.arguments(ir).map(|value| Found::new(ir, value)).collect()))
        }
        _ => None,
    }
}

/// The field of this name. One that is absent is `None`, and a list is a `list`.
pub(super) fn read<'py>(op: &Place<'py, Op>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    // Python and its tools probe for such names, even on an op that is erased.
    if name.starts_with('_') {
        return Err(PyAttributeError::new_err(format!("an Operation has no attribute `{name}`")));
    }
    let field = op.read(|ir, op| {
        find(ir, op, name).ok_or_else(|| PyAttributeError::new_err(format!("'{}' has no field `{name}`", op.name(ir))))
    })??;
    match field {
        Field::Property(attribute) => Attribute::wrap_optional(op.context(), attribute),
        Field::Signature(signature) => Type::wrap(op.context(), signature),
        Field::Flag(flag) => flag.into_bound_py_any(op.py()),
        Field::Parts(count, parts) => {
            let objects = parts.into_iter().map(|part| part.wrap(op)).collect::<PyResult<Vec<_>>>()?;
            if count == FieldCount::List {
                objects.into_bound_py_any(op.py())
            } else {
                objects.first().into_bound_py_any(op.py())
            }
        }
    }
}

/// Assigns to the location, a property or a single operand.
pub(super) fn write<'py>(op: Place<'py, Op>, name: &str, value: &Bound<'py, PyAny>) -> PyResult<()> {
    if name == "location" {
        let location = value.cast::<Location>()?.get().within(op.context())?;
        return op.change(|rewriter, op| rewriter.set_op_location(op, location));
    }
    let field = op.read(|ir, op| {
        field_named(ir, op, name).map(|(field, index)| (field.sort(), field.count(), field.name().to_owned(), index))
    })?;
    match field {
        Some((FieldSort::Property, _, name, _)) => {
            let attribute = value.cast::<Attribute>()?.get().within(op.context())?;
            op.change(|rewriter, op| rewriter.set_attribute(op, &name, attribute))
        }
        Some((FieldSort::Operand, FieldCount::One, _, index)) => {
            let (position, old) = op.read(|ir, op| {
                let position = (0..index).filter_map(|earlier| op.operand_field(ir, earlier)).flatten().count();
                (position, op.operand(ir, position))
            })?;
            uses::retarget(op, old.item(), position, place_of_value(value)?.any())
        }
        _ => Err(PyAttributeError::new_err(format!("`{name}` cannot be assigned to"))),
    }
}

fn signature(ir: &Ir, function: Op) -> Option<FunctionType> {
    function.attribute_as::<TypeAttr>(ir, "function_type")?.value(ir).cast(ir)
}

pub(super) fn add_entry_block<'py>(function: &Place<'py, Op>) -> PyResult<Place<'py, Block>> {
    let block = function.edit(|rewriter, op| {
        let ir: &Ir = rewriter;
        let (Some(signature), Some(body)) = (signature(ir, op), op.regions(ir).next().filter(|body| body.is_empty(ir)))
        else {
            return Err(PyValueError::new_err(format!("'{}' is not a function with an empty body", op.name(ir))));
        };
        let (inputs, location) = (signature.inputs(ir).to_vec(), op.location(ir));
        Ok(rewriter.set_location(location).create_block(body, inputs))
    })?;
    Ok(function.with(block))
}

/// The names of the registered ops.
#[pyfunction]
pub(super) fn op_names(context: &Context) -> Vec<String> {
    context.core.op_kinds().into_iter().map(|kind| kind.name(&context.core).to_owned()).collect()
}

/// The name, sort and count of a field.
type Outline = (String, String, String);

/// The fields of an op; whether its result types are inferred; and whether it stores the sizes of its groups of
/// operands, and of results.
#[pyfunction]
pub(super) fn describe_op(context: &Context, name: &str) -> PyResult<(Vec<Outline>, bool, bool, bool)> {
    let core = &*context.core;
    let kind = OpKind::named(core, name);
    guard(|| {
        let fields = kind.fields(core).into_iter();
        let outlines = fields
            .map(|field| (field.name().to_owned(), format!("{:?}", field.sort()), format!("{:?}", field.count())));
        let [operands, results] =
            [kind.operand_fields(core), kind.result_fields(core)].map(|side| side.has_segment_sizes());
        Ok((outlines.collect(), kind.infers_result_types(core), operands, results))
    })
}

/// Whether the property `name` of the op `op_name` can hold `value`.
#[pyfunction]
pub(super) fn accepts_attribute(py: Python<'_>, op_name: &str, name: &str, value: &Attribute) -> PyResult<bool> {
    let (core, value) = (&*value.context.get().core, value.within(value.context.bind(py))?);
    guard(|| Ok(!OpKind::named(core, op_name).refuses_attribute(core, name, value)))
}
