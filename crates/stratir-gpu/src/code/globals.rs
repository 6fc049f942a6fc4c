//! The variables of a module, which its entry points share where they can.
//!
//! naga's validator and writers visit each variable for each entry point. If every kernel had its own, a module of many
//! kernels would take quadratic time.

use hashbrown::HashMap;
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Literal, ResourceBinding, Span};

use super::Code;

/// A module, and what its variables were declared as.
#[derive(Default)]
pub(crate) struct Program {
    pub(crate) module: naga::Module,
    declared: HashMap<Global, Vec<Handle<GlobalVariable>>>,
}

/// All that there is to say about a variable.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Global {
    name: String,
    space: AddressSpace,
    ty: Handle<naga::Type>,
    binding: Option<ResourceBinding>,
    words: Option<Vec<u32>>,
}

impl Global {
    pub(crate) fn new(name: impl Into<String>, space: AddressSpace, ty: Handle<naga::Type>) -> Self {
        Self { name: name.into(), space, ty, binding: None, words: None }
    }

    pub(crate) fn bound_at(self, group: u32, binding: u32) -> Self {
        Self { binding: Some(ResourceBinding { group, binding }), ..self }
    }

    /// For an array that starts with these contents.
    pub(crate) fn holding(self, words: Vec<u32>) -> Self {
        Self { words: Some(words), ..self }
    }

    fn add_to(&self, module: &mut naga::Module) -> Handle<GlobalVariable> {
        let Self { space, ty, binding, .. } = *self;
        let mut append = |expression| module.global_expressions.append(expression, Span::UNDEFINED);
        let init = self.words.as_ref().map(|words| {
            let components = words.iter().map(|&word| append(Expression::Literal(Literal::U32(word)))).collect();
            append(Expression::Compose { ty, components })
        });
        let (name, memory_decorations) = (Some(self.name.clone()), naga::MemoryDecorations::empty());
        let variable = GlobalVariable { name, space, binding, ty, init, memory_decorations };
        module.global_variables.append(variable, Span::UNDEFINED)
    }
}

impl From<naga::Module> for Program {
    fn from(module: naga::Module) -> Self {
        Self { module, declared: HashMap::new() }
    }
}

impl Code {
    /// A variable that this function does not have yet. It may be one that an earlier entry point has too.
    pub(crate) fn global(&self, global: Global) -> Handle<GlobalVariable> {
        let (Program { module, declared }, mut taken) =
            (&mut *self.program.borrow_mut(), self.globals_taken.borrow_mut());
        let (alike, count) = (declared.entry(global.clone()).or_default(), taken.entry(global.clone()).or_default());
        if *count == alike.len() {
            alike.push(global.add_to(module));
        }
        *count += 1;
        alike[*count - 1]
    }
}
