//! Blobs, and what other tools keep in the file.

use super::cursor::Cursor;
use super::file::{DialectEntry, StringSource};
use crate::Result;
use crate::builtin::{Blob, ExternalResource, Resource, ResourceValue};
use crate::bytecode::format::resource_kind;

#[derive(Default)]
pub(super) struct Resources {
    pub(super) builtin: Vec<Resource>,
    pub(super) external: Vec<ExternalResource>,
}

impl Resources {
    pub(super) fn read<'f>(
        mut sizes: Cursor<'_>,
        mut data: Cursor<'_>,
        dialects: &[DialectEntry],
        strings: &impl StringSource<'f>,
    ) -> Result<Self> {
        let mut resources = Self::default();
        for _ in 0..sizes.count()? {
            let group = sizes.number()?;
            for _ in 0..sizes.count()? {
                let name = Some(strings.name(&sizes, group)?).filter(|name| crate::text::is_keyword(name.as_bytes()));
                let group = name.ok_or_else(|| sizes.error("a group of resources must be named by a keyword"))?.into();
                let (key, value) = entry(&mut sizes, &mut data, strings)?;
                let value = value.ok_or_else(|| data.error("this external resource has no value"))?;
                resources.external.push(ExternalResource { group, key: key.into(), value });
            }
        }
        while !sizes.rest().is_empty() {
            let dialect = &dialects[sizes.index(dialects.len(), "dialect")?];
            if !dialect.is_builtin {
                return Err(sizes.error(format_args!("the dialect `{}` has no resources", dialect.name)));
            }
            for _ in 0..sizes.count()? {
                resources.builtin.push(match entry(&mut sizes, &mut data, strings)? {
                    (key, None) => Resource::new(key, None),
                    (key, Some(ResourceValue::Blob(blob))) => Resource::new(key, Some(blob)),
                    _ => return Err(sizes.error("a builtin resource must be a blob")),
                });
            }
        }
        Ok(resources)
    }
}

/// A key, and its value unless it is only declared.
fn entry<'f>(
    sizes: &mut Cursor<'_>,
    data: &mut Cursor<'_>,
    strings: &impl StringSource<'f>,
) -> Result<(&'f [u8], Option<ResourceValue>)> {
    let (key, mut data, kind) = (sizes.number()?, data.part(sizes.number()?)?, sizes.byte()?);
    let value = match kind {
        _ if data.rest().is_empty() => None,
        resource_kind::BLOB => {
            let (alignment, length) = (data.alignment()?, data.number()?);
            data.skip_padding(alignment)?;
            Some(ResourceValue::Blob(Blob::new(data.part(length)?.rest().to_vec(), alignment)))
        }
        resource_kind::BOOL => Some(ResourceValue::Bool(data.byte()? != 0)),
        resource_kind::STRING => {
            let index = data.number()?;
            Some(ResourceValue::String(strings(&data, index)?.into()))
        }
        _ => return Err(sizes.error_at(sizes.at - 1, format_args!("there is no kind of resource {kind}"))),
    };
    data.finish("a resource")?;
    Ok((strings(sizes, key)?, value))
}
