//! How `inline` sees functions, calls and the ops that depend on their function.

use stratir::DialectId;
use stratir::analysis::DataLayout;
use stratir::builtin::{DenseArrayAttr, DictionaryAttr, FusedLoc, IntegerAttr, IntegerType, StringAttr, TypeAttr};
use stratir::prelude::*;

use super::passthrough::{call_has, passes_through, passthrough};
use super::{AddressOfOp, AllocaOp, CallIntrinsicOp, CallOp, ConstantOp, DbgDeclareOp, DbgLabelOp, DbgValueOp};
use super::{DefaultPointer, DiSubprogramAttr, FuncOp, InvokeOp, LandingpadOp, LifetimeEndOp, LifetimeStartOp, Llvm};
use super::{GepOp, InlineAsmOp, PtrToIntOp, TailCallKind, VaStartOp, ZeroOp};
use super::{LoopAnnotationAttr, MemcpyOp, NoAliasScopeDeclOp, ResumeOp, StackRestoreOp, StackSaveOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<InlinedFunction>().attach::<InlinedCall>().attach::<Allocation>().attach::<Rules>();
}

/// The properties that change what a body means, or which instructions it may use.
const SHARED_PROPERTIES: [&str; 17] = [
    "garbageCollector",
    "target_cpu",
    "target_features",
    "vscale_range",
    "denormal_fp_math",
    "denormal_fp_math_f32",
    "fp_contract",
    "no_infs_fp_math",
    "no_nans_fp_math",
    "no_signed_zeros_fp_math",
    "arm_streaming",
    "arm_locally_streaming",
    "arm_streaming_compatible",
    "arm_in_za",
    "arm_out_za",
    "arm_inout_za",
    "arm_preserves_za",
];

/// How the names of such entries of `passthrough` start.
const SHARED_PASSTHROUGH: &[&str] = &[
    // What code means.
    "strictfp",
    "null_pointer_is_valid",
    "null-pointer-is-valid",
    "no-builtin",
    "denormal-fp-math",
    "unsafe-fp-math",
    "approx-func-fp-math",
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "nvptx-f32ftz",
    "amdgpu-ieee",
    "amdgpu-dx10-clamp",
    "aarch64_",
    // How it is checked and hardened.
    "sanitize_",
    "nosanitize_",
    "disable_sanitizer_instrumentation",
    "noprofile",
    "skipprofile",
    "use-sample-profile",
    "sign-return-address",
    "branch-protection",
    "branch-target-enforcement",
    "ptrauth-",
    "zero-call-used-regs",
    "ssp",
    "safestack",
    "shadowcallstack",
    "speculative_load_hardening",
    // How it may use the stack.
    "probe-stack",
    "stack-probe-size",
    "no-stack-arg-probe",
    "split-stack",
    "noredzone",
    "alignstack",
    "stackrealign",
    "no-realign-stack",
    // Which instructions it may use.
    "noimplicitfloat",
    "no-jump-tables",
    "mips16",
    "nomips16",
    "micromips",
    "nomicromips",
    "target-",
    "min-legal-vector-width",
    "use-soft-float",
];

/// How the names of the intrinsics that look at their function's frame start, after `llvm.`.
const FRAME_INTRINSICS: &[&str] = &[
    "localaddress",
    "stackaddress",
    "stackprotector",
    "gcroot",
    "seh.",
    "swift.async.context.addr",
    "experimental.convergence.entry",
    "experimental.guard",
    "va_start",
    "localescape",
    "returnaddress",
    "addressofreturnaddress",
    "frameaddress",
    "sponentry",
    "icall.branch.funnel",
    "experimental.deoptimize",
    "coro.",
    "eh.",
];

