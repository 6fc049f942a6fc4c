//! The little of NumPy's C API that a call needs.
//!
//! The crate `numpy` would turn on features of Cranelift's dependencies, and so share no build with the command.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use pyo3::exceptions::{PyImportError, PyTypeError, PyValueError};
use pyo3::ffi::{PyObject, PyObject_TypeCheck, PyTypeObject};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyDict, PyType};
use stratir::num::FloatFormat;
use stratir_jit::{Array, Element};

/// That of NumPy 2, whose table and records these are.
const ABI_VERSION: c_uint = 0x0200_0000;

// Places in the table.
const GET_ABI_VERSION: usize = 0;
const ARRAY_TYPE: usize = 2;
const SCALAR_TYPE: usize = 10;
const NEW_FROM_DESCR: usize = 94;
const SET_BASE_OBJECT: usize = 282;

// Flags of an array.
const C_CONTIGUOUS: c_int = 0x1;
const ALIGNED: c_int = 0x100;
const WRITEABLE: c_int = 0x400;

/// Types that other libraries define have numbers from here on.
const FIRST_USER_TYPE: c_int = 256;
const FOREIGN_ORDER: u8 = if cfg!(target_endian = "little") { b'>' } else { b'<' };

/// To copy a result of at most this many bytes is quicker than to make an object that owns it.
const TINY: usize = 64;

type NewFromDescr = unsafe extern "C" fn(
    class: *mut PyTypeObject,
    dtype: *mut PyObject,
    rank: c_int,
    sizes: *const usize,
    strides: *const isize,
    data: *mut u8,
    flags: c_int,
    parent: *mut PyObject,
) -> *mut PyObject;
type SetBaseObject = unsafe extern "C" fn(array: *mut PyObject, base: *mut PyObject) -> c_int;

/// The start of a `PyArrayObject`.
#[repr(C)]
struct RawArray {
    header: PyObject,
    data: *mut u8,
    rank: c_int,
    sizes: *const usize,
    strides: *const isize,
    base: *mut PyObject,
    dtype: *const RawDtype,
    flags: c_int,
}

/// The start of a `PyArray_Descr`.
#[repr(C)]
struct RawDtype {
    header: PyObject,
    scalar_type: *mut PyObject,
    kind: u8,
    code: c_char,
    byte_order: u8,
    unused: c_char,
    number: c_int,
    flags: u64,
    size: usize,
}

pub(super) struct NumPy {
    pub(super) array_type: Py<PyType>,
    scalar_type: Py<PyType>,
    as_array: Py<PyAny>,
    /// Those that have been asked for, by name.
    dtypes: Py<PyDict>,
    new_from_descr: NewFromDescr,
    set_base_object: SetBaseObject,
}

/// Frees the memory of a result when the last array on it is gone.
#[pyclass(frozen, module = "stratir._native")]
struct Memory {
    _array: Array<'static>,
}

/// Elements that lie in another object's memory.
pub(super) struct View<'a> {
    element: Element,
    sizes: &'a [usize],
    data: *const u8,
}

impl View<'_> {
    /// # Safety
    ///
    /// There must be `rank` sizes, and as many elements as they say.
    pub(super) unsafe fn new(element: Element, rank: c_int, sizes: *const usize, data: *const u8) -> Self {
        // SAFETY: the caller vouches for them. With none, the pointer may be null.
        let sizes = if rank == 0 { &[] } else { unsafe { std::slice::from_raw_parts(sizes, rank as usize) } };
        Self { element, sizes, data }
    }

    /// # Safety
    ///
    /// The elements must stay where they are for as long as the result is used.
    pub(super) unsafe fn to_array(&self) -> PyResult<Array<'static>> {
        let length = self.sizes.iter().product::<usize>() * self.element.size();
        // SAFETY: a view has this many bytes, and the caller vouches for their life.
        let bytes = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data, length) } };
        Array::new(self.element, self.sizes, bytes).map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

