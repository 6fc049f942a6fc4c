//! Types, and the definitions of named structs.

use hashbrown::HashMap;
use stratir::builtin::{IntegerType, VectorType};
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{
    ArrayType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetExtensionType,
    TokenType, VoidType, X86AmxType, is_compatible_vector,
};

use super::writer::{Emit, Name, Writer, push_quoted, when};

const MAX_INTEGER_WIDTH: u32 = 1 << 23;

/// A type's text, which is made once by each thread.
pub(super) struct Spelling {
    text: Box<str>,
    /// If the text names a struct: the last fragment that has listed this type.
    listed_in: Option<u32>,
}

impl Emit for Type {
    fn emit(self, writer: &mut Writer<'_>) {
        if let Some(spelling) = writer.spellings.get_mut(&self) {
            writer.text.push_str(&spelling.text);
            if spelling.listed_in.as_mut().is_some_and(|last| std::mem::replace(last, writer.epoch) != writer.epoch) {
                writer.used_types.push(self);
            }
            return;
        }
        let (start, mut names_struct) = (writer.text.len(), false);
        writer.spell(self, &mut names_struct);
        writer.used_types.extend(when(names_struct, self));
        if !writer.is_stuck() {
            let spelling = Spelling { text: writer.text[start..].into(), listed_in: when(names_struct, writer.epoch) };
            writer.spellings.insert(self, spelling);
        }
    }
}

/// The keyword of a float type, and its spelling in the names of intrinsics.
fn float_names(format: FloatFormat) -> Option<(&'static str, &'static str)> {
    Some(match format.keyword() {
        "f16" => ("half", "f16"),
        "bf16" => ("bfloat", "bf16"),
        "f32" => ("float", "f32"),
        "f64" => ("double", "f64"),
        "f80" => ("x86_fp80", "f80"),
        "f128" => ("fp128", "f128"),
        _ => return None,
    })
}

fn keyword(ty: Type, context: &Context) -> Option<&'static str> {
    let others = [
        (ty.is::<VoidType>(context), "void"),
        (ty.is::<TokenType>(context), "token"),
        (ty.is::<LabelType>(context), "label"),
        (ty.is::<MetadataType>(context), "metadata"),
        (ty.is::<PpcFp128Type>(context), "ppc_fp128"),
        (ty.is::<X86AmxType>(context), "x86_amx"),
    ];
    let other = || others.into_iter().find(|other| other.0).map(|other| other.1);
    ty.float_format(context).and_then(float_names).map(|names| names.0).or_else(other)
}

/// The number of lanes of a vector, and whether it is scalable.
pub(super) fn lanes(ty: Type, context: &Context) -> Option<(u64, bool)> {
    let vector = ty.cast::<VectorType>(context).filter(|_| is_compatible_vector(ty, context))?;
    Some((*vector.shape(context).first()? as u64, vector.is_scalable(context)))
}

/// The number of members of an array, a struct or a vector.
pub(super) fn member_count(ty: Type, context: &Context) -> Option<u64> {
    (ty.cast::<ArrayType>(context).map(|array| array.length(context)))
        .or_else(|| Some(ty.cast::<StructType>(context)?.fields(context).len() as u64))
        .or_else(|| Some(lanes(ty, context)?.0))
}

/// The type of a member, whose index is less than [`member_count`].
pub(super) fn member_type(ty: Type, index: u64, context: &Context) -> Type {
    match (ty.cast::<ArrayType>(context), ty.cast::<StructType>(context)) {
        (Some(array), _) => array.element_type(context),
        (_, Some(structure)) => structure.fields(context)[index as usize],
        _ => ty.element_or_self(context),
    }
}

/// The types that are directly in a type.
fn parts(ty: Type, context: &Context) -> Vec<Type> {
    if let Some(structure) = ty.cast::<StructType>(context) {
        structure.fields(context).to_vec()
    } else if let Some(function) = ty.cast::<FunctionType>(context) {
        [&[function.result(context)], function.parameters(context)].concat()
    } else if let Some(target) = ty.cast::<TargetExtensionType>(context) {
        target.type_parameters(context).to_vec()
    } else {
        ty.cast::<ArrayType>(context).map(|array| array.element_type(context)).into_iter().collect()
    }
}

