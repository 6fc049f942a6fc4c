//! How each op inside a function is written.

use hashbrown::HashMap;
use stratir::OpKind;
use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::*;

use super::body::{Target, Typed};
use super::constants::Form;
use super::types::{address_space, lanes};
use super::writer::{Emit, Hole, Writer, when};
use crate::intrinsics;

type Write = Box<dyn Fn(&mut Writer<'_>, Op) + Send + Sync>;
type MakeForm = for<'a> fn(&mut Writer<'a>, Op, Type) -> Form<'a>;

pub(super) struct Rule {
    /// Writes what is between an instruction's `=` and its location.
    pub(super) write: Write,
    pub(super) kind: Kind,
    pub(super) folding: Folding,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Instruction,
    /// A debug record, whose rule writes a whole line.
    Record,
    /// It only names its block.
    Tag,
}

/// What an op is if its operands are constants.
#[derive(Clone, Copy)]
pub(super) enum Folding {
    Never,
    /// It has no operands, and is never an instruction.
    Leaf(MakeForm),
    Expression,
    /// An expression, or its operand if that has the same type.
    Cast,
    Insertion,
}

struct Rules(HashMap<OpKind, Rule>);

impl Rules {
    fn add<T: OpHandle>(&mut self, write: fn(&mut Writer<'_>, &Ir, T)) -> &mut Rule {
        let write = move |writer: &mut Writer<'_>, op: Op| {
            if let Some(op) = op.cast(writer.ir) {
                write(writer, writer.ir, op);
            }
        };
        self.insert(OpKind::of::<T>(), Box::new(write))
    }

    fn insert(&mut self, kind: OpKind, write: Write) -> &mut Rule {
        self.0.entry(kind).or_insert(Rule { write, kind: Kind::Instruction, folding: Folding::Never })
    }

    /// An op that is never an instruction.
    fn silent<T: OpHandle>(&mut self) -> &mut Rule {
        self.insert(OpKind::of::<T>(), Box::new(|_, _| {}))
    }

    fn constant<T: OpHandle>(&mut self, form: MakeForm) {
        self.silent::<T>().folding = Folding::Leaf(form);
    }
}

pub(super) fn rules(ir: &Ir) -> HashMap<OpKind, Rule> {
    let mut rules = Rules(HashMap::new());
    for add in [constants, arithmetic, casts, aggregates, memory, control, records] {
        add(&mut rules);
    }
    for intrinsic in intrinsics::all() {
        if let Some(kind) = OpKind::lookup(ir, &format!("{}{}", intrinsics::OP_PREFIX, intrinsic.op)) {
            rules.insert(kind, Box::new(move |writer, op| writer.intrinsic(op, intrinsic)));
        }
    }
    rules.0
}

fn constants(rules: &mut Rules) {
    rules.constant::<ConstantOp>(|w, op, ty| {
        op.cast::<ConstantOp>(w.ir).map_or(Form::Poison, |op| w.constant_of(op.value(w.ir), ty).form)
    });
    rules.constant::<AddressOfOp>(|w, op, _| {
        op.cast::<AddressOfOp>(w.ir).map_or(Form::Poison, |op| Form::Symbol(op.global_name(w.ir)))
    });
    rules.constant::<ZeroOp>(|_, _, _| Form::Zero);
    rules.constant::<NoneTokenOp>(|_, _, _| Form::Zero);
    rules.constant::<UndefOp>(|_, _, _| Form::Undef);
    rules.constant::<PoisonOp>(|_, _, _| Form::Poison);
    rules.constant::<DsoLocalEquivalentOp>(|_, op, _| Form::Expression(op));
    rules.constant::<BlockAddressOp>(|_, op, _| Form::Expression(op));
}

/// Adds ops that are written as a keyword, flags, and what the method `$rest` writes.
macro_rules! keyword_ops {
    ($rules:ident, $rest:ident, $flags:expr, $($op:ident = $keyword:literal),+) => {$(
        $rules.add::<$op>(|w, ir, op| {
            let flags: fn($op, &Ir) -> _ = $flags;
            emit!(w, $keyword, flags(op, ir), " ");
            w.$rest(op.into());
        });
    )+};
}

