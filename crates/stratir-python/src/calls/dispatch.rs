//! What `stratir.jax.jit` does at each call: it finds the code for the arguments' types, and runs it.

use std::hash::{Hash, Hasher};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyComplex, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit, intern};
use smallvec::SmallVec;
use stratir_jit::Array;

use super::buffer::Buffer;
use super::function::{self, Function};
use super::input::{Lender, PerArgument, number_as};
use super::numpy::{NumPy, dtype_of};

/// The base of `stratir.jax.Jitted`, which has the methods `_compile` and `_call_in_jax` for all that is rare.
#[pyclass(frozen, subclass, module = "stratir._native")]
pub(super) struct Dispatcher {
    static_numbers: Vec<isize>,
    static_names: Vec<Py<PyString>>,
    /// For each key, a list of pairs: JAX's settings, and the `Executable` for them. Settings are slow to hash.
    cache: Py<PyDict>,
    /// The module `stratir.jax._hooks`.
    hooks: Py<PyAny>,
    /// The classes of arrays whose type is not weak, of ours whose type is, and of JAX's own.
    strong_classes: [Py<PyType>; 2],
    weak_class: Py<PyType>,
    jax_class: Py<PyType>,
}

/// The fields of `stratir.jax._lowering.Executable`.
type Executable<'py> = (Bound<'py, Function>, Bound<'py, PyTuple>, Bound<'py, PyTuple>, Option<Bound<'py, PyAny>>);

/// All of a call that decides which code it needs.
#[derive(Default)]
struct Key<'py> {
    /// The types and sizes of the leaves.
    bytes: KeyBytes,
    objects: PerArgument<Bound<'py, PyAny>>,
}

/// Keeps what is hashed into it.
#[derive(Default)]
struct KeyBytes(SmallVec<[u8; 256]>);

impl Hasher for KeyBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("Python hashes the bytes")
    }
}

impl<'py> Key<'py> {
    /// 1, 1.0 and True are equal, but not to the function that is traced.
    fn add_static(&mut self, place: isize, value: Bound<'py, PyAny>) -> PyResult<()> {
        if let Err(cause) = value.hash() {
            let class = value.get_type().name()?;
            let error = PyValueError::new_err(format!("a static argument must be hashable, and a `{class}` is not"));
            error.set_cause(value.py(), Some(cause));
            return Err(error);
        }
        place.hash(&mut self.bytes);
        self.objects.extend([value.get_type().into_any(), value]);
        Ok(())
    }

    fn finish(mut self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.objects.push(PyBytes::new(py, &self.bytes.0).into_any());
        PyTuple::new(py, self.objects)
    }
}

#[pymethods]
impl Dispatcher {
    #[new]
    fn new(
        static_numbers: Vec<isize>,
        static_names: Vec<Py<PyString>>,
        cache: Py<PyDict>,
        hooks: Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let class = |name: &str| Ok::<_, PyErr>(hooks.getattr(name)?.cast_into::<PyType>()?.unbind());
        let strong_classes = [NumPy::get(hooks.py())?.array_type.clone_ref(hooks.py()), class("Array")?];
        let (weak_class, jax_class) = (class("WeakArray")?, class("JaxArray")?);
        Ok(Self { static_numbers, static_names, cache, hooks: hooks.unbind(), strong_classes, weak_class, jax_class })
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, own) = (this.py(), this.get());
        let settings = own.hooks.bind(py).call_method0(intern!(py, "settings"))?;
        if settings.is_none() {
            return this.call_method("_call_in_jax", args, kwargs);
        }
        let mut key = Key::default();
        let mut leaves = own.flatten(args, kwargs, &mut key)?;
        let (mut lender, mut arrays) = (Lender::new(py)?, PerArgument::with_capacity(leaves.len()));
        for leaf in &mut leaves {
            // SAFETY: the lender outlives the arrays.
            arrays.push(unsafe { own.read(leaf, &mut lender, &mut key) }?);
        }
        let key = key.finish(py)?;
        let executable = match own.find(&key, &settings)? {
            Some(executable) => executable,
            None => this.call_method1("_compile", (key, settings, args, kwargs))?,
        };
        run(&executable.extract()?, &leaves, arrays, &mut lender)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.cache)
    }
}

