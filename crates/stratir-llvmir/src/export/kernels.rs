//! The attributes with which MLIR's `nvvm` and `rocdl` dialects mark a function as a kernel, and bound its launches.

use stratir::builtin::{DenseArrayAttr, IntegerAttr, StringAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{CallingConvention, FuncOp};

use super::writer::Writer;

/// The marks that become a string attribute with the same numbers or text, and LLVM's name for each.
const RENAMED: [(&str, &str); 11] = [
    ("nvvm.maxntid", "nvvm.maxntid"),
    ("nvvm.reqntid", "nvvm.reqntid"),
    ("nvvm.cluster_dim", "nvvm.cluster_dim"),
    ("nvvm.cluster_max_blocks", "nvvm.maxclusterrank"),
    ("nvvm.minctasm", "nvvm.minctasm"),
    ("nvvm.maxnreg", "nvvm.maxnreg"),
    ("nvvm.blocksareclusters", "nvvm.blocksareclusters"),
    ("rocdl.flat_work_group_size", "amdgpu-flat-work-group-size"),
    ("rocdl.waves_per_eu", "amdgpu-waves-per-eu"),
    ("rocdl.uniform_work_group_size", "uniform-work-group-size"),
    ("rocdl.unsafe_fp_atomics", "amdgpu-unsafe-fp-atomics"),
];

/// What an AMD kernel has unless it says otherwise.
const AMD_DEFAULTS: &str = r#" "amdgpu-flat-work-group-size"="1,256" "uniform-work-group-size"="true""#;

pub(super) fn calling_convention(ir: &Ir, function: FuncOp) -> CallingConvention {
    if function.attribute(ir, "nvvm.kernel").is_some() {
        CallingConvention::PtxKernel
    } else if function.attribute(ir, "rocdl.kernel").is_some() {
        CallingConvention::AmdgpuKernel
    } else {
        function.calling_convention(ir)
    }
}

/// The size of workgroup that a kernel must run with.
pub(super) fn required_size(ir: &Ir, function: FuncOp) -> Option<Vec<i32>> {
    let sizes = function.attribute_as::<DenseArrayAttr>(ir, "rocdl.reqd_work_group_size");
    sizes.map(|sizes| sizes.integers(ir).map(|size| size as i32).collect()).or(function.reqd_work_group_size(ir))
}

/// A mark's value as that of a string attribute.
fn value_text(context: &Context, value: Attribute) -> Option<StringAttr> {
    let text = if let Some(numbers) = value.cast::<DenseArrayAttr>(context) {
        numbers.integers(context).map(|number| number.to_string()).collect::<Vec<_>>().join(",")
    } else if let Some(number) = value.cast::<IntegerAttr>(context).map(|number| number.value(context)) {
        if number.width() == 1 { (!number.is_zero()).to_string() } else { number.display_signed().to_string() }
    } else if value.is::<stratir::builtin::UnitAttr>(context) {
        String::new()
    } else {
        return value.cast(context);
    };
    Some(StringAttr::new(context, text))
}

impl Writer<'_> {
    /// Writes the defaults of a kernel. Of two attributes with one name LLVM takes the later, so these must come first.
    pub(super) fn kernel_defaults(&mut self, function: FuncOp) {
        emit!(self, function.attribute(self.ir, "rocdl.kernel").map(|_| AMD_DEFAULTS));
    }

    pub(super) fn kernel_attributes(&mut self, function: FuncOp) {
        let ir = self.ir;
        for mark in function.discardable_attributes(ir) {
            let name = mark.name().as_str(ir);
            let is_written_elsewhere = matches!(name, "nvvm.kernel" | "rocdl.kernel" | "rocdl.reqd_work_group_size");
            if is_written_elsewhere || !name.starts_with("nvvm.") && !name.starts_with("rocdl.") {
                continue;
            }
            match (RENAMED.iter().find(|(known, _)| *known == name), value_text(ir, mark.value())) {
                (Some(&(_, attribute)), Some(text)) => emit!(self, " \"", attribute, "\"=", text),
                (None, Some(most)) if name == "rocdl.max_flat_work_group_size" => {
                    emit!(
                        self,
                        " \"amdgpu-flat-work-group-size\"=",
                        StringAttr::new(ir, [b"1,", most.bytes(ir)].concat())
                    );
                }
                _ => self.refuse(format_args!("LLVM has no attribute for `{name}` with this value")),
            }
        }
    }
}