fn arithmetic(rules: &mut Rules) {
    keyword_ops!(
        rules,
        pair,
        |op, ir| op.overflow_flags(ir),
        AddOp = "add",
        SubOp = "sub",
        MulOp = "mul",
        ShlOp = "shl"
    );
    keyword_ops!(rules, pair, |op, ir| when(op.is_exact(ir), " exact"), UDivOp = "udiv", SDivOp = "sdiv");
    keyword_ops!(rules, pair, |op, ir| when(op.is_exact(ir), " exact"), LShrOp = "lshr", AShrOp = "ashr");
    keyword_ops!(rules, pair, |_, _| "", URemOp = "urem", SRemOp = "srem", AndOp = "and", XorOp = "xor");
    keyword_ops!(rules, pair, |op, ir| when(op.is_disjoint(ir), " disjoint"), OrOp = "or");
    keyword_ops!(rules, pair, |op, ir| op.fastmath_flags(ir), FAddOp = "fadd", FSubOp = "fsub", FMulOp = "fmul");
    keyword_ops!(rules, pair, |op, ir| op.fastmath_flags(ir), FDivOp = "fdiv", FRemOp = "frem");
    keyword_ops!(rules, pair, |op, ir| (" ", op.predicate(ir).keyword()), ICmpOp = "icmp");
    keyword_ops!(
        rules,
        pair,
        |op, ir| (op.fastmath_flags(ir), " ", op.predicate(ir).keyword().trim_start_matches('_')),
        FCmpOp = "fcmp"
    );
    keyword_ops!(rules, operands, |op, ir| op.fastmath_flags(ir), FNegOp = "fneg");
    keyword_ops!(
        rules,
        operands,
        |op, ir| float_flags(op.fastmath_flags(ir), op.result(ir).ty(ir), ir),
        SelectOp = "select"
    );
    keyword_ops!(rules, operands, |_, _| "", FreezeOp = "freeze");
}

fn casts(rules: &mut Rules) {
    keyword_ops!(rules, cast, |_, _| "", BitcastOp = "bitcast", SExtOp = "sext");
    rules.add::<AddrSpaceCastOp>(|w, ir, op| {
        emit!(w, if op.input(ir).ty(ir) == op.result(ir).ty(ir) { "bitcast " } else { "addrspacecast " });
        w.cast(op.into());
    });
    keyword_ops!(rules, cast, |_, _| "", PtrToIntOp = "ptrtoint", SiToFpOp = "sitofp", FpToSiOp = "fptosi");
    keyword_ops!(rules, cast, |_, _| "", FpToUiOp = "fptoui", FpExtOp = "fpext", FpTruncOp = "fptrunc");
    keyword_ops!(rules, cast, |op, ir| when(op.non_neg(ir), " nneg"), ZExtOp = "zext", UiToFpOp = "uitofp");
    keyword_ops!(rules, cast, |op, ir| op.overflow_flags(ir), TruncOp = "trunc");
    rules.add::<IntToPtrOp>(|w, ir, op| {
        emit!(w, "inttoptr ");
        w.cast(op.into());
        emit!(w, op.dereferenceable(ir));
    });
    for kind in [
        OpKind::of::<IntToPtrOp>(),
        OpKind::of::<PtrToIntOp>(),
        OpKind::of::<AddrSpaceCastOp>(),
        OpKind::of::<BitcastOp>(),
    ] {
        rules.0.entry(kind).and_modify(|rule| rule.folding = Folding::Cast);
    }
}

fn aggregates(rules: &mut Rules) {
    rules.add::<ExtractValueOp>(|w, ir, op| w.at_position("extractvalue ", op.into(), &op.position(ir)));
    rules.add::<InsertValueOp>(|w, ir, op| w.at_position("insertvalue ", op.into(), &op.position(ir))).folding =
        Folding::Insertion;
    keyword_ops!(rules, operands, |_, _| "", ExtractElementOp = "extractelement", InsertElementOp = "insertelement");
    rules.0.entry(OpKind::of::<InsertElementOp>()).and_modify(|rule| rule.folding = Folding::Insertion);
    rules.add::<ShuffleVectorOp>(|w, ir, op| {
        let mask = op.mask(ir);
        emit!(w, "shufflevector ", Typed(op.first(ir)), ", ", Typed(op.second(ir)));
        if lanes(op.result(ir).ty(ir), ir).is_some_and(|(_, is_scalable)| is_scalable) {
            let value = if mask.iter().all(|&lane| lane < 0) { "poison" } else { "zeroinitializer" };
            return emit!(w, ", <vscale x ", mask.len(), " x i32> ", value);
        }
        emit!(w, ", <", mask.len(), " x i32> <");
        w.list(mask, |w, lane| if lane < 0 { emit!(w, "i32 poison") } else { emit!(w, "i32 ", lane) });
        emit!(w, ">");
    });
}