fn have_same_target(ir: &Ir, caller: Op, callee: Op) -> bool {
    let shared = |function| {
        passthrough(ir, function).filter(|(name, _)| SHARED_PASSTHROUGH.iter().any(|start| name.starts_with(start)))
    };
    let personality = callee.attribute(ir, "personality");
    SHARED_PROPERTIES.iter().all(|name| caller.attribute(ir, name) == callee.attribute(ir, name))
        && shared(caller).count() == shared(callee).count()
        && shared(caller).all(|entry| shared(callee).any(|other| other == entry))
        && (personality.is_none() || personality == caller.attribute(ir, "personality"))
}

fn has_subprogram(ir: &Ir, function: AnyFunction) -> bool {
    let metadata = function.location(ir).cast::<FusedLoc>(ir).and_then(|fused| fused.metadata(ir));
    metadata.is_some_and(|metadata| metadata.is::<DiSubprogramAttr>(ir))
}

fn preference(never: bool, always: bool, hint: bool) -> InlinePreference {
    match (never, always, hint) {
        (true, ..) => InlinePreference::Never,
        (_, true, _) => InlinePreference::Always,
        (.., true) => InlinePreference::Hint,
        _ => InlinePreference::Neutral,
    }
}

#[model(op, implements(InlinableFunction))]
struct InlinedFunction(FuncOp);

impl InlinableFunction for InlinedFunction {
    fn function_preference(self, ir: &Ir) -> InlinePreference {
        let never = self.0.no_inline(ir) || passes_through(ir, self.0, &["noinline"]);
        preference(never, self.0.always_inline(ir), self.0.inline_hint(ir))
    }

    fn can_give_body(self, ir: &Ir) -> bool {
        self.may_be_optimized(ir)
            && !self.0.arm_new_za(ir)
            && self.0.instrument_function_entry(ir).is_none()
            && self.0.instrument_function_exit(ir).is_none()
            && !passes_through(ir, self.0, &["returns_twice", "presplitcoroutine", "noduplicate", "hybrid_patchable"])
    }

    fn may_be_optimized(self, ir: &Ir) -> bool {
        !self.0.optimize_none(ir) && !passes_through(ir, self.0, &["naked", "optnone"])
    }
}

#[model(op, implements(InlinableCall))]
struct InlinedCall(CallOp);

/// The type of what an argument with these attributes points to, if the callee gets a copy of that.
fn copied_type(ir: &Ir, attributes: Option<DictionaryAttr>) -> Option<Type> {
    Some(attributes?.get(ir, "llvm.byval")?.cast::<TypeAttr>(ir)?.value(ir))
}

impl InlinedCall {
    fn can_pass(self, ir: &Ir, caller: AnyFunction, callee: AnyFunction, index: usize) -> bool {
        let passed = self.0.arg_attrs(ir).and_then(|all| all.items(ir).get(index)?.cast::<DictionaryAttr>(ir));
        let taken = callee.argument_attributes(ir, index);
        let is_in_call_frame = |attributes: DictionaryAttr| {
            attributes.get(ir, "llvm.inalloca").is_some() || attributes.get(ir, "llvm.preallocated").is_some()
        };
        let (copied, copied_here) = (copied_type(ir, taken), copied_type(ir, passed));
        // The copy goes in the caller's frame, which the runs of a parallel region would share.
        let can_copy = |ty| {
            self.0.parent_op(ir) == Some(caller.into())
                && DefaultPointer::accepts(self.0.operand(ir, index).ty(ir), ir)
                && DataLayout::of(ir, caller).allocation_size(ir, ty).is_some()
        };
        !passed.into_iter().chain(taken).any(is_in_call_frame)
            && (copied_here.is_none() || copied_here == copied)
            && copied.is_none_or(can_copy)
    }
}

fn constant(rewriter: &mut Rewriter<'_>, value: u64) -> Value {
    let ty = IntegerType::signless(rewriter, 64);
    rewriter.create(ConstantOp::build(IntegerAttr::from_i64(rewriter, ty, value.cast_signed()), ty)).res(rewriter)
}

