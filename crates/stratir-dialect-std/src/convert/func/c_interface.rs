//! The second form of a function with `llvm.emit_c_interface`.
//!
//! It takes descriptors by address, and returns a struct through a first argument. It calls a function that is defined
//! here, and is called by one that is only declared.

use stratir::builtin::{ArrayAttr, DictionaryAttr, StringAttr};
use stratir::convert::Converter;
use stratir::prelude::*;

use super::passing::{Convention, dictionaries, listed, rewritten};
use super::signature;
use crate::convert::emit::{Emit, pointer_type};
use crate::llvm::{self, Linkage};

/// `argument_attributes` are those that the function had before it was lowered.
pub(super) fn add(
    rw: &mut Converter<'_>,
    function: llvm::FuncOp,
    name: StringAttr,
    convention: &Convention,
    argument_attributes: Option<Attribute>,
) -> Rewrite {
    let (pointer, result) = (pointer_type(rw), convention.result_type(rw));
    let stored = result.filter(|ty| ty.is::<llvm::StructType>(rw));
    let returned = result.filter(|_| stored.is_none());
    let inputs = convention.arguments.iter().map(|passed| if passed.is_split() { pointer } else { passed.ty });
    let inputs: Vec<_> = stored.map(|_| pointer).into_iter().chain(inputs).collect();
    let builder = llvm::FuncOp::build(name, signature(rw, returned, inputs.clone(), false)?)
        .arg_attrs(attributes(rw, convention, argument_attributes, stored.is_some()))
        .res_attrs(function.res_attrs(rw).filter(|_| stored.is_none()));
    // Each object that has a copy of the function has one of its interface, and C may call any.
    let linkage = match function.linkage(rw) {
        _ if function.body(rw).is_empty(rw) => Linkage::External,
        Linkage::Linkonce | Linkage::Weak => Linkage::Weak,
        Linkage::LinkonceOdr | Linkage::WeakOdr => Linkage::WeakOdr,
        _ => Linkage::External,
    };
    rw.set_insertion_point(InsertPoint::After(function.into()));
    let interface = rw.create(builder.linkage(linkage));
    let results = if function.body(rw).is_empty(rw) {
        call_interface(rw, function, interface, convention, stored)
    } else {
        let body = interface.body(rw);
        let given = rw.create_block(body, inputs).arguments(rw).to_vec();
        call_function(rw, function, convention, &given, stored)
    };
    rw.effect::<llvm::ReturnOp>(&results);
    Ok(())
}

/// LLVM's attributes say how a value is passed, so they stay with each one that is passed as it was.
fn attributes(rw: &Converter<'_>, convention: &Convention, old: Option<Attribute>, stores: bool) -> Option<ArrayAttr> {
    let own = convention.arguments.iter().zip(dictionaries(rw, old, convention.arguments.len()));
    let own = own.map(|(passed, own)| {
        rewritten(rw, own, |name| {
            !(passed.is_split() && name.starts_with("llvm.") || stores && name == "llvm.returned")
        })
    });
    listed(rw, stores.then(|| DictionaryAttr::new(rw, []).into()).into_iter().chain(own).collect())
}

fn call(rw: &mut Converter<'_>, callee: llvm::FuncOp, arguments: Vec<Value>) -> Vec<Value> {
    let builder =
        llvm::CallOp::to(rw, callee, arguments).arg_attrs(callee.arg_attrs(rw)).res_attrs(callee.res_attrs(rw));
    rw.create(builder).results(rw).to_vec()
}

/// Gives a declared function a body that calls its interface, and returns what that body should.
fn call_interface(
    rw: &mut Converter<'_>,
    function: llvm::FuncOp,
    interface: llvm::FuncOp,
    convention: &Convention,
    stored: Option<Type>,
) -> Vec<Value> {
    function.set_linkage(rw, Linkage::Private);
    let (body, location) = (function.body(rw), rw.location());
    let entry = rw.create_block(body, []);
    let place = stored.map(|ty| {
        let one = rw.index(1);
        rw.alloca(ty, one, None)
    });
    let mut arguments: Vec<_> = place.into_iter().collect();
    for passed in &convention.arguments {
        let value = passed.receive(rw, entry, location);
        arguments.push(if passed.is_split() { rw.spill(value) } else { value });
    }
    let results = call(rw, interface, arguments);
    place.zip(stored).map_or(results, |(place, ty)| vec![rw.emit::<llvm::LoadOp>(&[place], ty)])
}

/// Calls the function with the arguments `given` to its interface, and returns what the interface should.
fn call_function(
    rw: &mut Converter<'_>,
    function: llvm::FuncOp,
    convention: &Convention,
    given: &[Value],
    stored: Option<Type>,
) -> Vec<Value> {
    let mut arguments = Vec::new();
    for (passed, &value) in convention.arguments.iter().zip(&given[usize::from(stored.is_some())..]) {
        let value = if passed.is_split() { rw.emit::<llvm::LoadOp>(&[value], passed.ty) } else { value };
        arguments.extend(passed.split(rw, value));
    }
    let mut results = call(rw, function, arguments);
    if stored.is_some() {
        rw.effect::<llvm::StoreOp>(&[results.remove(0), given[0]]);
    }
    results
}
