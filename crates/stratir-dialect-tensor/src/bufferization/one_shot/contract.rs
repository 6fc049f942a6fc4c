//! What a function and its callers agree on about the buffers that pass between them.

use hashbrown::HashMap;
use stratir::Visibility;
use stratir::analysis::CallGraph;
use stratir::builtin::{FunctionType, IntegerAttr, MemRefType, StringAttr};
use stratir::prelude::*;
use stratir_dialect_std::func::FuncOp;

use super::behaviour::{holds_tensors, is_tensor};
use super::{BoundaryLayout, OneShotBufferize};
use crate::bufferization::context::buffer_type;
use crate::bufferization::{ACCESS, BUFFER_LAYOUT, WRITABLE};

/// One for each function whose signature changes.
pub(super) type Contracts = HashMap<Op, Contract>;

#[derive(Clone, Debug)]
pub(super) struct Contract {
    pub(super) inputs: Vec<Type>,
    pub(super) outputs: Vec<Type>,
    /// For each argument, whether the function may write it. Its analysis narrows this to those that it does write.
    pub(super) writes: Vec<bool>,
    /// For each result, the argument whose buffer it is. Any other is a new buffer, apart from all others.
    pub(super) returned_arguments: Vec<Option<usize>>,
    /// Whether some callers cannot wait for its analysis. It then writes no argument and returns none.
    pub(super) is_fixed: bool,
}

/// The type that stands for `ty` in a signature.
pub(super) fn boundary_type(
    context: &Context,
    ty: Type,
    layout: BoundaryLayout,
    is_result: bool,
) -> Result<Type, String> {
    if let Some(function) = ty.cast::<FunctionType>(context) {
        let convert = |types: &[Type], is_result| -> Result<Vec<_>, _> {
            types.iter().map(|&each| stratir::with_stack(|| boundary_type(context, each, layout, is_result))).collect()
        };
        let (inputs, outputs) = (convert(function.inputs(context), false)?, convert(function.results(context), true)?);
        return Ok(FunctionType::new(context, inputs, outputs).into());
    }
    let is_dense = layout == BoundaryLayout::Identity || layout == BoundaryLayout::Inferred && is_result;
    if AnyTensor::accepts(ty, context) { buffer_type(context, ty, is_dense, None) } else { Ok(ty) }
}

impl Contract {
    /// That of a function before its analysis.
    pub(super) fn new(
        ir: &Ir,
        function: AnyFunction,
        graph: &CallGraph,
        options: &OneShotBufferize,
    ) -> Result<Option<Self>> {
        let signature = function.cast::<FuncOp>(ir).map(|function| function.signature(ir));
        let Some((signature, layout)) = signature.filter(|&ty| holds_tensors(ir, ty.into())).zip(options.boundary)
        else {
            return Ok(None);
        };
        let refuse = |problem: String| function.error(ir, format_args!("cannot be bufferized: {problem}"));
        let converted =
            boundary_type(ir, signature.into(), layout, false).map_err(refuse)?.expect_cast::<FunctionType>(ir);
        let (is_declaration, is_indirect) = (function.body(ir).is_empty(ir), graph.is_address_taken(function));
        let is_guarded = options.keeps_public_arguments && function.symbol_visibility(ir) == Visibility::Public;
        let is_fixed = is_indirect || graph.is_recursive(function) || is_guarded;
        let (mut inputs, mut writes) = (converted.inputs(ir).to_vec(), Vec::new());
        for (index, &original) in signature.inputs(ir).iter().enumerate() {
            let attribute = |name| function.argument_attributes(ir, index)?.get(ir, name);
            let writable = attribute(WRITABLE).and_then(|each| each.cast::<IntegerAttr>(ir));
            let access = attribute(ACCESS).and_then(|each| each.cast::<StringAttr>(ir));
            let may_write = is_tensor(ir, original)
                && writable.is_none_or(|writable| !writable.value(ir).is_zero())
                && access.is_none_or(|access| access.as_str(ir).contains("write"));
            let own_layout =
                attribute(BUFFER_LAYOUT).zip(original.ranked_shape(ir)).filter(|_| is_tensor(ir, original));
            if is_indirect && (own_layout.is_some() || is_declaration && may_write) {
                return Err(refuse(format!(
                    "its address is taken, so argument {index} must be read-only, with the usual layout"
                )));
            }
            if let Some((layout, shape)) = own_layout {
                let ty = MemRefType::try_new(ir, shape, original.element_or_self(ir), Some(layout), None);
                inputs[index] = ty.map_err(refuse)?.into();
            }
            writes.push(may_write && (is_declaration || !is_fixed));
        }
        let outputs = converted.results(ir).to_vec();
        let returned_arguments = vec![None; outputs.len()];
        Ok(Some(Self { inputs, outputs, writes, returned_arguments, is_fixed: is_fixed || is_declaration }))
    }
}