impl Dispatcher {
    /// Gives the leaves of the arguments that are not static.
    fn flatten<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
        key: &mut Key<'py>,
    ) -> PyResult<PerArgument<Bound<'py, PyAny>>> {
        let (py, count, mut dynamic) = (args.py(), args.len() as isize, PerArgument::new());
        for (index, argument) in (0..).zip(args) {
            if self.static_numbers.iter().any(|&number| number == index || number == index - count) {
                key.add_static(index, argument)?;
            } else {
                dynamic.push(argument);
            }
        }
        let kwargs = kwargs.map(PyDictMethods::copy).transpose()?;
        if let Some(kwargs) = &kwargs {
            for (index, name) in (0..).zip(&self.static_names) {
                if let Some(argument) = kwargs.get_item(name)? {
                    key.add_static(!index, argument)?;
                    kwargs.del_item(name)?;
                }
            }
        }
        // The static arguments end here, so that no two calls spell the same key.
        isize::MAX.hash(&mut key.bytes);
        let kwargs = kwargs.filter(|kwargs| !kwargs.is_empty());
        if kwargs.is_none() && dynamic.iter().all(|each| self.is_array(each) || number_kind(each).is_some()) {
            return Ok(dynamic);
        }
        let tree = (PyTuple::new(py, dynamic)?, kwargs);
        let flat = self.hooks.bind(py).call_method1(intern!(py, "flatten"), (tree,))?;
        let (leaves, structure): (Bound<'py, PyList>, _) = flat.extract()?;
        key.objects.push(structure);
        Ok(leaves.iter().collect())
    }

    fn is_array(&self, leaf: &Bound<'_, PyAny>) -> bool {
        let class = leaf.get_type();
        self.strong_classes.iter().chain([&self.weak_class, &self.jax_class]).any(|known| class.is(known))
    }

    /// Adds a leaf's type to the key, and gives its elements unless it is one of Python's numbers. A leaf of an unusual
    /// class is replaced by an array.
    ///
    /// # Safety
    ///
    /// The result must not be used once the lender is dropped.
    unsafe fn read<'py>(
        &self,
        leaf: &mut Bound<'py, PyAny>,
        lender: &mut Lender<'py>,
        key: &mut Key<'py>,
    ) -> PyResult<Option<Array<'static>>> {
        let (py, class, kind) = (leaf.py(), leaf.get_type(), number_kind(leaf));
        kind.hash(&mut key.bytes);
        if kind.is_some() {
            return Ok(None);
        }
        // SAFETY: the caller vouches for the result.
        let usual = unsafe {
            if class.is(&self.jax_class) {
                Buffer::of(leaf).and_then(|buffer| lender.lend_buffer(buffer))
            } else if self.is_array(leaf) || NumPy::get(py)?.is_scalar(leaf) {
                lender.lend(leaf).ok().flatten()
            } else {
                None
            }
        };
        let (array, is_weak) = match usual {
            Some(array) if class.is(&self.jax_class) => {
                (Some(array), Some(leaf.getattr(intern!(py, "weak_type"))?.is_truthy()?))
            }
            Some(array) => (Some(array), Some(class.is(&self.weak_class))),
            None => {
                // JAX knows the leaf, or says what is wrong with it.
                let (array, rest) = self.hooks.bind(py).call_method1(intern!(py, "unwrap"), (&*leaf,))?.extract()?;
                key.objects.push(rest);
                *leaf = array;
                // SAFETY: likewise.
                (unsafe { lender.lend(leaf) }?, None)
            }
        };
        (is_weak, array.as_ref().map(|array| (array.element(), array.sizes()))).hash(&mut key.bytes);
        Ok(array)
    }

    fn find<'py>(
        &self,
        key: &Bound<'py, PyTuple>,
        settings: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let Some(variants) = self.cache.bind(key.py()).get_item(key)? else { return Ok(None) };
        for variant in variants.cast_into::<PyList>()? {
            let (compiled_for, executable): (Bound<'py, PyAny>, _) = variant.extract()?;
            if compiled_for.eq(settings)? {
                return Ok(Some(executable));
            }
        }
        Ok(None)
    }
}

/// Tells Python's own numbers apart.
fn number_kind(leaf: &Bound<'_, PyAny>) -> Option<usize> {
    let is_each = [
        leaf.is_exact_instance_of::<PyFloat>(),
        leaf.is_exact_instance_of::<PyInt>(),
        leaf.is_exact_instance_of::<PyBool>(),
        leaf.is_exact_instance_of::<PyComplex>(),
    ];
    is_each.into_iter().position(|is| is)
}

fn run<'py>(
    (function, leading, classes, finish): &Executable<'py>,
    leaves: &[Bound<'py, PyAny>],
    arrays: PerArgument<Option<Array<'static>>>,
    lender: &mut Lender<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, function) = (function.py(), function.get());
    let (numpy, mut types) = (NumPy::get(py)?, function.parameters.iter());
    let mut inputs = PerArgument::with_capacity(types.len());
    // SAFETY: the lender outlives the inputs, and the classes are checked.
    let results = unsafe {
        for (object, ty) in leading.iter().zip(&mut types) {
            inputs.push(function::read(lender, &object, ty)?);
        }
        for ((leaf, array), ty) in leaves.iter().zip(arrays).zip(types) {
            inputs.push(match array {
                None => number_as(leaf, ty.element())?,
                Some(array) if array.element() == ty.element() => array,
                // Unless 64-bit types are on, JAX narrows them.
                Some(_) => {
                    let narrowed = numpy.as_array(leaf)?.call_method1("astype", (dtype_of(py, ty.element())?,))?;
                    function::read(lender, &narrowed, ty)?
                }
            });
        }
        let checked = |class: Bound<'py, PyAny>| match class.cast_into::<PyType>()? {
            class if class.is_subclass(numpy.array_type.bind(py))? => Ok(class.unbind()),
            _ => Err(PyTypeError::new_err("the class of a result must be a subclass of `ndarray`")),
        };
        let classes = classes.iter().map(checked).collect::<PyResult<PerArgument<_>>>()?;
        function.run(py, &inputs, classes.iter())?
    };
    match (finish, &results[..]) {
        (None, [result]) => Ok(result.clone()),
        (None, _) => Ok(PyTuple::new(py, results)?.into_any()),
        (Some(finish), _) => finish.call1((PyList::new(py, results)?,)),
    }
}
