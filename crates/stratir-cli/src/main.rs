//! The `stratir` command.

use std::process::ExitCode;

use stratir_cli::Tool;
use stratir_irdl::Irdl;
use stratir_pdl::ApplyPdl;
use stratir_pdl::dialect::Pdl;

fn main() -> ExitCode {
    Tool::new("stratir", |context| _ = stratir_dialects::register_all(context).register::<Irdl>().register::<Pdl>())
        .passes(stratir_dialects::register_passes)
        .passes(|registry| ApplyPdl::new().register(registry))
        .main()
}
