//! The Python subclass for each kind of type, attribute and location.
//!
//! The subclasses are written in Python, on `_get` and on the functions that make a thing of a given kind.

use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex};

use hashbrown::HashMap;
use pyo3::PyClass;
use pyo3::exceptions::PyValueError;
use pyo3::impl_::pymethods::tp_new_impl;
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::attributes::Attribute;
use super::location::Location;
use super::store::lock;
use super::types::Type;

/// The subclasses of one base, by kind.
pub(super) struct Classes<Base>(LazyLock<Table>, PhantomData<fn(Base)>);

type Table = Mutex<HashMap<String, Py<PyType>>>;

pub(super) static TYPES: Classes<Type> = Classes(LazyLock::new(Mutex::default), PhantomData);
pub(super) static ATTRIBUTES: Classes<Attribute> = Classes(LazyLock::new(Mutex::default), PhantomData);
pub(super) static LOCATIONS: Classes<Location> = Classes(LazyLock::new(Mutex::default), PhantomData);

impl<Base: PyClass> Classes<Base> {
    fn find<'py>(&self, py: Python<'py>, kind: &str) -> Option<Bound<'py, PyType>> {
        lock(&self.0).get(kind).map(|class| class.bind(py).clone())
    }

    /// An object for `base`, of the subclass for its kind if there is one.
    pub(super) fn instance<'py>(&self, py: Python<'py>, base: Base, kind: &str) -> PyResult<Bound<'py, PyAny>>
    where
        PyClassInitializer<Base>: From<Base>,
    {
        let class = self.find(py, kind).unwrap_or_else(|| py.get_type::<Base>());
        // Calling the class would need a second object as its argument. PyO3 has no public way to skip that.
        // SAFETY: only subclasses of `Base` are registered here, and the result is a new reference.
        #[allow(unsafe_code)]
        unsafe {
            let object = tp_new_impl::<_, Base>(py, PyClassInitializer::from(base), class.as_type_ptr())?;
            Ok(Bound::from_owned_ptr(py, object))
        }
    }

    /// Whether a thing of this kind can be an instance of `class`, which is a subclass of `Base`.
    pub(super) fn suits(&self, class: &Bound<'_, PyType>, kind: &str) -> PyResult<bool> {
        match self.find(class.py(), kind) {
            Some(own) => Ok(own.is(class) || own.is_subclass(class)?),
            None => Ok(class.is(class.py().get_type::<Base>())),
        }
    }
}

/// Makes `class` that of the types, attributes or locations of a kind.
#[pyfunction]
pub(super) fn register_class(class: Bound<'_, PyType>, kind: String) -> PyResult<()> {
    let classes = if class.is_subclass_of::<Type>()? {
        &TYPES.0
    } else if class.is_subclass_of::<Attribute>()? {
        &ATTRIBUTES.0
    } else if class.is_subclass_of::<Location>()? {
        &LOCATIONS.0
    } else {
        return Err(PyValueError::new_err("the class is no Type, Attribute or Location"));
    };
    let replaced = lock(classes).insert(kind, class.unbind());
    drop(replaced);
    Ok(())
}

/// Defines a base class, which holds a context and a `$core` of that. The class has its own `kind` and `parameter`.
macro_rules! element_class {
    ($(#[$doc:meta])* $class:ident($core:ty), $noun:literal, $classes:ident, { $($methods:tt)* }) => {
        $(#[$doc])*
        #[pyclass(frozen, subclass, module = "stratir.ir")]
        pub(super) struct $class {
            /// Its context.
            #[pyo3(get)]
            pub(super) context: Py<Context>,
            core: $core,
        }

        impl $class {
            /// The object for `core`, of the subclass for its kind.
            pub(super) fn wrap<'py>(
                context: &Bound<'py, Context>,
                core: impl Into<$core>,
            ) -> PyResult<Bound<'py, PyAny>> {
                let core = core.into();
                let base = Self { context: context.clone().unbind(), core };
                super::classes::$classes.instance(context.py(), base, Self::kind(&context.get().core, core))
            }

            /// A list of the objects for `all`.
            pub(super) fn wrap_all<'py>(context: &Bound<'py, Context>, all: &[$core]) -> PyResult<Bound<'py, PyAny>> {
                let objects = all.iter().map(|&core| Self::wrap(context, core)).collect::<PyResult<Vec<_>>>()?;
                objects.into_pyobject(context.py())
            }

            /// Its handle, unless it is of another context.
            #[inline]
            pub(super) fn within(&self, context: &Bound<'_, Context>) -> PyResult<$core> {
                context.get().check_same(&self.context, $noun).map(|()| self.core)
            }

            /// The handle of each item of an iterable.
            pub(super) fn all_within(context: &Bound<'_, Context>, items: &Bound<'_, PyAny>) -> PyResult<Vec<$core>> {
                let all = super::create::each(Some(items), |item| item.cast::<Self>()?.get().within(context))?;
                Ok(all.into_vec())
            }

            fn suits(&self, class: &Bound<'_, pyo3::types::PyType>) -> PyResult<bool> {
                super::classes::$classes.suits(class, Self::kind(&self.context.get().core, self.core))
            }
        }

        #[pymethods]
        impl $class {
            #[new]
            #[classmethod]
            fn new(class: &Bound<'_, pyo3::types::PyType>, other: &Self) -> PyResult<Self> {
                if !other.suits(class)? {
                    let problem = format!("cannot cast the {} {} to {}", $noun, other.__str__()?, class.name()?);
                    return Err(pyo3::exceptions::PyValueError::new_err(problem));
                }
                Ok(Self { context: other.context.clone_ref(class.py()), core: other.core })
            }

            /// Whether `other` can be cast to this class.
            #[classmethod]
            fn isinstance(class: &Bound<'_, pyo3::types::PyType>, other: &Self) -> PyResult<bool> {
                other.suits(class)
            }

            /// It as an instance of the subclass for its kind.
            fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
                Self::wrap(self.context.bind(py), self.core)
            }

            /// Writes its text to `sys.stderr`.
            fn dump(&self, py: Python<'_>) -> PyResult<()> {
                super::text::dump(py, &self.__str__()?)
            }

            fn _get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
                let found = super::guard::guard(|| Ok(Self::parameter(self.context.bind(py), self.core, name)))?;
                found.ok_or_else(|| pyo3::exceptions::PyValueError::new_err(format!("the {} has no {name}", $noun)))?
            }

            fn __eq__(&self, other: &Self) -> bool {
                self.context.is(&other.context) && self.core == other.core
            }

            fn __hash__(&self) -> u64 {
                std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), self.core)
            }

            fn __str__(&self) -> PyResult<String> {
                super::guard::guard(|| Ok(self.core.display(&self.context.get().core).to_string()))
            }

            fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
                Ok(format!("{}({})", this.get_type().name()?, this.get().__str__()?))
            }

            $($methods)*
        }
    };
}

pub(super) use element_class;

/// A parameter of a type, an attribute or a location. It is absent if that has none of the name.
pub(super) type Parameter<'py> = Option<PyResult<Bound<'py, PyAny>>>;