/// The size of a type that depends on the target: the address of the second in an array that starts at null.
fn size_on_target(rewriter: &mut Rewriter<'_>, ty: Type, pointer: Type) -> Value {
    let null = rewriter.create(ZeroOp::build(pointer)).res(rewriter);
    let second = DenseArrayAttr::from_integers(rewriter, 32, [1]);
    let end = rewriter.create(GepOp::build(null, [], second, ty, pointer)).result(rewriter);
    let size = IntegerType::signless(rewriter, 64);
    rewriter.create(PtrToIntOp::build(end, size)).result(rewriter)
}

impl InlinableCall for InlinedCall {
    fn call_preference(self, ir: &Ir) -> InlinePreference {
        preference(self.0.no_inline(ir), self.0.always_inline(ir), self.0.inline_hint(ir))
    }

    fn accepts_body(self, ir: &Ir, caller: AnyFunction, callee: AnyFunction) -> bool {
        let (call, Some(function)) = (self.0, callee.cast::<FuncOp>(ir)) else { return false };
        call.calling_convention(ir) == function.calling_convention(ir)
            && call.var_callee_type(ir).is_none_or(|ty| ty == function.function_type(ir))
            && call.tail_call_kind(ir) != TailCallKind::MustTail
            && call.op_bundle_operands(ir).is_empty()
            // What the call forbids would be lost with it.
            && !call_has(ir, call, &["noinline", "noduplicate", "nomerge"])
            // The inlined calls need a place in the caller's subprogram.
            && (!has_subprogram(ir, caller) || call.location(ir).find_place(ir).is_some())
            && !passes_through(ir, caller, &["naked"])
            && have_same_target(ir, caller.into(), callee.into())
            && (0..call.callee_operands(ir).len()).all(|index| self.can_pass(ir, caller, callee, index))
    }

    fn prepare_arguments(self, rewriter: &mut Rewriter<'_>, caller: AnyFunction, callee: AnyFunction) {
        for index in 0..self.0.callee_operands(rewriter).len() {
            let (ir, attributes): (&Ir, _) = (rewriter, callee.argument_attributes(rewriter, index));
            let Some(ty) = copied_type(ir, attributes) else { continue };
            let (layout, source) = (DataLayout::of(ir, caller), self.0.operand(ir, index));
            let size = layout.settled_allocation_size(ir, ty);
            let promised = attributes.and_then(|all| all.get(ir, "llvm.align")?.cast::<IntegerAttr>(ir));
            let alignment = promised.and_then(|bytes| bytes.value(ir).to_u64()).max(layout.preferred_alignment(ir, ty));
            let entry = caller.body(ir).entry(ir).expect("the caller has a body");
            rewriter.before(self.0).set_insertion_point(InsertPoint::Start(entry));
            let one = constant(rewriter, 1);
            let copy = rewriter.create(AllocaOp::build(one, ty, source.ty(rewriter)).alignment(alignment));
            let copy = copy.result(rewriter);
            rewriter.before(self.0);
            let size = match size {
                Some(size) => constant(rewriter, size),
                None => size_on_target(rewriter, ty, source.ty(rewriter)),
            };
            rewriter.create(MemcpyOp::build(copy, source, size, false));
            rewriter.set_operand(self.0, index, copy);
        }
    }
}

#[model(op, implements(StackAllocation))]
struct Allocation(AllocaOp);

impl StackAllocation for Allocation {
    fn fixed_size(self, ir: &Ir, layout: &DataLayout) -> Option<u64> {
        let count = FoldContext::new(ir).int(self.0.array_size(ir)).filter(|_| !self.0.inalloca(ir))?;
        layout.allocation_size(ir, self.0.element_type(ir))?.checked_mul(count.to_u64()?)
    }

    fn free_after(self, rewriter: &mut Rewriter<'_>, call: Op) {
        let pointer = self.0.result(rewriter).ty(rewriter);
        let top = rewriter.before(call).create(StackSaveOp::build(pointer)).res(rewriter);
        rewriter.set_insertion_point(InsertPoint::After(call)).create(StackRestoreOp::build(top));
    }

    fn frees_by_region(self) -> bool {
        false
    }
}

#[model(dialect = Llvm, implements(InliningRules))]
struct Rules(DialectId);

