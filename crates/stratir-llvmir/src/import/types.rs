//! Types.

use smallvec::SmallVec;
use stratir::builtin::{FloatType, IntegerType, VectorType};
use stratir::limits::MAX_INTEGER_WIDTH;
use stratir::num::FloatFormat;
use stratir::{Context, Type};
use stratir_dialect_llvm::llvm::{
    ArrayType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType,
};
use stratir_dialect_llvm::llvm::{TargetExtensionType, TokenType, VoidType, X86AmxType, is_compatible_vector};

use super::reader::Reader;
use super::scanner::{Name, Parsed, decimal, fault};
use super::typed_pointers::find_pointees;

/// The types that are too frequent to look up.
pub(super) struct CommonTypes {
    pub(super) void: Type,
    pub(super) pointer: Type,
    pub(super) i1: Type,
    i8: Type,
    i16: Type,
    pub(super) i32: Type,
    pub(super) i64: Type,
}

impl CommonTypes {
    pub(super) fn new(context: &Context) -> Self {
        let [i1, i8, i16, i32, i64] = [1, 8, 16, 32, 64].map(|width| IntegerType::signless(context, width).into());
        Self {
            void: VoidType::new(context).into(),
            pointer: PointerType::new(context, 0).into(),
            i1,
            i8,
            i16,
            i32,
            i64,
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let (start, was_in_pointee) = (self.offset(), self.is_in_pointee);
        self.is_in_pointee |= !self.pointees.is_empty() && self.pointees.contains(&start);
        let ty = self.type_with_suffixes(start);
        self.is_in_pointee = was_in_pointee;
        ty
    }

    #[inline]
    fn type_with_suffixes(&mut self, start: usize) -> Parsed<Type> {
        let mut ty = match self.peek() {
            b'%' => self.named_type()?,
            b'[' | b'{' | b'<' => self.nested(Self::composite_type)?,
            _ => self.keyword_type()?,
        };
        loop {
            ty = match self.peek() {
                b'(' => self.nested(|reader| reader.function_type(ty))?,
                b'*' => self.typed_pointer(start, ty)?,
                b'a' if self.at_word("addrspace") => self.typed_pointer(start, ty)?,
                _ => return Ok(ty),
            };
        }
    }

    /// Reads a type that a value can have.
    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        let (start, ty, context) = (self.offset(), self.ty()?, self.context);
        let is_common = ty == self.common.pointer || ty == self.common.i32 || ty == self.common.i64;
        let kind = if is_common { "" } else { ty.kind_name(context) };
        match kind.strip_prefix("llvm.") {
            Some(kind @ ("void" | "func" | "label" | "metadata")) => {
                Err(fault(start, format_args!("a value cannot have the type `{kind}`")))
            }
            _ => Ok(ty),
        }
    }

    #[inline]
    fn keyword_type(&mut self) -> Parsed<Type> {
        let (before, context) = (**self, self.context);
        let float = |format| FloatType::new(context, format).into();
        Ok(match self.word() {
            b"ptr" => {
                self.address_space()?.map_or(self.common.pointer, |space| PointerType::new(context, space).into())
            }
            b"i32" => self.common.i32,
            b"i64" => self.common.i64,
            b"i8" => self.common.i8,
            b"i1" => self.common.i1,
            b"i16" => self.common.i16,
            b"void" => self.common.void,
            b"half" => float(FloatFormat::F16),
            b"bfloat" => float(FloatFormat::Bf16),
            b"float" => float(FloatFormat::F32),
            b"double" => float(FloatFormat::F64),
            b"x86_fp80" => float(FloatFormat::F80),
            b"fp128" => float(FloatFormat::F128),
            b"ppc_fp128" => PpcFp128Type::new(context).into(),
            b"x86_amx" => X86AmxType::new(context).into(),
            b"token" => TokenType::new(context).into(),
            b"label" => LabelType::new(context).into(),
            b"metadata" => MetadataType::new(context).into(),
            b"target" => self.nested(Self::target_type)?,
            [b'i', digits @ ..] if let Some(width) = decimal(digits) => match u32::try_from(width) {
                Ok(width @ 1..=MAX_INTEGER_WIDTH) => IntegerType::signless(context, width).into(),
                _ => return Err(before.error(format_args!("an integer has from 1 to {MAX_INTEGER_WIDTH} bits"))),
            },
            _ => return Err(before.expected("a type")),
        })
    }

