//! GPUs for which a node gets no driver.

use crate::aws::{is_kepler, is_nvidia};
use crate::finding::{Finding, Severity};
use crate::group::{GpuDriver, NodeGroup, Text};
use crate::text::code;

pub fn driver_missing(group: &NodeGroup, out: &mut Vec<Finding>) {
    let Some(aws) = group.aws.as_ref().filter(|aws| !aws.is_assumed && !aws.image.varies) else { return };
    let types = &group.machine_types;
    let Some(driver) = aws.gpu_driver.as_ref().filter(|_| types.iter().any(|name| is_nvidia(&name.value))) else {
        return;
    };
    let mut scripts = aws.user_data.iter().flat_map(|data| &data.scripts);
    if scripts.any(|script| script.value.to_ascii_lowercase().contains("nvidia")) {
        return;
    }
    let (severity, remedy) = match driver.value {
        GpuDriver::Recent => return out.extend(types.iter().filter(|name| is_kepler(&name.value)).map(too_old)),
        GpuDriver::Absent { remedy } => (Severity::Warning, remedy),
        GpuDriver::NotRequested { remedy } => (Severity::Advice, remedy),
    };
    // Among other types, one with a GPU may be listed only for its spare capacity.
    let Some(name) = types.first().filter(|_| types.iter().all(|name| is_nvidia(&name.value))) else { return };
    out.push(
        Finding::new(
            severity,
            name.span,
            format!("{} has an NVIDIA GPU, but the nodes get no driver", code(&name.value)),
        )
        .related(driver.span, "the image has no NVIDIA driver")
        .note("unless something in the cluster installs one, pods that ask for a GPU stay Pending")
        .help(remedy),
    );
}

fn too_old(name: &Text) -> Finding {
    Finding::warning(name.span, format!("the GPU of {} is too old for the nodes' NVIDIA driver", code(&name.value)))
        .note("the GPU needs a driver of the 470 series or earlier, so pods cannot use it")
        .help("use a newer type, such as `g4dn.xlarge`")
}