/// What an op says about the memory that it accesses.
macro_rules! aliasing {
    ($op:ident, $ir:ident) => {
        $crate::export::instructions::Aliasing([
            $op.tbaa($ir),
            $op.alias_scopes($ir),
            $op.noalias_scopes($ir),
            $op.access_groups($ir),
        ])
    };
}
pub(super) use aliasing;

fn memory(rules: &mut Rules) {
    rules.add::<GepOp>(|w, _, op| w.element_pointer(op, "")).folding = Folding::Expression;
    rules.add::<AllocaOp>(|w, ir, op| {
        let space = op.result(ir).ty(ir).cast::<PointerType>(ir).map_or(0, |pointer| pointer.address_space(ir));
        emit!(w, "alloca ", when(op.inalloca(ir), "inalloca "), op.element_type(ir), ", ", Typed(op.array_size(ir)));
        emit!(w, Align(op.alignment(ir)), when(space != 0, (",", address_space(space))));
    });
    rules.add::<LoadOp>(|w, ir, op| {
        let ordering = op.ordering(ir);
        emit!(w, "load ", access_kind(ordering, op.is_volatile(ir)), op.result(ir).ty(ir), ", ", Typed(op.address(ir)));
        emit!(w, scope(op.syncscope(ir)), ordering, Align(op.alignment(ir)), aliasing!(op, ir));
        emit!(w, when(op.nontemporal(ir), NONTEMPORAL), when(op.invariant(ir), ", !invariant.load !{}"));
        emit!(w, when(op.invariant_group(ir), INVARIANT_GROUP), op.dereferenceable(ir));
    });
    rules.add::<StoreOp>(|w, ir, op| {
        let ordering = op.ordering(ir);
        emit!(w, "store ", access_kind(ordering, op.is_volatile(ir)), Typed(op.value(ir)), ", ", Typed(op.address(ir)));
        emit!(w, scope(op.syncscope(ir)), ordering, Align(op.alignment(ir)), aliasing!(op, ir));
        emit!(w, when(op.nontemporal(ir), NONTEMPORAL), when(op.invariant_group(ir), INVARIANT_GROUP));
    });
    rules.add::<AtomicRmwOp>(|w, ir, op| {
        let operation = op.operation(ir).keyword().trim_start_matches('_');
        emit!(w, "atomicrmw ", when(op.is_volatile(ir), "volatile "), operation, " ");
        w.operands(op.into());
        emit!(w, scope(op.syncscope(ir)), op.ordering(ir), Align(op.alignment(ir)), aliasing!(op, ir));
    });
    rules.add::<CmpXchgOp>(|w, ir, op| {
        emit!(w, "cmpxchg ", when(op.weak(ir), "weak "), when(op.is_volatile(ir), "volatile "));
        w.operands(op.into());
        emit!(w, scope(op.syncscope(ir)), op.success_ordering(ir), op.failure_ordering(ir));
        emit!(w, Align(op.alignment(ir)), aliasing!(op, ir));
    });
    rules.add::<FenceOp>(|w, ir, op| emit!(w, "fence", scope(op.syncscope(ir)), op.ordering(ir)));
    rules.add::<VaArgOp>(|w, ir, op| emit!(w, "va_arg ", Typed(op.list(ir)), ", ", op.result(ir).ty(ir)));
}

