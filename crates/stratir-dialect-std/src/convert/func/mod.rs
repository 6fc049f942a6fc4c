//! `func` to `llvm`. A memref argument is passed as the scalars of its descriptor, and several results as one struct.

mod c_interface;
mod passing;

use stratir::OpKind;
use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, MemRefType, StringAttr, TypeAttr, UnrankedMemRefType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use self::passing::Convention;
use super::cf::convert_if_unreached;
use super::emit::{Emit, Lowered, check_attributes, lowered_name, rule, void_type};
use super::memref::Unranked;
use super::options::Settings;
use crate::{func, llvm, memref};

/// Marks one function whose memrefs are passed as bare pointers.
const BARE_POINTERS: &str = "llvm.bareptr";

/// The properties of an `llvm.call` that follow from the lowering, whatever attributes the old call has.
const OWN_PROPERTIES: [&str; 7] =
    ["callee", "arg_attrs", "res_attrs", "var_callee_type", "operandSegmentSizes", "op_bundle_sizes", "op_bundle_tags"];

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    conversion.add(move |op, rw| lower_function(op, rw, settings));
    rule(conversion, move |rw, op, operands, _| lower_return(rw, op, operands, settings));
    rule(conversion, move |rw, op: func::CallOp, operands, _| {
        let callee = lowered_function(rw, op.into(), op.callee(rw))?;
        lower_call(rw, op.into(), Some(callee), operands, settings)
    });
    rule(conversion, move |rw, op: func::CallIndirectOp, operands, _| {
        lower_call(rw, op.into(), None, operands, settings)
    });
    rule(conversion, move |rw, op: func::ConstantOp, _, types| {
        let function = lowered_function(rw, op.into(), op.value(rw))?;
        let is_usual = is_bare(rw, function.into(), settings) == settings.has_bare_pointers;
        NoMatch::unless(is_usual, "its function takes bare pointers, which an indirect call would not pass")?;
        Ok(vec![rw.address_of(op.value(rw), types[0])])
    });
}

fn is_bare(ir: &Ir, function: Op, settings: Settings) -> bool {
    settings.has_bare_pointers || function.attribute(ir, BARE_POINTERS).is_some()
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
    function.attribute_as::<IntegerAttr>(ir, "func.varargs").is_some_and(|flag| !flag.value(ir).is_zero())
}

fn may_free(ir: &Ir, function: func::FuncOp) -> bool {
    // A callee can free only what it is given, or what was stored for it.
    let is_memref = |ty: Type| ty.is::<MemRefType>(ir) || ty.is::<UnrankedMemRefType>(ir);
    let frees = |op: Op| match op.cast::<memref::StoreOp>(ir) {
        Some(store) => is_memref(store.value(ir).ty(ir)),
        None if op.is::<memref::DeallocOp>(ir) || op.is::<memref::ReallocOp>(ir) => true,
        None => op.effects(ir).is_none() && op.region_count(ir) == 0 && op.operands(ir).types().any(is_memref),
    };
    function.attribute(ir, "arg_attrs").is_some() && function.walk(ir).any(frees)
}

/// Refuses a body that could not stay as it is in the new function.
fn check_body(rw: &Converter<'_>, body: Region, result: Option<Type>) -> Rewrite {
    // Nothing has checked an `llvm.return` against a `func.func`.
    let mut returns = body.blocks(rw).filter_map(|block| block.last_op(rw)?.cast::<llvm::ReturnOp>(rw));
    NoMatch::unless(
        returns.all(|exit| exit.operands(rw).types().eq(result)),
        "an `llvm.return` in it has another type",
    )?;
    // A `func.return` that failed over the arguments of its block would be left behind.
    for block in body.blocks(rw).skip(1).filter(|block| block.uses(rw).next().is_none()) {
        block.arguments(rw).types().try_for_each(|ty| rw.convert_type(ty).map(drop))?;
    }
    Ok(())
}