    fn composite_type(&mut self) -> Parsed<Type> {
        let (start, context) = (self.offset(), self.context);
        if let Some((fields, is_packed)) = self.struct_body()? {
            return StructType::try_literal(context, fields, is_packed)
                .map(Type::from)
                .map_err(|why| fault(start, why));
        }
        let is_vector = self.peek() == b'<';
        self.advance(1);
        let is_scalable = is_vector && self.eat_word("vscale") && self.expect_word("x").map(|()| true)?;
        let length: u64 = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(if is_vector { b'>' } else { b']' })?;
        if !is_vector {
            return ArrayType::try_new(context, element, length).map(Type::from).map_err(|why| fault(start, why));
        }
        let length = u32::try_from(length).ok().filter(|&length| length > 0);
        let length = length.ok_or_else(|| fault(start, "a vector has from 1 to 2^32 - 1 elements"))?;
        let vector = VectorType::try_new(context, [length.into()], [is_scalable], element).ok().map(Type::from);
        let refuse = || fault(start, format_args!("a vector cannot hold {}", element.display(context)));
        vector.filter(|&vector| is_compatible_vector(vector, context)).ok_or_else(refuse)
    }

    /// Reads `{` or `<{`, if one is next, and says whether it was the second.
    pub(super) fn open_struct(&mut self) -> Option<bool> {
        let mut ahead = **self;
        let is_packed = ahead.eat(b'<');
        ahead.eat(b'{').then(|| {
            **self = ahead;
            is_packed
        })
    }

    fn struct_body(&mut self) -> Parsed<Option<(SmallVec<[Type; 8]>, bool)>> {
        let Some(is_packed) = self.open_struct() else { return Ok(None) };
        let mut fields = SmallVec::new();
        while self.next_item(fields.is_empty(), b'}')? {
            fields.push(self.ty()?);
        }
        if is_packed {
            self.expect(b'>')?;
        }
        Ok(Some((fields, is_packed)))
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        let (start, mut parameters, mut is_variadic) = (self.offset(), Vec::new(), false);
        self.expect(b'(')?;
        while !is_variadic && self.next_item(parameters.is_empty(), b')')? {
            is_variadic = self.eat_ellipsis()?;
            if !is_variadic {
                parameters.push(self.ty()?);
            }
        }
        let function = FunctionType::try_new(self.context, result, parameters, is_variadic);
        function.map(Type::from).map_err(|why| fault(start, why))
    }

    /// Reads `...)`, if it is next.
    pub(super) fn eat_ellipsis(&mut self) -> Parsed<bool> {
        if self.eat_word("...") { self.expect(b')').map(|()| true) } else { Ok(false) }
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.expect(b'(')?;
        let (name, mut types, mut integers) = (self.string()?, Vec::new(), Vec::new());
        while self.next_item(false, b')')? {
            if self.peek().is_ascii_digit() || !integers.is_empty() {
                integers.push(self.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        Ok(TargetExtensionType::new(self.context, String::from_utf8_lossy(&name), types, integers).into())
    }

    /// Reads `%name`, and that type's definition if this is its first use.
    pub(super) fn named_type(&mut self) -> Parsed<Type> {
        let (start, name) = (self.offset(), self.name(b'%')?);
        let definition = self.outline.types.get(&name);
        let definition = definition.ok_or_else(|| fault(start, format_args!("the type %{name} is not defined")))?;
        if let Some(&ty) = definition.value.get() {
            return Ok(ty);
        }
        if self.is_in_pointee {
            // Any type will do, since a pointer forgets what it points to.
            return Ok(self.common.i8);
        }
        if !self.open_types.insert(definition.extent.start) {
            return Err(fault(start, format_args!("the type %{name} contains itself, other than through a pointer")));
        }
        let ty = self.whole(definition.extent.clone(), |reader| reader.type_definition(&name))?;
        Ok(*definition.value.get_or_init(|| ty))
    }

    fn type_definition(&mut self, name: &Name<'a>) -> Parsed<Type> {
        self.expect_word("type")?;
        let pointees = find_pointees(**self)?;
        self.pointees.extend(pointees);
        if self.pointees.contains(&self.offset()) {
            return self.ty();
        }
        let (start, context, is_opaque) = (self.offset(), self.context, self.eat_word("opaque"));
        let body = if is_opaque { None } else { self.struct_body()? };
        match &body {
            None if !is_opaque => return self.ty(),
            Some((fields, _)) => {
                StructType::try_literal(context, fields.iter().copied(), false).map_err(|why| fault(start, why))?;
            }
            None => {}
        }
        let stem = if let Name::Text(text) = name { text.to_vec() } else { name.to_string().into_bytes() };
        // A context has one struct of each name, and another module may have given this name another body.
        let (mut candidate, mut suffix) = (stem.clone(), 0);
        loop {
            if !self.struct_names.contains(&candidate) {
                let structure = StructType::identified(context, &candidate);
                let declared = match &body {
                    Some((fields, is_packed)) => structure.set_body(context, fields.iter().copied(), *is_packed),
                    None => structure.set_opaque(context),
                };
                if declared.is_ok() {
                    structure.check_nesting(context).map_err(|why| fault(start, why))?;
                    self.struct_names.insert(candidate);
                    return Ok(structure.into());
                }
            }
            suffix += 1;
            candidate = [&stem, format!(".{suffix}").as_bytes()].concat();
        }
    }
}
