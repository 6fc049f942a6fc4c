//! The ops of `stablehlo` that hold or call other code.

use stratir::builtin::{DenseElementsAttr, DictionaryAttr, FlatSymbolRef, StringAttr};
use stratir::prelude::*;

use crate::ScatterAttr;
use crate::syntax::forms;
use crate::syntax::regions::{Reduce, While};
use crate::verify::{indexing, regions};

define! {
    register_return [traits(Pure, Terminator), implements(Verify), format = custom]
    /// Ends a region.
    ReturnOp "stablehlo.return", |_| Ok(()), forms::RETURN => {
        /// What the region gives.
        values: Vec<Operand>,
    }
}

define! {
    register_calls [implements(Verify), format = custom]
    /// Calls what a back end or the host provides.
    CustomCallOp "stablehlo.custom_call", |_| Ok(()), forms::CUSTOM_CALL => {
        /// The arguments.
        inputs: Vec<Operand>,
        /// What is called.
        call_target_name: Property<StringAttr>,
        /// Whether it does more than compute its results.
        has_side_effect: Option<Property<Attribute>>,
        /// Settings for the callee.
        backend_config: Option<Property<Attribute>>,
        /// The calling convention.
        api_version: Option<Property<Attribute>>,
        /// The functions that the callee may call.
        called_computations: Option<Property<Attribute>>,
        /// The order in memory of the dimensions of each argument.
        operand_layouts: Option<Property<Attribute>>,
        /// The same for each result.
        result_layouts: Option<Property<Attribute>>,
        /// The results that may take the buffers of arguments.
        output_operand_aliases: Option<Property<Attribute>>,
        /// The results.
        outputs: Vec<OpResult>,
    }
    /// A named operation, which means the same as a call of a function.
    CompositeOp "stablehlo.composite", |_| Ok(()), forms::COMPOSITE => {
        /// The arguments.
        inputs: Vec<Operand>,
        /// Its name.
        #[name = "name"]
        operation: Property<StringAttr>,
        /// Its settings.
        composite_attributes: Option<Property<DictionaryAttr>>,
        /// The function.
        decomposition: Property<FlatSymbolRef>,
        /// The version of its meaning.
        version: Option<Property<i32>>,
        /// The results.
        outputs: Vec<OpResult>,
    }
}

define! {
    register_while [traits(SingleBlock, RecursiveMemoryEffects), implements(Verify, ValueNames), format = custom]
    /// Repeats its body while a condition holds.
    WhileOp "stablehlo.while", regions::while_loop, While => {
        /// The first values.
        inputs: Vec<Operand>,
        /// The last values.
        outputs: Vec<OpResult>,
        /// Takes the values, and says whether to go on.
        cond: Region,
        /// Takes the values, and gives the next.
        body: Region,
    }
}

impl ValueNames for WhileOp {
    // The custom form names the arguments of both regions at once, so they must get the same names.
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        for block in self.regions(ir).filter_map(|region| region.entry(ir)) {
            block.arguments(ir).for_each(|argument| hints.name(argument, "iterArg"));
        }
    }
}

define! {
    register_reduce [traits(SingleBlock, RecursiveMemoryEffects), implements(Verify), same_operand_sizes, format = custom]
    /// Combines the elements along some dimensions.
    ReduceOp "stablehlo.reduce", regions::reduce, Reduce => {
        /// The tensors, of one shape.
        inputs: Vec<Operand>,
        /// What each reduction starts from.
        init_values: Vec<Operand>,
        /// Those dimensions.
        dimensions: Property<Vec<i64>>,
        /// The results.
        outputs: Vec<OpResult>,
        /// Takes the elements so far and then the new ones, and combines them.
        body: Region,
    }
}

define! {
    register_listed [traits(SingleBlock, RecursiveMemoryEffects), implements(Verify), same_operand_sizes]
    /// Combines the elements of each window.
    ReduceWindowOp "stablehlo.reduce_window", regions::reduce_window => {
        /// The tensors, of one shape.
        inputs: Vec<Operand>,
        /// What each reduction starts from.
        init_values: Vec<Operand>,
        /// The sizes of a window.
        window_dimensions: Property<Vec<i64>>,
        /// The steps between windows.
        window_strides: Option<Property<Vec<i64>>>,
        /// The steps at which the elements are spread out.
        base_dilations: Option<Property<Vec<i64>>>,
        /// The steps between a window's elements.
        window_dilations: Option<Property<Vec<i64>>>,
        /// A row for each dimension, with the padding before and after it.
        padding: Option<Property<DenseElementsAttr>>,
        /// The results.
        outputs: Vec<OpResult>,
        /// Takes the elements so far and then the new ones, and combines them.
        body: Region,
    }
    /// Combines windows of updates into tensors, at computed indices. One that is not all inside is left out.
    ScatterOp "stablehlo.scatter", indexing::scatter => {
        /// The tensors, of one shape.
        inputs: Vec<Operand>,
        /// Where the windows start.
        scatter_indices: Operand,
        /// The windows for each tensor.
        updates: Vec<Operand>,
        /// How the dimensions correspond.
        scatter_dimension_numbers: Property<ScatterAttr>,
        /// A promise, which is not used.
        indices_are_sorted: Option<Property<bool>>,
        /// Another such promise.
        unique_indices: Option<Property<bool>>,
        /// The results.
        outputs: Vec<OpResult>,
        /// Takes the elements so far and then the new ones, and combines them.
        body: Region,
    }
}

define! {
    register_generic [traits(SingleBlock, RecursiveMemoryEffects), implements(Verify)]
    /// Chooses one element in each window, and combines a value into that place of a new tensor.
    SelectAndScatterOp "stablehlo.select_and_scatter", regions::select_and_scatter => {
        /// The tensor.
        input: Operand,
        /// The value for each window.
        source: Operand,
        /// What the new tensor is filled with.
        init_value: Operand,
        /// The sizes of a window.
        window_dimensions: Option<Property<Vec<i64>>>,
        /// The steps between windows.
        window_strides: Option<Property<Vec<i64>>>,
        /// A row for each dimension, with the padding before and after it.
        padding: Option<Property<DenseElementsAttr>>,
        /// The result.
        result: OpResult,
        /// Says whether the first of two elements is chosen.
        select: Region,
        /// Combines an element of the result with a value.
        scatter: Region,
    }
    /// Sorts tensors together along a dimension. Equal elements keep their order.
    SortOp "stablehlo.sort", regions::sort => {
        /// The tensors, of one shape.
        inputs: Vec<Operand>,
        /// That dimension, which by default is the last.
        dimension: Option<Property<i64>>,
        /// Whether equal elements must keep their order.
        is_stable: Option<Property<bool>>,
        /// The results.
        outputs: Vec<OpResult>,
        /// Takes two elements of each tensor in turn, and says whether the first ones go before the second.
        comparator: Region,
    }
    /// Runs one of two regions.
    IfOp "stablehlo.if", regions::branch => {
        /// The condition.
        pred: Operand,
        /// The results.
        outputs: Vec<OpResult>,
        /// Runs if it holds.
        true_branch: Region,
        /// Runs if it does not.
        false_branch: Region,
    }
    /// Runs the region that an index names, or the last if it names none.
    CaseOp "stablehlo.case", regions::branch => {
        /// The index.
        index: Operand,
        /// The results.
        outputs: Vec<OpResult>,
        /// The regions.
        branches: Vec<Region>,
    }
}
