//! containerd settings that kOps refuses or trips over.

use super::REFUSED;
use crate::kops::rules::prelude::*;
use crate::version::Version;

pub fn version(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let containerd = object.spec().child("containerd");
    let is_group = object.kind == Some(Kind::InstanceGroup);
    if !containerd.is_set() || !cx.kops().is_in(if is_group { "1.24.." } else { "1.19.." }) {
        return;
    }
    let (field, nri) = (containerd.child("version"), containerd.get("nri.enabled"));
    let uses_nri = nri.bool() == Some(true) && cx.kops().is_in("1.29..");
    let Some(written) = field.str() else {
        if uses_nri && field.is_absent() {
            out.push(
                Finding::error(nri.span(), "NRI needs a `version` in the same `containerd` block")
                    .note("kOps crashes while validating the object")
                    .help("add `version`, 1.7.0 or later"),
            );
        }
        return;
    };
    let refused = |message: &str, help| Finding::error(field.span(), message).note(REFUSED).help(help);
    let digits = written.trim().trim_start_matches('v');
    let Some(version) = Version::parse(digits) else {
        // kOps also reads a lone major number.
        if digits.parse::<u32>().is_err() {
            out.push(refused("this is not a containerd version", "write one such as `1.7.28`"));
        }
        return;
    };
    if version < Version::new(1, 3, 4) {
        out.push(refused("kOps needs containerd 1.3.4 or later", "remove `version` to get the default"));
    } else if uses_nri && (version < Version::new(1, 7, 0) || digits != written || digits.matches('.').count() < 2) {
        let help = "write all three numbers, without a `v`";
        out.push(
            refused("NRI needs an exact containerd version, 1.7.0 or later", help).related(nri.span(), "NRI is on"),
        );
    }
}
