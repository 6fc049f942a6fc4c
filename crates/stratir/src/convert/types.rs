//! What each type becomes.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::builtin::FunctionType;
use crate::{Context, Rewriter, Type, Value, with_stack};

type Converted = Option<SmallVec<[Type; 2]>>;
type Rule = Box<dyn Fn(Types<'_>, Type) -> Converted + Send + Sync>;
type Materializer = Box<dyn Fn(&mut Rewriter<'_>, &[Value], &[Type]) -> Option<Vec<Value>> + Send + Sync>;
pub(super) type Cache = RefCell<HashMap<Type, Converted>>;

/// Rules that convert types, and the ops that convert values. The newest is tried first, and gives `None` to pass.
/// A type that no rule takes has no conversion, so the first rule is often `|_, ty| Some(ty)`.
#[derive(Default)]
pub struct TypeConverter {
    rules: Vec<Rule>,
    materializers: Vec<Materializer>,
}

impl TypeConverter {
    /// Adds a rule from one type to one type.
    #[doc(alias = "addConversion")]
    pub fn add(&mut self, rule: impl Fn(Types<'_>, Type) -> Option<Type> + Send + Sync + 'static) -> &mut Self {
        self.rules.push(Box::new(move |types, ty| Some(smallvec![rule(types, ty)?])));
        self
    }

    /// Adds a rule from one type to any number of types.
    pub fn add_to_many(
        &mut self,
        rule: impl Fn(Types<'_>, Type) -> Option<Vec<Type>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.rules.push(Box::new(move |types, ty| rule(types, ty).map(SmallVec::from_vec)));
        self
    }

    /// Adds a way to make values of the given types from other values, in either direction. It is offered each cast
    /// that is left when a conversion ends, and the ops that it creates are not converted.
    #[doc(alias = "addSourceMaterialization", alias = "addTargetMaterialization")]
    pub fn add_materializer(
        &mut self,
        build: impl Fn(&mut Rewriter<'_>, &[Value], &[Type]) -> Option<Vec<Value>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.materializers.push(Box::new(build));
        self
    }

    pub(super) fn materialize(&self, rewriter: &mut Rewriter<'_>, from: &[Value], to: &[Type]) -> Option<Vec<Value>> {
        self.materializers.iter().rev().find_map(|build| build(rewriter, from, to))
    }
}

/// A [`TypeConverter`] at work, which remembers its answers. It dereferences to the [`Context`].
#[derive(Clone, Copy)]
pub struct Types<'a> {
    pub(super) converter: &'a TypeConverter,
    pub(super) context: &'a Context,
    pub(super) cache: &'a Cache,
}

impl Types<'_> {
    pub(super) fn lookup(self, ty: Type) -> Converted {
        if let Some(known) = self.cache.borrow().get(&ty) {
            return known.clone();
        }
        // A type that is reached again from its own parts has no conversion there.
        self.cache.borrow_mut().insert(ty, None);
        let converted = with_stack(|| self.converter.rules.iter().rev().find_map(|rule| rule(self, ty)));
        self.cache.borrow_mut().insert(ty, converted.clone());
        converted
    }

    /// What a type becomes, if that is exactly one type.
    #[doc(alias = "convertType")]
    pub fn convert(self, ty: Type) -> Option<Type> {
        let only = |types: &Converted| types.as_ref().filter(|types| types.len() == 1).map(|types| types[0]);
        let known = self.cache.borrow().get(&ty).map(only);
        known.unwrap_or_else(|| only(&self.lookup(ty)))
    }

    /// What some types become, as one list.
    #[doc(alias = "convertTypes")]
    pub fn convert_all(self, types: impl IntoIterator<Item = Type>) -> Option<Vec<Type>> {
        let mut all = Vec::new();
        for ty in types {
            all.extend(self.lookup(ty)?);
        }
        Some(all)
    }

    /// A signature with its inputs and results converted.
    pub fn convert_signature(self, signature: FunctionType) -> Option<FunctionType> {
        let inputs = self.convert_all(signature.inputs(self.context).iter().copied())?;
        let results = self.convert_all(signature.results(self.context).iter().copied())?;
        Some(FunctionType::new(self.context, inputs, results))
    }
}

impl Deref for Types<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

impl fmt::Debug for TypeConverter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter").finish_non_exhaustive()
    }
}

impl fmt::Debug for Types<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Types").finish_non_exhaustive()
    }
}