fn lower_function(op: func::FuncOp, rw: &mut Converter<'_>, settings: Settings) -> Rewrite {
    let (old, name, is_bare) = (op.signature(rw), op.sym_name(rw), is_bare(rw, op.into(), settings));
    let convention = Convention::new(rw, old.inputs(rw), old.results(rw), is_bare)?;
    let ty = signature(rw, convention.result_type(rw), convention.input_types(), is_variadic(rw, op.into()))?;
    check_attributes::<llvm::FuncOp>(rw, op.into())?;
    check_body(rw, op.body(rw), convention.result_type(rw))?;
    // C can call a function that takes bare pointers as it is.
    let has_interface = op.attribute(rw, "llvm.emit_c_interface").is_some() && !is_bare;
    let interface = has_interface.then(|| StringAttr::new(rw, [b"_mlir_ciface_", name.bytes(rw)].concat()));
    if let Some(interface) = interface {
        NoMatch::unless(op.lookup_symbol(rw, interface).is_none(), "the name of its C interface is taken")?;
        NoMatch::unless(!ty.is_variadic(rw), "a variadic function can have no C interface")?;
    }

    let arguments = convention.argument_attributes(rw, op.into(), may_free(rw, op));
    let results = convention.result_attributes(rw, op.into());
    let are_suited = all_suit(rw, arguments, ty.parameters(rw)) && all_suit(rw, results, ty.returned(rw).as_slice());
    NoMatch::unless(are_suited, "an attribute of LLVM's does not suit the type that its argument or result becomes")?;

    let mut state = llvm::FuncOp::build(name, ty).arg_attrs(arguments).res_attrs(results).into_state(rw);
    for entry in op.attributes(rw).entries(rw) {
        state = match entry.name().as_str(rw) {
            "function_type" | "func.varargs" | "arg_attrs" | "res_attrs" => state,
            key => state.attribute(rw, lowered_name(key), entry.value()),
        };
    }
    let has_memrefs = old.inputs(rw).iter().chain(old.results(rw)).any(|ty| ty.is::<MemRefType>(rw));
    if settings.keeps_source_types && has_memrefs && op.attribute(rw, llvm::SOURCE_TYPE).is_none() {
        state = state.attribute(rw, llvm::SOURCE_TYPE, TypeAttr::new(rw, old));
    }
    let argument_attributes = op.attribute(rw, "arg_attrs");
    // The old one leaves first, so that its name is never in the table twice.
    rw.detach(op);
    let new = rw.create(state).expect_cast::<llvm::FuncOp>(rw);
    rw.swap_regions(op, new);
    rw.erase(op);

    if let Some(entry) = new.body(rw).entry(rw) {
        rw.set_insertion_point(InsertPoint::Start(entry));
        for (old, passed) in entry.arguments(rw).to_vec().into_iter().zip(&convention.arguments) {
            let location = old.location(rw);
            let value = passed.receive(rw, entry, location);
            rw.replace_value(old, &[value]);
        }
        rw.erase_arguments(entry, |index| index < convention.arguments.len());
    }
    interface.map_or(Ok(()), |name| c_interface::add(rw, new, name, &convention, argument_attributes))
}

fn all_suit(context: &Context, dictionaries: Option<ArrayAttr>, types: &[Type]) -> bool {
    dictionaries.map_or(&[][..], |list| list.items(context)).iter().zip(types).all(|(own, &ty)| {
        let mut entries = own.cast::<DictionaryAttr>(context).into_iter().flat_map(|own| own.entries(context));
        entries.all(|entry| llvm::attribute_suits(context, entry.name().as_str(context), ty))
    })
}

fn lower_return(rw: &mut Converter<'_>, op: func::ReturnOp, operands: &[Value], settings: Settings) -> Lowered {
    let function = op.parent_op(rw).filter(|parent| parent.is::<llvm::FuncOp>(rw));
    let is_bare = is_bare(rw, function.ok_or("its function is not lowered")?, settings);
    let (originals, mut values): (Vec<_>, _) = (op.operands(rw).types().collect(), operands.to_vec());
    let convention = Convention::new(rw, &[], &originals, is_bare)?;
    for (value, &original) in values.iter_mut().zip(&originals) {
        if let Some(memref) = Unranked::new(rw, original, *value) {
            *value = memref.for_return(rw, op.into(), settings)?.value();
        }
    }
    convert_if_unreached(rw, op.into())?;
    let packed = convention.pack_results(rw, &values);
    rw.effect::<llvm::ReturnOp>(packed.as_slice());
    Ok(Vec::new())
}

fn lowered_function(ir: &Ir, user: Op, name: StringAttr) -> Result<llvm::FuncOp, NoMatch> {
    Ok(user
        .lookup_symbol(ir, name)
        .and_then(|symbol| symbol.cast(ir))
        .ok_or("the function that it names is not lowered")?)
}

/// With no `callee`, the first operand is the function.
fn lower_call(
    rw: &mut Converter<'_>,
    op: Op,
    callee: Option<llvm::FuncOp>,
    operands: &[Value],
    settings: Settings,
) -> Lowered {
    let (pointer, arguments) = operands.split_at(usize::from(callee.is_none()));
    let inputs: Vec<_> = op.operands(rw).types().skip(pointer.len()).collect();
    let outputs: Vec<_> = op.results(rw).types().collect();
    let is_bare = callee.map_or(settings.has_bare_pointers, |callee| is_bare(rw, callee.into(), settings));
    let convention = Convention::new(rw, &inputs, &outputs, is_bare)?;
    let mut passed = pointer.to_vec();
    for (argument, &value) in convention.arguments.iter().zip(arguments) {
        passed.extend(argument.split(rw, value));
    }
    let builder = match callee {
        Some(callee) => llvm::CallOp::to(rw, callee, passed),
        None => llvm::CallOp::build(passed),
    };
    let mut state = builder
        .result_type(convention.result_type(rw))
        .arg_attrs(convention.argument_attributes(rw, op, true))
        .res_attrs(convention.result_attributes(rw, op))
        .into_state(rw);
    for entry in op.attributes(rw).entries(rw) {
        let name = entry.name().as_str(rw);
        if OWN_PROPERTIES.contains(&name) {
            continue;
        }
        // A call cannot stay behind its callee. So what only shares a property's name is kept under another.
        state = match OpKind::of::<llvm::CallOp>().refuses_attribute(rw, name, entry.value()) {
            true => state.attribute(rw, &format!("func.{name}"), entry.value()),
            false => state.attribute(rw, name, entry.value()),
        };
    }
    let Some(packed) = rw.create(state).results(rw).get(0) else { return Ok(Vec::new()) };
    let mut values = convention.unpack_results(rw, packed);
    for (value, &original) in values.iter_mut().zip(&outputs) {
        if let Some(memref) = Unranked::new(rw, original, *value) {
            *value = memref.after_call(rw, op, settings)?.value();
        }
    }
    Ok(values)
}
