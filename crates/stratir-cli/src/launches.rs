//! What `gpu.launch_func` calls under `run`.

use std::sync::OnceLock;

use stratir::builtin::ModuleOp;
use stratir::{Ir, Result};
use stratir_gpu::{Device, HostLaunches};
use stratir_jit::Jit;

use crate::report;
use crate::shaders::open_device;

/// The process runs one program.
static LAUNCHES: OnceLock<(HostLaunches, Device)> = OnceLock::new();

/// Takes the kernels out of a module, and offers `jit` what launches them. Only if there is a launch is a device
/// opened, and that is before any thread of the program can read the environment.
pub(crate) fn connect(jit: Jit, ir: &mut Ir, module: ModuleOp, is_baseline: bool) -> Result<Jit> {
    let launches = HostLaunches::extract(ir, module)?;
    if launches.is_empty() {
        return Ok(jit);
    }
    let device = open_device(is_baseline).map_err(|error| launches.failure(0, &error))?;
    LAUNCHES.get_or_init(|| (launches, device));
    Ok(jit.function(HostLaunches::SYMBOL, launch as extern "C" fn(u64, *const *const u8)))
}

extern "C" fn launch(site: u64, operands: *const *const u8) {
    let (launches, device) = LAUNCHES.wait();
    // SAFETY: only the program calls this, and the user vouches for that.
    #[allow(unsafe_code)]
    if let Err(error) = unsafe { launches.launch(device, site, operands) } {
        report(error);
        std::process::exit(1);
    }
}
