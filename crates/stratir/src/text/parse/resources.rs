//! Resources: blobs that are kept at the end of a file.

use std::sync::PoisonError;

use super::Parser;
use crate::builtin::{Blob, DenseResourceElementsAttr, ExternalResource, Resource, ResourceValue};
use crate::{Attribute, Result, Type};

impl Parser<'_> {
    /// Reads what follows `dense_resource`.
    pub(super) fn dense_resource(&mut self, known_type: Option<Type>) -> Result<Attribute> {
        self.expect("<")?;
        let resource = self.resource()?;
        self.expect(">")?;
        let start = self.at;
        let ty = self.trailing_type(known_type)?.ok_or_else(|| self.expected("`:` and the type of the elements"))?;
        let elements = DenseResourceElementsAttr::try_new(self.context, ty, resource);
        elements.map(Attribute::from).map_err(|problem| self.error_at(start, problem))
    }

    /// Reads a name. All its uses in a file are one resource, whether they come before the blob or after it.
    fn resource(&mut self) -> Result<Resource> {
        let name = self.keyword_or_string().map_err(|_| self.expected("the name of a resource"))?;
        let mut known = self.file.resources.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(known.entry(name.into()).or_insert_with_key(|name| Resource::new(name, None)).clone())
    }

    /// Reads `{-# ... #-}`, and adds the external resources in it to `external`.
    pub(super) fn file_metadata(&mut self, external: &mut Vec<ExternalResource>) -> Result<()> {
        self.each("{-#", "#-}", |parser| {
            let is_external = parser.eat("external_resources");
            if !is_external && !parser.eat("dialect_resources") {
                return Err(parser.error("expected `dialect_resources` or `external_resources`"));
            }
            parser.expect(":")?;
            parser.each("{", "}", |parser| {
                let (start, group) = (parser.at, parser.eat_keyword().ok_or_else(|| parser.error("expected a name"))?);
                parser.expect(":")?;
                if !is_external && parser.context.dialect(group).is_none() {
                    return Err(parser.error_at(start, format_args!("the dialect `{group}` is not registered")));
                }
                parser.each("{", "}", |parser| match group {
                    _ if is_external => parser.external_resource(group).map(|entry| external.push(entry)),
                    "builtin" => parser.builtin_resource(),
                    _ => Err(parser.error(format_args!("the dialect `{group}` has no resources"))),
                })
            })
        })
    }

    fn builtin_resource(&mut self) -> Result<()> {
        let resource = self.resource()?;
        self.expect(":")?;
        resource.replace(Some(self.blob()?));
        Ok(())
    }

    fn external_resource(&mut self, group: &str) -> Result<ExternalResource> {
        let key = self.keyword_or_string()?.into();
        self.expect(":")?;
        let value = match self.peek_keyword() {
            Some("true" | "false") => ResourceValue::Bool(self.eat_keyword() == Some("true")),
            _ if self.at("\"0x") => ResourceValue::Blob(self.blob()?),
            _ => ResourceValue::String(self.string()?.into()),
        };
        Ok(ExternalResource { group: group.into(), key, value })
    }

    /// Reads a hexadecimal string whose first four bytes are the alignment of the rest.
    fn blob(&mut self) -> Result<Blob> {
        let (start, mut bytes) = (self.at, self.hex_string()?);
        let alignment = match bytes[..] {
            // This is how MLIR writes an empty blob.
            [0, 0, 0, 0] => Some(1),
            _ => bytes.first_chunk().map(|&first| u32::from_le_bytes(first)),
        };
        let Some(alignment) = alignment.filter(|alignment| alignment.is_power_of_two()) else {
            return Err(self.error_at(start, "a blob must start with its alignment: a power of two, in four bytes"));
        };
        bytes.drain(..4);
        Ok(Blob::new(bytes, alignment))
    }
}
