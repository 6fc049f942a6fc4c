//! How the arguments and results of a function are passed, with their attributes.

use stratir::builtin::{ArrayAttr, DictionaryAttr, MemRefType, NamedAttribute, TypeAttr, UnrankedMemRefType};
use stratir::convert::Converter;
use stratir::prelude::*;

use crate::convert::emit::{Emit, struct_type};
use crate::convert::memref::StaticLayout;
use crate::llvm;

/// The field of a descriptor that points to the elements, or in an unranked memref to the ranked descriptor.
const ELEMENTS: usize = 1;

/// What LLVM can be told about the pointer to a memref's elements.
const POINTER_FACTS: [&str; 11] = [
    "llvm.align",
    "llvm.dereferenceable",
    "llvm.dereferenceable_or_null",
    "llvm.noalias",
    "llvm.nocapture",
    "llvm.nofree",
    "llvm.nonnull",
    "llvm.noundef",
    "llvm.readnone",
    "llvm.readonly",
    "llvm.writeonly",
];

/// One argument or result of a function.
pub(super) struct Passed {
    original: Type,
    /// Its type inside the lowered function.
    pub(super) ty: Type,
    form: Form,
}

enum Form {
    Itself,
    /// The position and type of each scalar in a descriptor.
    Fields(Vec<(Vec<i64>, Type)>),
    /// Only the pointer to the elements, since the memref's type tells the rest.
    Pointer(Type, StaticLayout),
}

impl Passed {
    pub(super) fn result(rw: &Converter<'_>, original: Type, is_bare: bool) -> Result<Self, NoMatch> {
        let mut passed = Self { original, ty: rw.convert_type(original)?, form: Form::Itself };
        if let Some(descriptor) = passed.descriptor(rw).filter(|_| is_bare) {
            let layout = original.cast::<MemRefType>(rw).and_then(|memref| StaticLayout::of(rw, memref));
            let layout = layout.ok_or("a bare pointer needs a memref whose sizes, strides and offset are static")?;
            passed.form = Form::Pointer(descriptor.fields(rw)[ELEMENTS], layout);
        }
        Ok(passed)
    }

    pub(super) fn argument(rw: &Converter<'_>, original: Type, is_bare: bool) -> Result<Self, NoMatch> {
        let passed = Self::result(rw, original, is_bare)?;
        let Some(descriptor) = passed.descriptor(rw).filter(|_| !is_bare) else { return Ok(passed) };
        let mut fields = Vec::new();
        for (at, &field) in (0..).zip(descriptor.fields(rw)) {
            match field.cast::<llvm::ArrayType>(rw) {
                Some(list) => {
                    fields.extend((0..list.length(rw) as i64).map(|dim| (vec![at, dim], list.element_type(rw))))
                }
                None => fields.push((vec![at], field)),
            }
        }
        Ok(Self { form: Form::Fields(fields), ..passed })
    }

    fn descriptor(&self, context: &Context) -> Option<llvm::StructType> {
        let is_memref = self.original.is::<MemRefType>(context) || self.original.is::<UnrankedMemRefType>(context);
        self.ty.cast(context).filter(|_| is_memref)
    }

    pub(super) fn is_split(&self) -> bool {
        matches!(self.form, Form::Fields(_))
    }

    pub(super) fn passed_types(&self) -> Vec<Type> {
        match &self.form {
            Form::Itself => vec![self.ty],
            Form::Fields(fields) => fields.iter().map(|field| field.1).collect(),
            Form::Pointer(pointer, _) => vec![*pointer],
        }
    }

    pub(super) fn split(&self, rw: &mut Converter<'_>, value: Value) -> Vec<Value> {
        match &self.form {
            Form::Itself => vec![value],
            Form::Fields(fields) => fields.iter().map(|(position, ty)| rw.extract(value, position, *ty)).collect(),
            Form::Pointer(pointer, _) => vec![rw.extract(value, &[ELEMENTS as i64], *pointer)],
        }
    }

    pub(super) fn join(&self, rw: &mut Converter<'_>, parts: &[Value]) -> Value {
        match &self.form {
            Form::Itself => parts[0],
            Form::Fields(fields) => {
                let empty = rw.emit::<llvm::PoisonOp>(&[], self.ty);
                fields.iter().zip(parts).fold(empty, |whole, ((position, _), &part)| rw.insert(whole, position, part))
            }
            Form::Pointer(_, layout) => layout.describe(rw, self.ty, parts[0]),
        }
    }

    /// Adds the passed values to a block's arguments, and puts them back together.
    pub(super) fn receive(&self, rw: &mut Converter<'_>, block: Block, location: Location) -> Value {
        let parts: Vec<_> = self.passed_types().into_iter().map(|ty| rw.add_argument(block, ty, location)).collect();
        self.join(rw, &parts)
    }