impl Writer<'_> {
    fn spell(&mut self, ty: Type, names_struct: &mut bool) {
        let ir = self.ir;
        if self.is_stuck() {
            return;
        }
        let mut nested = |this: &mut Self, ty: Type| with_stack(|| this.spell(ty, names_struct));
        if let Some(integer) = ty.cast::<IntegerType>(ir)
            && (1..=MAX_INTEGER_WIDTH).contains(&integer.width(ir))
        {
            emit!(self, "i", integer.width(ir));
        } else if let Some(pointer) = ty.cast::<PointerType>(ir) {
            emit!(self, "ptr", address_space(pointer.address_space(ir)));
        } else if let Some(array) = ty.cast::<ArrayType>(ir) {
            emit!(self, "[", array.length(ir), " x ");
            nested(self, array.element_type(ir));
            emit!(self, "]");
        } else if let Some((count, is_scalable)) = lanes(ty, ir) {
            emit!(self, "<", when(is_scalable, "vscale x "), count, " x ");
            nested(self, ty.element_or_self(ir));
            emit!(self, ">");
        } else if let Some(structure) = ty.cast::<StructType>(ir) {
            match structure.name(ir) {
                Some(name) => {
                    *names_struct = true;
                    emit!(self, Name("%", name));
                }
                None => self.spell_fields(structure, names_struct),
            }
        } else if let Some(function) = ty.cast::<FunctionType>(ir) {
            nested(self, function.result(ir));
            emit!(self, " (");
            self.list(function.parameters(ir).iter().copied(), nested);
            emit!(self, ellipsis(function, ir), ")");
        } else if let Some(target) = ty.cast::<TargetExtensionType>(ir) {
            emit!(self, "target(");
            push_quoted(&mut self.text, target.name(ir).as_bytes());
            for &parameter in target.type_parameters(ir) {
                emit!(self, ", ");
                nested(self, parameter);
            }
            target.integer_parameters(ir).iter().for_each(|&parameter| emit!(self, ", ", parameter));
            emit!(self, ")");
        } else if let Some(keyword) = keyword(ty, ir) {
            emit!(self, keyword);
        } else {
            self.refuse(format_args!("LLVM has no type like {}", ty.display(ir)));
        }
    }

    fn spell_fields(&mut self, structure: StructType, names_struct: &mut bool) {
        let (fields, is_packed) = (structure.fields(self.ir), structure.is_packed(self.ir));
        emit!(self, when(is_packed, "<"), "{", when(!fields.is_empty(), " "));
        self.list(fields, |this, &field| with_stack(|| this.spell(field, names_struct)));
        emit!(self, when(!fields.is_empty(), " "), "}", when(is_packed, ">"));
    }

    /// Writes the definition of each named struct in `ty` that is not yet in `seen`.
    pub(super) fn define_structs(&mut self, ty: Type, seen: &mut HashMap<Type, bool>) {
        let ir = self.ir;
        match seen.get(&ty) {
            Some(true) => return,
            Some(false) => return self.refuse(format_args!("the type {} holds itself", ty.display(ir))),
            None => seen.insert(ty, false),
        };
        parts(ty, ir).into_iter().for_each(|part| with_stack(|| self.define_structs(part, seen)));
        seen.insert(ty, true);
        if let Some(structure) = ty.cast::<StructType>(ir)
            && let Some(name) = structure.name(ir)
        {
            emit!(self, Name("%", name), " = type ");
            if structure.is_opaque(ir) {
                emit!(self, "opaque")
            } else {
                self.spell_fields(structure, &mut false)
            }
            emit!(self, "\n");
        }
    }

    /// Writes a type as it is spelled in the name of an intrinsic.
    pub(super) fn mangle(&mut self, ty: Type) {
        let ir = self.ir;
        let mangle_parts =
            |this: &mut Self| parts(ty, ir).into_iter().for_each(|part| with_stack(|| this.mangle(part)));
        if self.is_stuck() {
        } else if let Some(pointer) = ty.cast::<PointerType>(ir) {
            emit!(self, "p", pointer.address_space(ir));
        } else if let Some((_, name)) = ty.float_format(ir).and_then(float_names) {
            emit!(self, name);
        } else if let Some((count, is_scalable)) = lanes(ty, ir) {
            emit!(self, when(is_scalable, "nx"), "v", count);
            self.mangle(ty.element_or_self(ir));
        } else if let Some(array) = ty.cast::<ArrayType>(ir) {
            emit!(self, "a", array.length(ir));
            mangle_parts(self);
        } else if let Some(structure) = ty.cast::<StructType>(ir) {
            match structure.name(ir) {
                Some(name) => emit!(self, "s_", name.as_str(ir)),
                None => {
                    emit!(self, "sl_");
                    mangle_parts(self);
                }
            }
            emit!(self, "s");
        } else if ty.is::<PpcFp128Type>(ir) {
            emit!(self, "ppcf128");
        } else {
            // An integer; for anything rarer, any text that tells it apart will do, since LLVM's parser renames it.
            emit!(self, ty);
        }
    }
}

pub(super) fn address_space(space: u32) -> impl Emit {
    when(space != 0, (" addrspace(", space, ")"))
}

/// What follows the parameters of a function.
pub(super) fn ellipsis(function: FunctionType, context: &Context) -> &'static str {
    match (function.is_variadic(context), function.parameters(context)) {
        (false, _) => "",
        (true, []) => "...",
        (true, _) => ", ...",
    }
}