fn control(rules: &mut Rules) {
    rules.add::<BrOp>(|w, ir, op| emit!(w, "br ", Target(op.into(), 0), op.loop_annotation(ir).map(Hole::Loop)));
    rules.add::<CondBrOp>(|w, ir, op| {
        emit!(w, "br ", Typed(op.condition(ir)), ", ", Target(op.into(), 0), ", ", Target(op.into(), 1));
        emit!(w, op.branch_weights(ir).map(Weights), op.loop_annotation(ir).map(Hole::Loop));
    });
    rules.add::<SwitchOp>(|w, ir, op| {
        let ty = op.value(ir).ty(ir);
        emit!(w, "switch ", Typed(op.value(ir)), ", ", Target(op.into(), 0), " [");
        for (case, index) in op.cases(ir).zip(1..) {
            emit!(w, "\n    ", ty, " ", &case, ", ", Target(op.into(), index));
        }
        emit!(w, "\n  ]", op.branch_weights(ir).map(Weights));
    });
    rules.add::<IndirectBrOp>(|w, ir, op| {
        emit!(w, "indirectbr ", Typed(op.address(ir)), ", [");
        w.list(0..op.successors(ir).len(), |w, index| emit!(w, Target(op.into(), index)));
        emit!(w, "]");
    });
    rules.add::<ReturnOp>(|w, ir, op| match op.arg(ir).filter(|value| !value.ty(ir).is::<VoidType>(ir)) {
        Some(value) => emit!(w, "ret ", Typed(value)),
        None => emit!(w, "ret void"),
    });
    rules.add::<UnreachableOp>(|w, _, _| emit!(w, "unreachable"));
    rules.add::<ResumeOp>(|w, ir, op| emit!(w, "resume ", Typed(op.value(ir))));
    rules.add::<LandingpadOp>(|w, ir, op| {
        emit!(w, "landingpad ", op.res(ir).ty(ir), when(op.cleanup(ir), " cleanup"));
        for clause in op.clauses(ir) {
            if w.body.constant(clause).is_none() {
                w.refuse("its clauses must be constants");
            }
            emit!(w, if clause.ty(ir).is::<ArrayType>(ir) { " filter " } else { " catch " }, Typed(clause));
        }
    });
    rules.add::<CallOp>(|w, _, op| w.call(op));
    rules.add::<InvokeOp>(|w, _, op| w.invoke(op));
    rules.add::<CallIntrinsicOp>(|w, _, op| w.named_intrinsic(op));
    rules.add::<InlineAsmOp>(|w, _, op| w.inline_asm(op));
    rules.silent::<BlockTagOp>().kind = Kind::Tag;
}

fn records(rules: &mut Rules) {
    fn rest(op: Op, ir: &Ir, subject: impl Into<Attribute>, expression: Option<DiExpressionAttr>) -> Hole {
        Hole::Record { subject: subject.into(), expression, location: op.location(ir) }
    }
    let declare = rules.add::<DbgDeclareOp>(|w, ir, op| {
        let rest = rest(op.into(), ir, op.var_info(ir), Some(op.location_expr(ir)));
        emit!(w, "    #dbg_declare(", Typed(op.addr(ir)), ", ", rest);
    });
    declare.kind = Kind::Record;
    let value = rules.add::<DbgValueOp>(|w, ir, op| {
        let rest = rest(op.into(), ir, op.var_info(ir), Some(op.location_expr(ir)));
        emit!(w, "    #dbg_value(", Typed(op.value(ir)), ", ", rest);
    });
    value.kind = Kind::Record;
    let label =
        rules.add::<DbgLabelOp>(|w, ir, op| emit!(w, "    #dbg_label(", rest(op.into(), ir, op.label(ir), None)));
    label.kind = Kind::Record;
}

impl Writer<'_> {
    /// Two operands of one type.
    fn pair(&mut self, op: Op) {
        emit!(self, Typed(op.operand(self.ir, 0)), ", ", op.operand(self.ir, 1));
    }

    fn operands(&mut self, op: Op) {
        self.list(op.operands(self.ir), |this, operand| emit!(this, Typed(operand)));
    }

    fn cast(&mut self, op: Op) {
        emit!(self, Typed(op.operand(self.ir, 0)), " to ", op.result_at(self.ir, 0).ty(self.ir));
    }

    fn at_position(&mut self, keyword: &str, op: Op, position: &[i64]) {
        match op.operands(self.ir).next_back() {
            // An empty position means the whole value, which LLVM cannot spell.
            Some(whole) if position.is_empty() => emit!(self, "select i1 true, ", Typed(whole), ", ", Typed(whole)),
            _ => {
                emit!(self, keyword);
                self.operands(op);
                position.iter().for_each(|&index| emit!(self, ", ", index));
            }
        }
    }

    /// `open` stands before the operands.
    pub(super) fn element_pointer(&mut self, op: GepOp, open: &str) {
        let (ir, flags) = (self.ir, op.no_wrap_flags(self.ir));
        let signed = match flags.contains(GepNoWrapFlags::INBOUNDS_FLAG) {
            true => Some("inbounds "),
            false => when(flags.contains(GepNoWrapFlags::NUSW), "nusw "),
        };
        emit!(self, "getelementptr ", signed, when(flags.contains(GepNoWrapFlags::NUW), "nuw "), open);
        emit!(self, op.element_type(ir), ", ", Typed(op.base(ir)));
        for index in op.indices(ir) {
            match index {
                GepIndex::Constant(index) => emit!(self, ", i32 ", index),
                GepIndex::Value(index) => emit!(self, ", ", Typed(index)),
            }
        }
    }
}

