//! Data that is kept outside the ops, at the end of a file.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::dense_elements::element_size;
use crate::diagnostic::counted;
use crate::text::{BuiltinSyntax, Printer};
use crate::{Context, Type, attribute};

/// `dense_resource<name> : tensor<4xf32>`: elements whose bytes are in a [`Resource`].
///
/// Unlike the bytes of other attributes, these are never hashed or compared, and can be freed.
///
/// ```
/// use stratir::builtin::{Blob, DenseResourceElementsAttr, Resource};
///
/// let context = stratir::Context::new();
/// let resource = Resource::new("weights", Some(Blob::new(vec![1, 2, 3], 1)));
/// let weights = DenseResourceElementsAttr::new(&context, context.parse_type("tensor<3xi8>")?, resource);
/// assert_eq!(weights.resource(&context).blob().unwrap().bytes(), [1, 2, 3]);
///
/// weights.resource(&context).replace(None);
/// assert!(weights.resource(&context).blob().is_none());
/// # Ok::<(), stratir::Diagnostic>(())
/// ```
#[attribute("builtin.dense_resource", format = builtin, file_scoped, verify = check_shaped)]
pub struct DenseResourceElementsAttr {
    /// A vector, tensor or memref. Nothing checks that the blob has as many bytes as this calls for.
    #[self_type]
    ty: Type,
    /// Where the bytes are.
    #[opaque]
    #[by_ref]
    resource: Resource,
}

impl DenseResourceElementsAttr {
    /// The resource's blob, laid out as [`DenseElementsAttr::bytes`](super::DenseElementsAttr::bytes) but never as a
    /// splat. It is an error if there is none, or if its length is not that of the type's elements.
    #[track_caller]
    pub fn checked_blob(self, context: &Context) -> Result<Blob, String> {
        let (ty, resource) = (self.ty(context), self.resource(context));
        let name = String::from_utf8_lossy(resource.name());
        let blob = resource.blob().ok_or_else(|| format!("the resource `{name}` has no data"))?;
        let size = element_size(ty.element_or_self(context), context);
        let needed = size.zip(ty.element_count(context)).and_then(|(size, count)| count.checked_mul(size as u64));
        let (ty, given) = (ty.display(context), blob.bytes().len());
        match needed {
            Some(needed) if needed == given as u64 => Ok(blob),
            Some(needed) => {
                Err(format!("the resource `{name}` has {}, but {ty} takes {needed}", counted(given, "byte")))
            }
            None => Err(format!("the resource `{name}` cannot fill {ty}, which is not a fixed count of numbers")),
        }
    }
}

fn check_shaped(elements: DenseResourceElementsAttr, context: &Context) -> Result<(), String> {
    let element = elements.ty(context).shaped_element(context);
    element.map(drop).ok_or_else(|| "the elements of a resource need a vector, tensor or memref type".into())
}

impl BuiltinSyntax for DenseResourceElementsAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.list("dense_resource<", ">", [self.resource(printer.context())], Printer::resource_name);
    }
}

/// A named place for a [`Blob`]. Clones share the place, and a resource is equal only to its clones.
#[doc(alias = "DenseResourceElementsHandle", alias = "AsmDialectResourceHandle")]
#[derive(Clone)]
pub struct Resource(Arc<Place>);

struct Place {
    name: Box<[u8]>,
    blob: Mutex<Option<Blob>>,
}

impl Resource {
    /// A resource that differs from all others. One with no blob is named in a file, but not defined there.
    pub fn new(name: impl AsRef<[u8]>, blob: Option<Blob>) -> Self {
        Self(Arc::new(Place { name: name.as_ref().into(), blob: Mutex::new(blob) }))
    }

    /// Its name. The printer adds a suffix if another resource in the file has the same.
    pub fn name(&self) -> &[u8] {
        &self.0.name
    }

    /// What it holds now.
    pub fn blob(&self) -> Option<Blob> {
        self.lock().clone()
    }

    /// Changes what it holds, and gives what it held. `None` frees the bytes, once no clone of the blob is left.
    pub fn replace(&self, blob: Option<Blob>) -> Option<Blob> {
        std::mem::replace(&mut self.lock(), blob)
    }

    fn lock(&self) -> MutexGuard<'_, Option<Blob>> {
        self.0.blob.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Resource").field(&String::from_utf8_lossy(self.name())).field(&self.blob()).finish()
    }
}

/// Immutable bytes, with the alignment that a program that loads them must give them. Cloning takes constant time.
#[doc(alias = "AsmResourceBlob")]
#[derive(Clone, PartialEq, Eq)]
pub struct Blob {
    bytes: Arc<Vec<u8>>,
    alignment: u32,
}

impl Blob {
    /// Takes the bytes without copying them.
    ///
    /// # Panics
    /// If `alignment` is not a power of two.
    #[track_caller]
    pub fn new(bytes: Vec<u8>, alignment: u32) -> Self {
        assert!(alignment.is_power_of_two(), "the alignment of a blob must be a power of two");
        Self { bytes: Arc::new(bytes), alignment }
    }

    /// Its bytes. In this process they may lie at any address.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The alignment, in bytes.
    pub fn alignment(&self) -> u32 {
        self.alignment
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blob").field("length", &self.bytes.len()).field("alignment", &self.alignment).finish()
    }
}

/// One entry of a file's `external_resources`, which belong to other tools and are written back as they were read.
#[derive(Debug)]
pub(crate) struct ExternalResource {
    pub(crate) group: Box<str>,
    pub(crate) key: Box<[u8]>,
    pub(crate) value: ResourceValue,
}

#[derive(Debug)]
pub(crate) enum ResourceValue {
    Bool(bool),
    String(Box<[u8]>),
    Blob(Blob),
}
