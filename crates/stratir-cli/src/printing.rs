//! The flags that say how MLIR's text is written.

use std::str::FromStr;

use stratir::text::PrintOptions;

use crate::Failure;
use crate::flags::{CommandLine, Flag, switch, valued};

const ELIDE_ELEMENTS: &str = "mlir-elide-elementsattrs-if-larger";
const ELIDE_RESOURCES: &str = "mlir-elide-resource-strings-if-larger";
const HEX_ELEMENTS: &str = "mlir-print-elementsattrs-with-hex-if-larger";

pub(crate) const FLAGS: &[Flag] = &[
    switch("mlir-print-op-generic", "Write every op in the generic form"),
    switch("mlir-print-debuginfo", "Write locations"),
    switch("mlir-pretty-debuginfo", "Write locations as file:1:2, which cannot be read back"),
    switch("mlir-print-local-scope", "Write no aliases"),
    switch("mlir-print-value-users", "Say in comments where each value is used"),
    switch("mlir-print-skip-regions", "Write each region as {...}"),
    switch("mlir-print-unique-ssa-ids", "Let the numbers of values run on through the file"),
    switch("mlir-print-assume-verified", "Write the custom form without verifying first"),
    switch("mlir-use-nameloc-as-prefix", "Name each value after the name in its location"),
    switch("print-for-irdl", "Write the dialects that MLIR lacks so that mlir-opt checks them by their IRDL"),
    valued(ELIDE_ELEMENTS, "N", "Leave out constants with more than N elements"),
    valued(ELIDE_RESOURCES, "N", "Leave out resources whose text is longer than N"),
    valued(HEX_ELEMENTS, "N", "Write constants with more than N elements in hexadecimal; -1 for never"),
];

fn count<T: FromStr>(line: &CommandLine, name: &str) -> Result<Option<T>, Failure> {
    let parse =
        |text: String| text.parse().map_err(|_| Failure::new(format_args!("`--{name}` is a count, not `{text}`")));
    line.text(name).map(parse).transpose()
}

pub(crate) fn options(line: &CommandLine) -> Result<PrintOptions, Failure> {
    let is_verified = line.switch_or("verify-each", true)? && !line.switch("run-reproducer")?;
    let options = PrintOptions::new()
        .generic(line.switch("mlir-print-op-generic")?)
        .for_irdl(line.switch("print-for-irdl")?)
        .debug_info(line.switch("mlir-print-debuginfo")?)
        .pretty_locations(line.switch("mlir-pretty-debuginfo")?)
        .local_scope(line.switch("mlir-print-local-scope")?)
        .value_users(line.switch("mlir-print-value-users")?)
        .skip_regions(line.switch("mlir-print-skip-regions")?)
        .unique_names(line.switch("mlir-print-unique-ssa-ids")?)
        .names_from_locations(line.switch("mlir-use-nameloc-as-prefix")? || line.switch("keep-names")?)
        .elide_elements_above(count(line, ELIDE_ELEMENTS)?)
        .elide_resources_above(count(line, ELIDE_RESOURCES)?)
        .assume_verified(is_verified || line.switch("mlir-print-assume-verified")?);
    Ok(match count::<i64>(line, HEX_ELEMENTS)? {
        Some(most) => options.hex_elements_above(most.try_into().ok()),
        None => options,
    })
}