const NONTEMPORAL: &str = ", !nontemporal !{i32 1}";
const INVARIANT_GROUP: &str = ", !invariant.group !{}";

fn access_kind(ordering: AtomicOrdering, is_volatile: bool) -> impl Emit {
    (when(ordering != AtomicOrdering::NotAtomic, "atomic "), when(is_volatile, "volatile "))
}

fn scope(name: Option<StringAttr>) -> impl Emit {
    name.map(|name| (" syncscope(", name, ")"))
}

/// The flags, if LLVM allows them on a result of this type.
pub(super) fn float_flags(flags: FastMathFlags, mut ty: Type, context: &Context) -> Option<FastMathFlags> {
    if flags.is_empty() {
        return None;
    }
    if let Some(structure) = ty.cast::<StructType>(context).filter(|structure| structure.name(context).is_none()) {
        let fields = structure.fields(context);
        ty = *fields.first().filter(|&first| fields.iter().all(|field| field == first))?;
    } else {
        while let Some(array) = ty.cast::<ArrayType>(context) {
            ty = array.element_type(context);
        }
    }
    when(is_compatible_float(ty.element_or_self(context), context), flags)
}

impl Emit for FastMathFlags {
    fn emit(self, writer: &mut Writer<'_>) {
        if self == Self::FAST {
            return emit!(writer, " fast");
        }
        let names = [" nnan", " ninf", " nsz", " arcp", " contract", " afn", " reassoc"];
        names.into_iter().zip(0..).for_each(|(name, bit)| emit!(writer, when(self.bits() >> bit & 1 != 0, name)));
    }
}

impl Emit for OverflowFlags {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, when(self.contains(Self::NUW), " nuw"), when(self.contains(Self::NSW), " nsw"));
    }
}

impl Emit for AtomicOrdering {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, when(self != Self::NotAtomic, (" ", self.keyword())));
    }
}

impl Emit for DereferenceableAttr {
    fn emit(self, writer: &mut Writer<'_>) {
        let or_null = when(self.may_be_null(writer.ir), "_or_null");
        emit!(writer, ", !dereferenceable", or_null, " !{i64 ", self.bytes(writer.ir), "}");
    }
}

/// An alignment in bytes, which is checked.
pub(super) struct Bytes(pub(super) u64);

impl Emit for Bytes {
    fn emit(self, writer: &mut Writer<'_>) {
        if !self.0.is_power_of_two() || self.0 > 1 << 32 {
            writer.refuse(format_args!("the alignment {} is not a power of two up to 2^32", self.0));
        }
        emit!(writer, self.0);
    }
}

/// An alignment after a comma. Zero means none.
pub(super) struct Align(pub(super) Option<u64>);

impl Emit for Align {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, self.0.filter(|&bytes| bytes != 0).map(|bytes| (", align ", Bytes(bytes))));
    }
}

pub(super) struct Weights(pub(super) Vec<i32>);

impl Emit for Weights {
    fn emit(self, writer: &mut Writer<'_>) {
        if !self.0.is_empty() {
            emit!(writer, ", !prof !{!\"branch_weights\"");
            self.0.into_iter().for_each(|weight| emit!(writer, ", i32 ", weight));
            emit!(writer, "}");
        }
    }
}

/// The TBAA tags, the alias scopes, the scopes that are not aliased, and the access groups.
pub(super) struct Aliasing(pub(super) [Option<ArrayAttr>; 4]);

impl Emit for Aliasing {
    fn emit(self, writer: &mut Writer<'_>) {
        let ir = writer.ir;
        let [tbaa, scopes, others, groups] = self.0.map(|list| list.filter(|list| !list.items(ir).is_empty()));
        let only = |list: ArrayAttr| if let &[only] = list.items(ir) { Some(only) } else { None };
        // LLVM takes one tag. To give none is to promise less.
        emit!(writer, tbaa.and_then(only).map(|tag| (", !tbaa ", Hole::Node(tag))));
        emit!(writer, scopes.map(|list| (", !alias.scope ", Hole::Node(list.into()))));
        emit!(writer, others.map(|list| (", !noalias ", Hole::Node(list.into()))));
        emit!(writer, groups.map(|list| (", !llvm.access.group ", Hole::Node(only(list).unwrap_or(list.into())))));
    }
}
