//! `buffer-results-to-out-params`

use hashbrown::HashMap;
use stratir::Visibility;
use stratir::analysis::CallGraph;
use stratir::builtin::{ArrayAttr, DictionaryAttr, FunctionType, NamedAttribute, StringAttr, UnitAttr};
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;
use stratir_dialect_std::func::{CallOp, FuncOp};
use stratir_dialect_std::memref::AllocOp;
use stratir_dialect_std::support::{shown, space_of};

use super::Bufferizer;
use super::flow::exits;
use super::lifetime::is_buffer;

/// `buffer-results-to-out-params`: makes private functions write each memref that they return into a buffer that the
/// caller passes after the other arguments. A function whose address is taken stays as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResultsToOutParameters {
    marks_results: bool,
    /// Whether a buffer that is allocated just to be returned gives way to the caller's.
    writes_in_place: bool,
    takes_public_functions: bool,
}

impl ResultsToOutParameters {
    /// The pass with its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    fn change_signature(self, rw: &mut Bufferizer<'_, '_>, function: FuncOp) {
        let (ir, signature): (&Ir, _) = (rw, function.signature(rw));
        let dictionaries = |name: &str, count: usize| match function.attribute_as::<ArrayAttr>(ir, name) {
            Some(list) => list.items(ir).to_vec(),
            None => vec![DictionaryAttr::new(ir, []).into(); count],
        };
        let (mut inputs, mut outputs) = (signature.inputs(ir).to_vec(), Vec::new());
        let (mut of_inputs, mut of_outputs) = (dictionaries("arg_attrs", inputs.len()), Vec::new());
        for (&ty, own) in signature.results(ir).iter().zip(dictionaries("res_attrs", signature.results(ir).len())) {
            let is_moved = AnyMemRef::accepts(ty, ir);
            let mark = NamedAttribute::new(StringAttr::new(ir, "bufferize.result"), UnitAttr::new(ir));
            let entries = own.expect_cast::<DictionaryAttr>(ir).entries(ir).iter().copied();
            let own = DictionaryAttr::new(ir, entries.chain((is_moved && self.marks_results).then_some(mark)));
            if is_moved { &mut inputs } else { &mut outputs }.push(ty);
            if is_moved { &mut of_inputs } else { &mut of_outputs }.push(own.into());
        }
        let (signature, empty) = (FunctionType::new(ir, inputs, outputs), Attribute::from(DictionaryAttr::new(ir, [])));
        function.set_function_type(rw, signature.into());
        for (name, list) in [("arg_attrs", of_inputs), ("res_attrs", of_outputs)] {
            rw.remove_attribute(function, name);
            if list.iter().any(|&each| each != empty) {
                let list = ArrayAttr::new(rw, list);
                rw.set_attribute(function, name, list);
            }
        }
    }

    fn change_body(self, rw: &mut Bufferizer<'_, '_>, function: FuncOp, moved: &[Type]) {
        let Some(entry) = function.entry(rw) else { return };
        let location = function.location(rw);
        let outputs: Vec<_> = moved.iter().map(|&ty| rw.add_argument(entry, ty, location)).collect();
        let returns: Vec<_> = exits(rw, function.body(rw)).map(|(exit, _)| exit).collect();
        for &exit in &returns {
            let is_moved: Vec<_> = exit.operands(rw).map(|value| is_buffer(value, rw)).collect();
            for (index, &output) in (0..is_moved.len()).filter(|&index| is_moved[index]).zip(&outputs) {
                let buffer = exit.operand(rw, index);
                // One in another block may be allocated many times.
                let is_only =
                    |new: &AllocOp| returns.len() == 1 && new.block(rw) == Some(entry) && new.operands(rw).is_empty();
                if let Some(new) = buffer.defined_by::<AllocOp>(rw).filter(|new| self.writes_in_place && is_only(new)) {
                    rw.replace(new, [output]);
                } else {
                    rw.before(exit);
                    rw.copy(buffer, output);
                }
            }
            rw.erase_operands(exit, |index| is_moved[index]);
        }
    }
}

fn change_call(rw: &mut Bufferizer<'_, '_>, call: CallOp) -> Result<()> {
    let is_moved: Vec<_> = call.results(rw).map(|result| is_buffer(result, rw)).collect();
    for result in call.results(rw).filter(|&result| is_buffer(result, rw)).collect::<Vec<_>>() {
        let ty = result.ty(rw);
        if ty.element_count(rw).is_none() {
            return Err(call
                .error(rw, format_args!("cannot provide its result, since the sizes of {} are open", shown(rw, ty))));
        }
        rw.before(call);
        let new = rw.allocate_in(ty, &[], space_of(ty, rw))?;
        let buffer = rw.convert(new, ty)?;
        rw.replace_all_uses(result, buffer);
        rw.append_operands(call, [buffer]);
    }
    ["arg_attrs", "res_attrs"].into_iter().for_each(|name| _ = rw.remove_attribute(call, name));
    rw.erase_results(call, |index| is_moved[index]);
    Ok(())
}

impl Pass for ResultsToOutParameters {
    fn name(&self) -> &'static str {
        "buffer-results-to-out-params"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let mut switch = |name| given.get::<bool>(name).map(|is_on| is_on.unwrap_or(false));
        self.marks_results = switch("add-result-attr")?;
        self.writes_in_place = switch("hoist-static-allocs")?;
        self.takes_public_functions = switch("modify-public-functions")?;
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (module, graph) = (context.op(), CallGraph::new(context, context.op()));
        let (rw, mut changed) = (&mut Bufferizer::new(context, None), HashMap::new());
        for function in graph.functions().iter().filter_map(|function| function.cast::<FuncOp>(rw)) {
            let moved: Vec<_> =
                function.signature(rw).results(rw).iter().copied().filter(|&ty| AnyMemRef::accepts(ty, rw)).collect();
            let is_ours = self.takes_public_functions || function.symbol_visibility(rw) != Visibility::Public;
            // What defines a declaration would not know of the change.
            if !moved.is_empty() && is_ours && function.entry(rw).is_some() && !graph.is_address_taken(function) {
                changed.insert(Op::from(function), moved);
            }
        }
        let is_changed =
            |call: &CallOp| call.lookup_symbol(rw, call.callee(rw)).is_some_and(|callee| changed.contains_key(&callee));
        module
            .walk_of::<CallOp>(rw)
            .filter(is_changed)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|call| change_call(rw, call))?;
        for &function in graph.functions() {
            if let Some(moved) = changed.get(&Op::from(function)) {
                let function = function.expect_cast(rw);
                self.change_body(rw, function, moved);
                self.change_signature(rw, function);
            }
        }
        Ok(())
    }
}
