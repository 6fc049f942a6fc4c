//! `func` to `llvm`. A memref argument is passed as the scalars of its descriptor, and several results as one struct.

use stratir::builtin::{ArrayAttr, DictionaryAttr, MemRefType, StringAttr, UnrankedMemRefType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::cf::convert_if_unreached;
use super::emit::{Emit, Lowered, call_library, int_type, pointer_type, rule, struct_type, void_type};
use crate::func;
use crate::llvm::{self, Linkage};

pub(super) fn add(_: &Context, conversion: &mut Conversion) {
    conversion.add(lower_function);
    rule(conversion, lower_return);
    rule(conversion, |rw, op: func::CallOp, operands, types| lower_call(rw, op.into(), operands, types));
    rule(conversion, |rw, op: func::CallIndirectOp, operands, types| lower_call(rw, op.into(), operands, types));
    rule(conversion, |rw, op: func::ConstantOp, _, types| {
        lowered_function(rw, op.into(), op.value(rw))?;
        Ok(vec![rw.address_of(op.value(rw), types[0])])
    });
}

/// One argument of a function before the lowering.
struct Parameter {
    ty: Type,
    /// For a memref: the position and type of each scalar in its descriptor.
    fields: Vec<(Vec<i64>, Type)>,
}

impl Parameter {
    fn new(rw: &Converter<'_>, original: Type) -> Result<Self, NoMatch> {
        let (ty, mut fields) = (rw.convert_type(original)?, Vec::new());
        let is_memref = original.is::<MemRefType>(rw) || original.is::<UnrankedMemRefType>(rw);
        if let Some(descriptor) = ty.cast::<llvm::StructType>(rw).filter(|_| is_memref) {
            for (at, &field) in (0..).zip(descriptor.fields(rw)) {
                match field.cast::<llvm::ArrayType>(rw) {
                    Some(list) => {
                        fields.extend((0..list.length(rw) as i64).map(|dim| (vec![at, dim], list.element_type(rw))))
                    }
                    None => fields.push((vec![at], field)),
                }
            }
        }
        Ok(Self { ty, fields })
    }

    fn is_split(&self) -> bool {
        !self.fields.is_empty()
    }

    fn passed_types(&self) -> Vec<Type> {
        if self.is_split() { self.fields.iter().map(|field| field.1).collect() } else { vec![self.ty] }
    }

    fn split(&self, rw: &mut Converter<'_>, value: Value) -> Vec<Value> {
        if !self.is_split() {
            return vec![value];
        }
        self.fields.iter().map(|(position, ty)| rw.extract(value, position, *ty)).collect()
    }

    /// Adds the passed values to a block's arguments, and puts them back together.
    fn receive(&self, rw: &mut Converter<'_>, block: Block, location: Location) -> Value {
        let parts: Vec<_> = self.passed_types().into_iter().map(|ty| rw.add_argument(block, ty, location)).collect();
        if !self.is_split() {
            return parts[0];
        }
        let empty = rw.emit::<llvm::PoisonOp>(&[], self.ty);
        self.fields.iter().zip(parts).fold(empty, |whole, ((position, _), part)| rw.insert(whole, position, part))
    }
}

fn packed_type(context: &Context, results: &[Type]) -> Option<Type> {
    if results.len() > 1 { Some(struct_type(context, results)) } else { results.first().copied() }
}

fn signature(
    context: &Context,
    result: Option<Type>,
    inputs: Vec<Type>,
    is_variadic: bool,
) -> Result<llvm::FunctionType, NoMatch> {
    let result = result.unwrap_or_else(|| void_type(context));
    Ok(llvm::FunctionType::try_new(context, result, inputs, is_variadic)
        .map_err(|_| "LLVM cannot pass one of its types")?)
}

fn is_variadic(ir: &Ir, function: Op) -> bool {
    function
        .attribute_as::<stratir::builtin::IntegerAttr>(ir, "func.varargs")
        .is_some_and(|flag| !flag.value(ir).is_zero())
}

fn lower_function(op: func::FuncOp, rw: &mut Converter<'_>) -> Rewrite {
    let (old, name) = (op.signature(rw), op.sym_name(rw));
    let parameters = old.inputs(rw).iter().map(|&ty| Parameter::new(rw, ty)).collect::<Result<Vec<_>, _>>()?;
    let results = old.results(rw).iter().map(|&ty| rw.convert_type(ty)).collect::<Result<Vec<_>, _>>()?;
    let (result, inputs) = (packed_type(rw, &results), parameters.iter().flat_map(Parameter::passed_types).collect());
    let ty = signature(rw, result, inputs, is_variadic(rw, op.into()))?;
    // Nothing has checked an `llvm.return` against a `func.func`.
    let mut returns = op.body(rw).blocks(rw).filter_map(|block| block.last_op(rw)?.cast::<llvm::ReturnOp>(rw));
    NoMatch::unless(
        returns.all(|exit| exit.operands(rw).types().eq(result)),
        "an `llvm.return` in it has another type",
    )?;
    drop(returns);
    // A `func.return` that failed over the arguments of its block could not stay in the new function.
    for block in op.body(rw).blocks(rw).skip(1).filter(|block| block.uses(rw).next().is_none()) {
        block.arguments(rw).types().try_for_each(|ty| rw.convert_type(ty).map(drop))?;
    }
    let wrapper = op.attribute(rw, "llvm.emit_c_interface").map(|_| [b"_mlir_ciface_", name.bytes(rw)].concat());
    let wrapper = wrapper.map(|name| StringAttr::new(rw, name));
    if let Some(wrapper) = wrapper {
        NoMatch::unless(op.lookup_symbol(rw, wrapper).is_none(), "the name of its C interface is taken")?;
        NoMatch::unless(!ty.is_variadic(rw), "a variadic function can have no C interface")?;
    }

    let mut state = llvm::FuncOp::build(name, ty).no_inline(op.no_inline(rw)).into_state(rw);
    for entry in op.attributes(rw).entries(rw) {
        let (key, value) = (entry.name().as_str(rw), entry.value());
        state = match key {
            "function_type" | "no_inline" | "func.varargs" => state,
            "res_attrs" if results.len() != 1 => state,
            "arg_attrs" => state.attribute(rw, key, spread_attributes(rw, value, &parameters)),
            "llvm.linkage" => state.attribute(rw, "linkage", value),
            _ => state.attribute(rw, key, value),
        };
    }
    // The old one leaves first, so that its name is never in the table twice.
    rw.detach(op);
    let new = llvm::FuncOp::from_unchecked(rw.create(state));
    rw.swap_regions(op, new);
    rw.erase(op);

    if let Some(entry) = new.body(rw).entry(rw) {
        rw.set_insertion_point(InsertPoint::Start(entry));
        for (old, parameter) in entry.arguments(rw).to_vec().into_iter().zip(&parameters) {
            let location = old.location(rw);
            let value = parameter.receive(rw, entry, location);
            rw.replace_value(old, &[value]);
        }
        rw.erase_arguments(entry, |index| index < parameters.len());
    }
    wrapper.map_or(Ok(()), |wrapper| add_c_interface(rw, new, wrapper, &parameters, result))
}

/// The scalars of a memref get no attributes.
fn spread_attributes(context: &Context, old: Attribute, parameters: &[Parameter]) -> ArrayAttr {
    let empty: Attribute = DictionaryAttr::new(context, []).into();
    let spread = |(&own, parameter): (&Attribute, &Parameter)| {
        if parameter.is_split() { vec![empty; parameter.fields.len()] } else { vec![own] }
    };
    let items = ArrayAttr::from_unchecked(old).items(context).iter().zip(parameters).flat_map(spread);
    ArrayAttr::new(context, items.collect::<Vec<_>>())
}

/// The C interface takes descriptors by address, and returns a struct through a first argument. It calls a function
/// that is defined here, and is called by one that is only declared.
fn add_c_interface(
    rw: &mut Converter<'_>,
    function: llvm::FuncOp,
    name: StringAttr,
    parameters: &[Parameter],
    result: Option<Type>,
) -> Rewrite {
    let (pointer, location) = (pointer_type(rw), rw.location());
    let stored = result.filter(|ty| ty.is::<llvm::StructType>(rw));
    let returned = result.filter(|_| stored.is_none());
    let inputs = parameters.iter().map(|parameter| if parameter.is_split() { pointer } else { parameter.ty });
    let inputs: Vec<_> = stored.map(|_| pointer).into_iter().chain(inputs).collect();
    let ty = signature(rw, returned, inputs.clone(), false)?;
    rw.set_insertion_point(InsertPoint::After(function.into()));
    let interface = rw.create(llvm::FuncOp::build(name, ty));

    let (own_body, interface_body) = (function.body(rw), interface.body(rw));
    let mut arguments = Vec::new();
    let results = if own_body.is_empty(rw) {
        function.set_linkage(rw, Linkage::Private);
        let entry = rw.create_block(own_body, []);
        if let Some(ty) = stored {
            let one = rw.index(1);
            arguments.push(rw.alloca(ty, one, None));
        }
        for parameter in parameters {
            let value = parameter.receive(rw, entry, location);
            arguments.push(if parameter.is_split() { rw.spill(value) } else { value });
        }
        let results = rw.call(name, &arguments, returned).results(rw).to_vec();
        stored.map_or(results, |ty| vec![rw.emit::<llvm::LoadOp>(&arguments[..1], ty)])
    } else {
        let given = rw.create_block(interface_body, inputs).arguments(rw).to_vec();
        for (parameter, &value) in parameters.iter().zip(&given[usize::from(stored.is_some())..]) {
            let value = if parameter.is_split() { rw.emit::<llvm::LoadOp>(&[value], parameter.ty) } else { value };
            arguments.extend(parameter.split(rw, value));
        }
        let mut results = rw.call(function.sym_name(rw), &arguments, result).results(rw).to_vec();
        if stored.is_some() {
            rw.effect::<llvm::StoreOp>(&[results.remove(0), given[0]]);
        }
        results
    };
    rw.effect::<llvm::ReturnOp>(&results);
    Ok(())
}

/// The address and the size in bytes of the ranked descriptor behind an unranked memref.
fn inner_descriptor(rw: &mut Converter<'_>, unranked: Value) -> (Value, Value) {
    let (rank, per_dimension, fixed) = (rw.extract(unranked, &[0], int_type(rw, 64)), rw.index(16), rw.index(24));
    let varying = rw.binary::<llvm::MulOp>(rank, per_dimension);
    (rw.extract(unranked, &[1], pointer_type(rw)), rw.binary::<llvm::AddOp>(varying, fixed))
}

fn lower_return(rw: &mut Converter<'_>, op: func::ReturnOp, operands: &[Value], _: &[Type]) -> Lowered {
    NoMatch::unless(
        op.parent_op(rw).is_some_and(|parent| parent.is::<llvm::FuncOp>(rw)),
        "its function is not lowered",
    )?;
    let mut values = operands.to_vec();
    for (index, value) in values.iter_mut().enumerate() {
        // The descriptor may be on this function's stack, so it travels on the heap. The caller frees it.
        if op.operand(rw, index).ty(rw).is::<UnrankedMemRefType>(rw) {
            let ((old, size), pointer) = (inner_descriptor(rw, *value), pointer_type(rw));
            let copy = call_library(rw, op, "malloc", &[size], Some(pointer))?[0];
            rw.copy_bytes::<llvm::MemcpyOp>(copy, old, size);
            *value = rw.insert(*value, &[1], copy);
        }
    }
    convert_if_unreached(rw, op.into())?;
    if values.len() > 1 {
        let types: Vec<_> = values.iter().map(|value| value.ty(rw)).collect();
        values = vec![rw.aggregate(struct_type(rw, &types), &values)];
    }
    rw.effect::<llvm::ReturnOp>(&values);
    Ok(Vec::new())
}

fn lowered_function(ir: &Ir, user: Op, name: StringAttr) -> Result<llvm::FuncOp, NoMatch> {
    Ok(user
        .lookup_symbol(ir, name)
        .and_then(|symbol| symbol.cast(ir))
        .ok_or("the function that it names is not lowered")?)
}

fn lower_call(rw: &mut Converter<'_>, op: Op, operands: &[Value], types: &[Type]) -> Lowered {
    let mut arguments = Vec::new();
    for (index, &value) in operands.iter().enumerate() {
        arguments.extend(Parameter::new(rw, op.operand(rw, index).ty(rw))?.split(rw, value));
    }
    let (result, direct) = (packed_type(rw, types), op.cast::<func::CallOp>(rw));
    let callee = direct.map(|call| call.callee(rw));
    let variadic = callee.map(|name| lowered_function(rw, op, name)).transpose()?;
    let variadic = variadic.map(|function| function.signature(rw)).filter(|ty| ty.is_variadic(rw));
    let builder =
        llvm::CallOp::build(arguments).result_type(result).callee(callee).var_callee_type(variadic.map(Type::from));
    let mut values = rw.create(builder.no_inline(direct.is_some_and(|call| call.no_inline(rw)))).results(rw).to_vec();
    if types.len() > 1 {
        let packed = values[0];
        values = (0..).zip(types).map(|(index, &ty)| rw.extract(packed, &[index], ty)).collect();
    }
    for (index, value) in values.iter_mut().enumerate() {
        if op.result_at(rw, index).ty(rw).is::<UnrankedMemRefType>(rw) {
            let (old, size) = inner_descriptor(rw, *value);
            let copy = rw.alloca(int_type(rw, 8), size, Some(8));
            rw.copy_bytes::<llvm::MemcpyOp>(copy, old, size);
            call_library(rw, op, "free", &[old], None)?;
            *value = rw.insert(*value, &[1], copy);
        }
    }
    Ok(values)
}