impl NumPy {
    /// It is imported at its first use, which the command and the IR's bindings never come to.
    pub(super) fn get(py: Python<'_>) -> PyResult<&'static Self> {
        static NUMPY: PyOnceLock<NumPy> = PyOnceLock::new();
        if let Some(numpy) = NUMPY.get(py) {
            return Ok(numpy);
        }
        // An import lets other threads run. If one forked while the cell was being filled, its child would wait for good.
        let numpy = Self::import(py)?;
        Ok(NUMPY.get_or_init(py, || numpy))
    }

    fn import(py: Python<'_>) -> PyResult<Self> {
        let capsule = py.import("numpy._core._multiarray_umath")?.getattr("_ARRAY_API")?.cast_into::<PyCapsule>()?;
        let table = capsule.pointer_checked(None)?.cast::<*mut c_void>();
        // SAFETY: NumPy keeps the table for good. Its first entry says what the others are.
        unsafe {
            let entry = |index: usize| table.add(index).read();
            if transmute::<*mut c_void, extern "C" fn() -> c_uint>(entry(GET_ABI_VERSION))() != ABI_VERSION {
                return Err(PyImportError::new_err("stratir needs NumPy 2"));
            }
            let class = |index: usize| PyType::from_borrowed_type_ptr(py, entry(index).cast()).unbind();
            Ok(Self {
                array_type: class(ARRAY_TYPE),
                scalar_type: class(SCALAR_TYPE),
                as_array: py.import("numpy")?.getattr("asarray")?.unbind(),
                dtypes: PyDict::new(py).unbind(),
                new_from_descr: transmute::<*mut c_void, NewFromDescr>(entry(NEW_FROM_DESCR)),
                set_base_object: transmute::<*mut c_void, SetBaseObject>(entry(SET_BASE_OBJECT)),
            })
        }
    }

    pub(super) fn is_array(&self, object: &Bound<'_, PyAny>) -> bool {
        // SAFETY: both are alive, and the second is a type.
        unsafe { PyObject_TypeCheck(object.as_ptr(), self.array_type.as_ptr().cast()) != 0 }
    }

    pub(super) fn is_scalar(&self, object: &Bound<'_, PyAny>) -> bool {
        // SAFETY: likewise.
        unsafe { PyObject_TypeCheck(object.as_ptr(), self.scalar_type.as_ptr().cast()) != 0 }
    }

    pub(super) fn as_array<'py>(&self, object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.as_array.bind(object.py()).call1((object,))
    }

    /// The elements of an array. They are in `array` when this returns: it is replaced by a copy unless they lie
    /// aligned, row after row and in the host's byte order.
    pub(super) fn view<'a>(&self, array: &'a mut Bound<'_, PyAny>) -> PyResult<View<'a>> {
        let py = array.py();
        if !self.is_array(array) {
            return Err(PyTypeError::new_err("NumPy gave something other than an array"));
        }
        // SAFETY: it is an array, which keeps its type and its sizes alive.
        unsafe {
            let raw = &*array.as_ptr().cast::<RawArray>();
            let Some(element) = element_of(py, &*raw.dtype) else {
                let dtype = array.getattr("dtype")?;
                return Err(PyTypeError::new_err(format!("compiled code has no elements of the type {dtype}")));
            };
            if !raw.flags & (C_CONTIGUOUS | ALIGNED) != 0 || (*raw.dtype).byte_order == FOREIGN_ORDER {
                // A subclass has no say in the copy.
                *array = self.as_array(array)?.call_method1("astype", (dtype_of(py, element)?, "C"))?;
                return self.view(array);
            }
            Ok(View::new(element, raw.rank, raw.sizes, raw.data))
        }
    }

    /// An array on memory that `owner` keeps alive. The strides count bytes; with none, it lies row after row.
    ///
    /// # Safety
    ///
    /// `class` must be `ndarray` or a subclass, and the memory must hold elements of `dtype` in these places.
    pub(super) unsafe fn borrow<'py>(
        &self,
        (class, dtype): (&Py<PyType>, &Bound<'py, PyAny>),
        (sizes, strides): (&[usize], Option<&[isize]>),
        data: *mut u8,
        owner: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the caller vouches for all of it. NumPy takes over the reference to the owner, even if it fails.
        unsafe {
            let array = self.create(class, dtype, sizes, strides, data)?;
            match (self.set_base_object)(array.as_ptr(), owner.into_ptr()) {
                0 => Ok(array),
                _ => Err(PyErr::fetch(array.py())),
            }
        }
    }