pub(super) fn is_debug_marker(ir: &Ir, op: Op) -> bool {
    op.is::<DbgValueOp>(ir) || op.is::<DbgDeclareOp>(ir) || op.is::<DbgLabelOp>(ir)
}

fn is_frame_intrinsic(name: &str) -> bool {
    name.strip_prefix("llvm.").is_some_and(|name| FRAME_INTRINSICS.iter().any(|start| name.starts_with(start)))
}

/// Whether a call from `user` to the function of this name must stay in its function: it depends on the frame that it is
/// made from, or it may not be copied.
pub fn needs_frame(ir: &Ir, user: Op, name: StringAttr) -> bool {
    let text = name.as_str(ir);
    is_frame_intrinsic(text)
        || matches!(text.trim_start_matches('_'), "setjmp" | "sigsetjmp" | "vfork" | "getcontext")
        || user
            .lookup_symbol(ir, name)
            .is_some_and(|symbol| passes_through(ir, symbol, &["returns_twice", "noduplicate"]))
}

impl InliningRules for Rules {
    fn can_inline_op(self, ir: &Ir, op: Op) -> bool {
        if call_has(ir, op, &["noduplicate", "returns_twice"]) {
            false
        } else if let Some(call) = op.cast::<CallOp>(ir) {
            call.tail_call_kind(ir) != TailCallKind::MustTail
                && !call.callee(ir).is_some_and(|name| needs_frame(ir, op, name))
        } else if let Some(call) = op.cast::<CallIntrinsicOp>(ir) {
            !is_frame_intrinsic(call.intrin(ir).as_str(ir))
        } else if op.is::<AddressOfOp>(ir) {
            !op.symbol_references(ir).iter().any(|reference| needs_frame(ir, op, reference.root(ir)))
        } else {
            let unwinds = op.is::<InvokeOp>(ir) || op.is::<LandingpadOp>(ir) || op.is::<ResumeOp>(ir);
            !unwinds && !op.is::<VaStartOp>(ir) && !op.name(ir).starts_with("llvm.intr.coro.")
        }
    }

    fn is_free(self, ir: &Ir, op: Op) -> bool {
        is_debug_marker(ir, op) || op.is::<LifetimeStartOp>(ir) || op.is::<LifetimeEndOp>(ir)
    }

    fn adapt_inlined(self, rewriter: &mut Rewriter<'_>, op: Op, call: Op, caller: AnyFunction) {
        if op.is::<NoAliasScopeDeclOp>(rewriter) || is_debug_marker(rewriter, op) && !has_subprogram(rewriter, caller) {
            return rewriter.erase(op);
        }
        // A scope speaks of one run of the callee, and the caller can hold several.
        rewriter.remove_attribute(op, "alias_scopes");
        rewriter.remove_attribute(op, "noalias_scopes");
        // LLVM refuses a loop whose places are in another subprogram.
        if op.attribute_as::<LoopAnnotationAttr>(rewriter, "loop_annotation").is_some_and(|annotation| {
            annotation.start_loc(rewriter).is_some() || annotation.end_loc(rewriter).is_some()
        }) {
            rewriter.remove_attribute(op, "loop_annotation");
        }
        // `tail` promises not to touch the frame, which now holds the caller's allocations too.
        let is_tail =
            |op: Op| op.cast::<CallOp>(rewriter).is_some_and(|op| op.tail_call_kind(rewriter) == TailCallKind::Tail);
        let assembly = op.cast::<InlineAsmOp>(rewriter).filter(|op| op.tail_call_kind(rewriter) == TailCallKind::Tail);
        match (op.cast::<CallOp>(rewriter).filter(|_| is_tail(op)), assembly) {
            _ if is_tail(call) => {}
            (Some(inner), _) => inner.set_tail_call_kind(rewriter, TailCallKind::None),
            (_, Some(assembly)) => assembly.set_tail_call_kind(rewriter, TailCallKind::None),
            _ => {}
        }
    }
}
