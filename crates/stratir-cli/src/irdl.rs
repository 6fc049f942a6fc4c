//! `--irdl-file`: dialects that are loaded into each context of a command.

use std::sync::Arc;

use stratir::{Context, Ir};
use stratir_irdl::Irdl;

use crate::Failure;
use crate::flags::{CommandLine, Flag, valued};
use crate::input::Input;

pub(crate) const FLAG: Flag =
    valued("irdl-file", "FILE", "Load the dialects that FILE defines in IRDL; may be repeated");

pub(crate) struct IrdlFiles(Vec<Input>);

impl IrdlFiles {
    pub(crate) fn read(line: &CommandLine) -> Result<Self, Failure> {
        let paths = line.paths(FLAG.name).filter(|path| !path.as_os_str().is_empty());
        paths.map(|path| Input::read(Some(path), None, &Context::new())).collect::<Result<_, _>>().map(Self)
    }

    /// Call this before unregistered dialects are allowed, since MLIR allows none in these files.
    pub(crate) fn load_into(&self, mut context: Context) -> Result<Context, Failure> {
        if self.0.is_empty() {
            return Ok(context);
        }
        context.register::<Irdl>();
        let context = Arc::new(context);
        for file in &self.0 {
            let mut ir = Ir::new(Arc::clone(&context));
            let loaded =
                file.parse(&file.whole(), false, &mut ir).and_then(|module| stratir_irdl::load_from(&ir, module));
            loaded.map_err(|error| {
                file.report(error);
                Failure::Reported
            })?;
        }
        Ok(Arc::into_inner(context).expect("nothing that was loaded holds the context"))
    }
}
