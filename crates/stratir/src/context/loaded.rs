//! The part of the registry that grows while threads use it.
//!
//! Definitions never move or go, so a handle finds its own without a lock. Only the tables of names have one.

use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard};

use hashbrown::{HashMap, HashSet};

use super::append_vec::AppendVec;
use super::{Context, DialectId, DialectInfo, MaterializeConstant, OpInfo, OpKind};
use crate::define::{Held, OpDefinition};
use crate::dynamic::DynamicElement;
use crate::{Diagnostic, Dialect, Location, Registry, Result};

/// A context with one small dialect should stay small.
const FIRST_SEGMENT_BITS: u32 = 3;

pub(crate) struct Loaded {
    pub(super) dialects: AppendVec<DialectInfo, FIRST_SEGMENT_BITS>,
    pub(super) ops: AppendVec<OpInfo, FIRST_SEGMENT_BITS>,
    elements: AppendVec<DynamicElement, FIRST_SEGMENT_BITS>,
    names: RwLock<Names>,
}

#[derive(Default)]
struct Names {
    dialects: HashMap<Box<str>, DialectId>,
    ops: HashMap<Box<str>, OpKind>,
    /// Places in `elements`: of attributes, and of types.
    elements: [HashMap<Box<str>, u32>; 2],
}

/// A dialect, or a further part of one, whose definitions are each known to be sound.
pub(crate) struct NewDialect {
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) ops: Vec<(OpDefinition, Location)>,
    pub(crate) elements: Vec<DynamicElement>,
    pub(crate) materialize_constant: Option<Box<MaterializeConstant>>,
}

/// Gives a loaded dialect the default of each hook.
struct Defaults;

impl Dialect for Defaults {
    const NAME: &str = "dynamic";

    fn register(_: &mut Registry<'_>) {}
}

impl Loaded {
    fn new() -> Box<Self> {
        let (dialects, ops, elements) = (AppendVec::new(), AppendVec::new(), AppendVec::new());
        Box::new(Self { dialects, ops, elements, names: RwLock::default() })
    }

    fn names(&self) -> RwLockReadGuard<'_, Names> {
        self.names.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn dialect(&self, name: &str) -> Option<DialectId> {
        self.names().dialects.get(name).copied()
    }

    pub(super) fn dialect_count(&self) -> u32 {
        self.names().dialects.len() as u32
    }

    pub(super) fn op(&self, name: &str) -> Option<OpKind> {
        self.names().ops.get(name).copied()
    }

    pub(super) fn op_kinds(&self) -> Vec<OpKind> {
        self.names().ops.values().copied().collect()
    }
}

impl Context {
    pub(crate) fn dynamic_element(&self, name: &str, is_type: bool) -> Option<&DynamicElement> {
        let loaded = self.loaded.get()?;
        loaded.elements.get(*loaded.names().elements[usize::from(is_type)].get(name)?)
    }

    /// In the order in which they were loaded.
    pub(crate) fn dynamic_elements(&self) -> impl Iterator<Item = &DynamicElement> {
        let loaded = self.loaded.get().into_iter();
        loaded.flat_map(|loaded| (0..loaded.elements.len()).filter_map(|index| loaded.elements.get(index)))
    }

    /// Adds all of them or, if a name is taken, none.
    pub(crate) fn add_dialects(&self, dialects: Vec<NewDialect>) -> Result<()> {
        let loaded = self.loaded.get_or_init(Loaded::new);
        let mut names = loaded.names.write().unwrap_or_else(PoisonError::into_inner);
        if let Err((location, problem)) = self.check_names(&names, &dialects) {
            // Making a diagnostic may ask for names.
            drop(names);
            return Err(Diagnostic::error(self, location, problem));
        }
        for new in dialects {
            let dialect = *names.dialects.entry(new.name.as_str().into()).or_insert_with(|| {
                let mut info = DialectInfo::of::<Defaults>();
                (info.name, info.materialize_constant) = (new.name.as_str().into(), OnceLock::new());
                DialectId::loaded_at(self, loaded.dialects.push(info))
            });
            if let Some(hook) = new.materialize_constant {
                dialect.info(self).materialize_constant.get_or_init(|| hook);
            }
            for (definition, _) in new.ops {
                let name = Box::from(&*definition.name);
                let index = loaded.ops.push(OpInfo::new(Held::Owned(Box::new(definition)), dialect));
                names.ops.insert(name, OpKind::loaded_at(self, index));
            }
            for element in new.elements {
                let (name, table) = (element.name.as_str().into(), usize::from(element.is_type));
                names.elements[table].insert(name, loaded.elements.push(element));
            }
        }
        drop(names);
        self.forget_canonical_patterns();
        Ok(())
    }

    fn check_names(&self, names: &Names, dialects: &[NewDialect]) -> Result<(), (Location, String)> {
        let (mut new_ops, mut new_elements, mut new_hooks) = (HashSet::new(), HashSet::new(), HashSet::new());
        for NewDialect { name, location, ops, elements, materialize_constant } in dialects {
            if self.dialects.iter().any(|dialect| *dialect.name == **name) {
                return Err((*location, format!("the dialect `{name}` is built in, so nothing can be loaded into it")));
            }
            let known = names.dialects.get(name.as_str());
            let has_hook = known.is_some_and(|known| known.info(self).materialize_constant.get().is_some());
            if materialize_constant.is_some() && (has_hook || !new_hooks.insert(name)) {
                return Err((*location, format!("the dialect `{name}` already has its constants")));
            }
            for (OpDefinition { name, .. }, location) in ops {
                if names.ops.contains_key(&**name) || !new_ops.insert(&**name) {
                    return Err((*location, format!("the op `{name}` is already defined")));
                }
            }
            for element @ DynamicElement { name, is_type, location, .. } in elements {
                let is_known = names.elements[usize::from(*is_type)].contains_key(name.as_str());
                if is_known || !new_elements.insert((name, is_type)) {
                    return Err((*location, format!("the {} `{name}` is already defined", element.noun())));
                }
            }
        }
        Ok(())
    }
}
