//! Types and attributes that bytecode holds as text.

use std::sync::{Arc, Mutex, PoisonError};

use super::scanner::FileState;
use super::{ParseOptions, Parser};
use crate::builtin::{DistinctAttr, Resource};
use crate::context::ElementId;
use crate::{Context, Result};

/// Reads the texts of one file, which share its resources.
pub(crate) struct FragmentParser(Arc<FileState>);

impl FragmentParser {
    pub(crate) fn new(resources: &[Resource]) -> Self {
        let resources = resources.iter().map(|resource| (resource.name().into(), resource.clone())).collect();
        Self(Arc::new(FileState { resources: Mutex::new(resources), ..FileState::default() }))
    }

    /// In `text`, `distinct[N]` is the one at that position of `distinct` or, past its end, a new one.
    pub(crate) fn parse(
        &mut self,
        context: &Context,
        text: &str,
        is_type: bool,
        distinct: &[DistinctAttr],
    ) -> Result<ElementId> {
        *self.0.distinct.lock().unwrap_or_else(PoisonError::into_inner) = (0..).zip(distinct.iter().copied()).collect();
        let mut parser = Parser::new(context, text, &ParseOptions::default());
        parser.file = Arc::clone(&self.0);
        let id = if is_type { parser.ty()?.0 } else { parser.attribute()?.0 };
        if parser.at_end() { Ok(id) } else { Err(parser.expected("the end")) }
    }
}