    /// The attributes of each passed value. Those of a memref go to the pointer to its elements. LLVM's own say
    /// something else, or nothing, of a descriptor.
    fn attributes(&self, rw: &Converter<'_>, own: Attribute, may_free: bool) -> Vec<Attribute> {
        let reaches_elements = self.original.is::<MemRefType>(rw) && self.is_split();
        let applies = |name: &str| match name {
            _ if self.descriptor(rw).is_none() || !name.starts_with("llvm.") => true,
            _ if matches!(self.form, Form::Pointer(..)) => true,
            // A buffer is freed through its other pointer, which would break the promise.
            "llvm.noalias" if may_free => false,
            _ => reaches_elements && POINTER_FACTS.contains(&name),
        };
        let own = rewritten(rw, own, applies);
        let mut all = vec![DictionaryAttr::new(rw, []).into(); self.passed_types().len()];
        all[if self.is_split() { ELEMENTS } else { 0 }] = own;
        all
    }
}

/// The entries of a dictionary that `applies` to, with the types in LLVM's own converted, as in `llvm.byval`.
pub(super) fn rewritten(rw: &Converter<'_>, dictionary: Attribute, applies: impl Fn(&str) -> bool) -> Attribute {
    let entries = dictionary.cast::<DictionaryAttr>(rw).map_or(&[][..], |dictionary| dictionary.entries(rw));
    let converted = |entry: &NamedAttribute| {
        let ty = entry.value().cast::<TypeAttr>(rw).filter(|_| entry.name().as_str(rw).starts_with("llvm."));
        let ty = ty.and_then(|ty| rw.convert_type(ty.value(rw)).ok());
        ty.map_or(*entry, |ty| NamedAttribute::new(entry.name(), TypeAttr::new(rw, ty)))
    };
    DictionaryAttr::new(rw, entries.iter().filter(|entry| applies(entry.name().as_str(rw))).map(converted)).into()
}

/// The dictionary of each of `count` values, from a list that may be absent or short.
pub(super) fn dictionaries(context: &Context, list: Option<Attribute>, count: usize) -> Vec<Attribute> {
    let mut all =
        list.and_then(|list| list.cast::<ArrayAttr>(context)).map_or(Vec::new(), |list| list.items(context).to_vec());
    all.resize(count, DictionaryAttr::new(context, []).into());
    all
}

/// A list of dictionaries, unless all are empty.
pub(super) fn listed(context: &Context, dictionaries: Vec<Attribute>) -> Option<ArrayAttr> {
    let empty: Attribute = DictionaryAttr::new(context, []).into();
    dictionaries.iter().any(|&dictionary| dictionary != empty).then(|| ArrayAttr::new(context, dictionaries))
}

/// How all the arguments and results of a function or call are passed.
pub(super) struct Convention {
    pub(super) arguments: Vec<Passed>,
    pub(super) results: Vec<Passed>,
}

impl Convention {
    pub(super) fn new(rw: &Converter<'_>, inputs: &[Type], outputs: &[Type], is_bare: bool) -> Result<Self, NoMatch> {
        let arguments = inputs.iter().map(|&ty| Passed::argument(rw, ty, is_bare)).collect::<Result<_, _>>()?;
        let results = outputs.iter().map(|&ty| Passed::result(rw, ty, is_bare)).collect::<Result<_, _>>()?;
        Ok(Self { arguments, results })
    }

    pub(super) fn input_types(&self) -> Vec<Type> {
        self.arguments.iter().flat_map(Passed::passed_types).collect()
    }

    /// Several results are returned as one struct.
    pub(super) fn result_type(&self, context: &Context) -> Option<Type> {
        let types: Vec<_> = self.results.iter().flat_map(Passed::passed_types).collect();
        if types.len() > 1 { Some(struct_type(context, &types)) } else { types.first().copied() }
    }

    pub(super) fn pack_results(&self, rw: &mut Converter<'_>, values: &[Value]) -> Option<Value> {
        let parts: Vec<_> =
            self.results.iter().zip(values).flat_map(|(result, &value)| result.split(rw, value)).collect();
        let ty = self.result_type(rw)?;
        Some(if parts.len() > 1 { rw.aggregate(ty, &parts) } else { parts[0] })
    }

    pub(super) fn unpack_results(&self, rw: &mut Converter<'_>, packed: Value) -> Vec<Value> {
        let unpack = |(index, result): (i64, &Passed)| {
            let part =
                if self.results.len() > 1 { rw.extract(packed, &[index], result.passed_types()[0]) } else { packed };
            result.join(rw, &[part])
        };
        (0..).zip(&self.results).map(unpack).collect()
    }

    /// The `arg_attrs` for those of `op`. `may_free` says that the function may free a memref that it is given.
    pub(super) fn argument_attributes(&self, rw: &Converter<'_>, op: Op, may_free: bool) -> Option<ArrayAttr> {
        let own = dictionaries(rw, Some(op.attribute(rw, "arg_attrs")?), self.arguments.len());
        listed(
            rw,
            self.arguments.iter().zip(own).flat_map(|(passed, own)| passed.attributes(rw, own, may_free)).collect(),
        )
    }

    /// The `res_attrs` for those of `op`. LLVM has none for the fields of a struct.
    pub(super) fn result_attributes(&self, rw: &Converter<'_>, op: Op) -> Option<ArrayAttr> {
        let [result] = &self.results[..] else { return None };
        let own = dictionaries(rw, Some(op.attribute(rw, "res_attrs")?), 1);
        listed(rw, result.attributes(rw, own[0], false))
    }
}