    /// If `data` is null, NumPy allocates.
    unsafe fn create<'py>(
        &self,
        class: &Py<PyType>,
        dtype: &Bound<'py, PyAny>,
        sizes: &[usize],
        strides: Option<&[isize]>,
        data: *mut u8,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (class, rank) = (class.as_ptr().cast(), sizes.len() as c_int);
        let strides = strides.map_or(std::ptr::null(), <[isize]>::as_ptr);
        // SAFETY: the caller vouches for the memory. NumPy takes over the reference to the type.
        unsafe {
            let owned = dtype.clone().into_ptr();
            let array = (self.new_from_descr)(class, owned, rank, sizes.as_ptr(), strides, data, 0, null_mut());
            Bound::from_owned_ptr_or_err(dtype.py(), array)
        }
    }

    /// An `ndarray` with these elements.
    pub(super) fn copy<'py>(&self, py: Python<'py>, array: &Array<'_>) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the class is `ndarray`, and the dtype is that of the elements.
        unsafe { self.copy_as(&self.array_type, &dtype_of(py, array.element())?, array) }
    }

    unsafe fn copy_as<'py>(
        &self,
        class: &Py<PyType>,
        dtype: &Bound<'py, PyAny>,
        array: &Array<'_>,
    ) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the caller vouches for the class and the dtype, so the new array has as many bytes.
        unsafe {
            let (copy, bytes) = (self.create(class, dtype, array.sizes(), None, null_mut())?, array.bytes());
            (*copy.as_ptr().cast::<RawArray>()).data.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok(copy)
        }
    }

    /// Hands a result to NumPy. One of a subclass is read-only.
    ///
    /// # Safety
    ///
    /// `class` must be `ndarray` or a subclass, and `dtype` that of the elements.
    pub(super) unsafe fn adopt<'py>(
        &self,
        class: &Py<PyType>,
        dtype: &Bound<'py, PyAny>,
        mut result: Array<'static>,
    ) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the memory has these sizes, and does not move with its owner.
        unsafe {
            let array = if result.bytes().len() <= TINY {
                self.copy_as(class, dtype, &result)?
            } else {
                let data = result.bytes_mut().expect("a result has its own memory").as_mut_ptr();
                let sizes = smallvec::SmallVec::<[usize; 4]>::from_slice(result.sizes());
                let owner = Bound::new(dtype.py(), Memory { _array: result })?.into_any();
                self.borrow((class, dtype), (&sizes, None), data, owner)?
            };
            let flags = &mut (*array.as_ptr().cast::<RawArray>()).flags;
            *flags = if class.is(&self.array_type) { *flags | WRITEABLE } else { *flags & !WRITEABLE };
            Ok(array)
        }
    }
}

fn element_of(py: Python<'_>, dtype: &RawDtype) -> Option<Element> {
    if dtype.number < FIRST_USER_TYPE {
        return element_of_kind(dtype.kind, dtype.size);
    }
    // SAFETY: a dtype keeps the type of its scalars alive.
    let name = unsafe { PyType::from_borrowed_type_ptr(py, dtype.scalar_type.cast()) }.name().ok()?;
    (name == "bfloat16").then_some(Element::Float(FloatFormat::Bf16))
}

/// From NumPy's letter for a kind of number, and the bytes in one.
pub(super) fn element_of_kind(kind: u8, size: usize) -> Option<Element> {
    Some(match (kind, size) {
        (b'b', 1) => Element::Bool,
        (b'i', 1 | 2 | 4 | 8) => Element::Signed(8 * size as u32),
        (b'u', 1 | 2 | 4 | 8) => Element::Unsigned(8 * size as u32),
        (b'f', 2) => Element::Float(FloatFormat::F16),
        (b'f', 4) => Element::Float(FloatFormat::F32),
        (b'f', 8) => Element::Float(FloatFormat::F64),
        (b'c', 8) => Element::Complex(FloatFormat::F32),
        (b'c', 16) => Element::Complex(FloatFormat::F64),
        _ => return None,
    })
}

/// NumPy's name for the type, if it has one.
fn name_of(element: Element) -> Option<String> {
    let kind = match element {
        Element::Bool => return Some("bool".into()),
        Element::Signed(_) => "int",
        Element::Unsigned(_) => "uint",
        Element::Float(FloatFormat::Bf16) => "bfloat",
        Element::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => "float",
        Element::Complex(FloatFormat::F32 | FloatFormat::F64) => "complex",
        _ => return None,
    };
    Some(format!("{kind}{}", 8 * element.size()))
}

/// An array's type, for an error.
pub(super) fn describe(element: Element, sizes: &[usize]) -> String {
    format!("an array of {} with the shape {sizes:?}", name_of(element).unwrap_or_else(|| element.to_string()))
}

pub(super) fn dtype_of(py: Python<'_>, element: Element) -> PyResult<Bound<'_, PyAny>> {
    let name = name_of(element).ok_or_else(|| PyTypeError::new_err(format!("NumPy has no type for {element}")))?;
    let known = NumPy::get(py)?.dtypes.bind(py);
    if let Some(dtype) = known.get_item(&name)? {
        return Ok(dtype);
    } else if element == Element::Float(FloatFormat::Bf16) {
        // This teaches NumPy the name.
        py.import("ml_dtypes")?;
    }
    let dtype = py.import("numpy")?.call_method1("dtype", (&name,))?;
    known.set_item(name, &dtype).map(|()| dtype)
}
