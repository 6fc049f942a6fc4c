//! Verifying an op, and writing it as text or bytecode.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stratir::builtin::ModuleOp;
use stratir::bytecode::WriteOptions;
use stratir::text::PrintOptions;
use stratir::{Ir, Op};

use super::create::clone;
use super::draft::Draft;
use super::guard::{exception, guard};
use super::handle::{Place, top};
use crate::errors::Error;

/// An op's verifier relies on the ops around it, and may panic if those are invalid. Then it is their error.
pub(super) fn verify(ir: &Ir, op: Op) -> PyResult<()> {
    let verdict = guard(|| Ok(op.ensure_valid(ir)));
    verdict.or_else(|panic| top(ir, op).verify(ir).err().map(Err).ok_or(panic))?.map_err(exception)
}

/// The options for the keywords of `get_asm`.
pub(super) fn print_options(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<PrintOptions> {
    let mut options = PrintOptions::new();
    for (name, value) in keywords.into_iter().flatten() {
        options = match name.extract()? {
            "large_elements_limit" => options.elide_elements_above(value.extract()?),
            "large_resource_limit" => options.elide_resources_above(value.extract()?),
            "enable_debug_info" => options.debug_info(value.extract()?),
            "pretty_debug_info" => options.pretty_locations(value.extract()?),
            "print_generic_op_form" => options.generic(value.extract()?),
            "use_local_scope" => options.local_scope(value.extract()?),
            "use_name_loc_as_prefix" => options.names_from_locations(value.extract()?),
            "assume_verified" => options.assume_verified(value.extract()?),
            "skip_regions" => options.skip_regions(value.extract()?),
            other => return Err(PyTypeError::new_err(format!("there is no option `{other}` for printing"))),
        };
    }
    Ok(options)
}

/// The generic form relies on nothing, so any IR has a text.
pub(super) fn of_op(ir: &Ir, op: Op, options: PrintOptions) -> PyResult<Vec<u8>> {
    let write = |options| {
        let mut text = Vec::new();
        guard(|| Ok(op.write(ir, options, &mut text)?)).map(|()| text)
    };
    write(options).or_else(|_| write(options.generic(true)))
}

pub(super) fn of_op_as_usual(ir: &Ir, op: Op) -> PyResult<String> {
    of_op(ir, op, PrintOptions::new())
        .map(String::from_utf8)
        .map(|text| text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

pub(super) fn bytecode(op: Place<'_, Op>, version: Option<u64>) -> PyResult<Vec<u8>> {
    let is_file = op.read(|ir, op| op.block(ir).is_none() || op.is::<ModuleOp>(ir))?;
    // The verifier sees to it for a module.
    if !op.read(|ir, op| op.is::<ModuleOp>(ir) || Draft::of(ir, &[op]).outside_uses().is_empty())? {
        return Err(Error::new_err("an operation that uses values or blocks from outside cannot be a file"));
    }
    let op = if is_file { op } else { clone(&op, None, None)? };
    op.read(|ir, op| {
        verify(ir, op)?;
        let options = WriteOptions::new().version(version.unwrap_or(stratir::bytecode::VERSION)).assume_verified(true);
        let mut bytes = Vec::new();
        op.write_bytecode(ir, options, &mut bytes).map_err(|error| Error::new_err(error.to_string()))?;
        Ok(bytes)
    })?
}

/// Writes lines to `sys.stderr`.
pub(super) fn dump(py: Python<'_>, text: &str) -> PyResult<()> {
    py.import("sys")?.getattr("stderr")?.call_method1("write", (format!("{}\n", text.trim_end()),)).map(drop)
}
