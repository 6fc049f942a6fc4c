//! Small functions between Rust and a module. They are written as IR, and so follow the same conventions as the module.

use std::sync::Arc;

use stratir::prelude::*;

use super::closure::{Bound, dispatch};
use super::jit::Jit;
use super::program::Program;
use super::signature::sealed::Kind;

const POINTER: &str = "!llvm.ptr";

/// The function that the C library's static part would call, how many arguments it passes on, and how many nulls it
/// adds before the module's handle.
pub(super) type Forwarding = (&'static str, usize, usize);

/// Compiles text that defines `@adapter`, and gives its program and its address.
fn load(context: &Arc<Context>, jit: Jit, text: &str) -> Result<(Program, usize)> {
    let mut ir = Ir::new(Arc::clone(context));
    let module = ir.parse(text)?;
    // SAFETY: an adapter has no constructors, and needs no library.
    let loaded = unsafe { jit.debug_info(false).quick(true).bind(&ir, module) }?;
    let address = loaded.find_function("adapter")?.1;
    Ok((loaded.into(), address))
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn lines(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|line| line + "\n").collect()
}

/// Defines `%{name}` as the address of a word of `%words`.
fn word(name: &str, index: usize) -> String {
    format!("%{name} = llvm.getelementptr %words[{index}] : ({POINTER}) -> {POINTER}, i64\n")
}

fn spelled(kind: Kind) -> String {
    match kind {
        Kind::Signed(width) | Kind::Unsigned(width) => format!("i{width}"),
        Kind::F32 => "f32".into(),
        Kind::F64 => "f64".into(),
        Kind::Pointer | Kind::Void => POINTER.into(),
    }
}

/// A function of the closure's type, which puts its arguments into words for [`dispatch`].
pub(super) fn for_closure(context: &Arc<Context>, bound: &Arc<Bound>) -> Result<(Program, usize)> {
    let (parameters, result) = (bound.closure.ty.parameters, bound.closure.ty.result);
    let types = || parameters.iter().map(|&kind| spelled(kind)).enumerate();
    let stores = lines(
        types().map(|(at, ty)| format!("{}llvm.store %a{at}, %w{at} : {ty}, {POINTER}", word(&format!("w{at}"), at))),
    );
    let extension = if matches!(result, Kind::Signed(..32)) { " {llvm.signext}" } else { "" };
    let (arrow, ending) = match spelled(result) {
        _ if result == Kind::Void => (String::new(), "llvm.return".into()),
        ty => (
            format!("-> ({ty}{extension})"),
            format!("%r = llvm.load %words : {POINTER} -> {ty}\nllvm.return %r : {ty}"),
        ),
    };
    let text = format!(
        r#"llvm.mlir.global external @bound() : i8
        llvm.func @dispatch({POINTER}, {POINTER}, {POINTER})
        llvm.func @adapter({}) {arrow} {{
          %count = llvm.mlir.constant({} : i32) : i32
          %words = llvm.alloca %count x i64 : (i32) -> {POINTER}
          {stores}
          %bound = llvm.mlir.addressof @bound : {POINTER}
          %own = llvm.mlir.constant(0 : i32) : i32
          %returned = llvm.call_intrinsic "llvm.returnaddress"(%own) : (i32) -> {POINTER}
          llvm.call @dispatch(%bound, %words, %returned) : ({POINTER}, {POINTER}, {POINTER}) -> ()
          {ending}
        }}"#,
        joined(types().map(|(at, ty)| format!("%a{at}: {ty}"))),
        parameters.len() + 1,
    );
    load(
        context,
        Jit::new().symbol("bound", Arc::as_ptr(bound).cast_mut()).symbol("dispatch", dispatch as *mut ()),
        &text,
    )
}

/// A function that calls the one at `address` with arguments from words, and puts the scalars of its result there.
/// Those are given by their positions in the result's type.
pub(super) fn for_call(
    context: &Arc<Context>,
    address: usize,
    parameters: &[Kind],
    result: Option<Type>,
    scalars: &[(Vec<u64>, Kind)],
) -> Result<(Program, usize)> {
    let types = || parameters.iter().map(|&kind| spelled(kind)).enumerate();
    let loads = lines(
        types().map(|(at, ty)| format!("{}%a{at} = llvm.load %w{at} : {POINTER} -> {ty}", word(&format!("w{at}"), at))),
    );
    // Each scalar names the result's type, which without an alias would take quadratic time.
    let alias = result.map_or(String::new(), |ty| format!("!result = {}", ty.display(context)));
    let (named, returned) = if result.is_some() { ("%r =", "!result") } else { ("", "()") };
    let stores = scalars.iter().enumerate().map(|(at, (position, kind))| {
        let (address, ty) = (word(&format!("v{at}"), at), spelled(*kind));
        match joined(position.iter().map(u64::to_string)) {
            position if position.is_empty() => format!("{address}llvm.store %r, %v{at} : {ty}, {POINTER}"),
            position => format!("{address}%r{at} = llvm.extractvalue %r[{position}] : {returned}\nllvm.store %r{at}, %v{at} : {ty}, {POINTER}"),
        }
    });
    let text = format!(
        "{alias}
        llvm.func @callee({types}) -> {returned}
        llvm.func @adapter(%words: {POINTER}) {{
          {loads}
          {named} llvm.call @callee({}) : ({types}) -> {returned}
          {}
          llvm.return
        }}",
        joined(types().map(|(at, _)| format!("%a{at}"))),
        lines(stores),
        types = joined(types().map(|(_, ty)| ty)),
    );
    load(context, Jit::new().symbol("callee", std::ptr::with_exposed_provenance_mut::<u8>(address)), &text)
}

pub(super) fn forwarding(name: &[u8]) -> Option<Forwarding> {
    let is_glibc = cfg!(all(target_os = "linux", target_env = "gnu"));
    match name {
        b"atexit" if cfg!(unix) => Some(("__cxa_atexit", 1, 1)),
        b"at_quick_exit" if is_glibc => Some(("__cxa_at_quick_exit", 1, 0)),
        b"pthread_atfork" if is_glibc => Some(("__register_atfork", 3, 0)),
        _ => None,
    }
}

pub(super) fn for_static_function(
    context: &Arc<Context>,
    (name, given, nulls): Forwarding,
    handle: usize,
) -> Result<(Program, usize)> {
    let arguments =
        (0..given).map(|at| format!("%a{at}")).chain((0..nulls).map(|_| "%null".into())).chain(["%handle".into()]);
    let text = format!(
        "llvm.mlir.global external @handle() : i8
        llvm.func @{name}({types}) -> i32
        llvm.func @adapter({}) -> i32 {{
          %null = llvm.mlir.zero : {POINTER}
          %handle = llvm.mlir.addressof @handle : {POINTER}
          %status = llvm.call @{name}({}) : ({types}) -> i32
          llvm.return %status : i32
        }}",
        joined((0..given).map(|at| format!("%a{at}: {POINTER}"))),
        joined(arguments),
        types = joined((0..=given + nulls).map(|_| POINTER.into())),
    );
    load(context, Jit::new().symbol("handle", std::ptr::with_exposed_provenance_mut::<u8>(handle)), &text)
}
