//! Constraints on Terraform and its providers that rule out a release of the EKS module.

use super::prelude::*;
use crate::dialects::terraform::eks_module::{self, Certainty};
use crate::dialects::terraform::version_range;

pub fn unmet(cx: &Context, out: &mut Vec<Finding>) {
    // A fork may have requirements of its own.
    for call in cx.plan.module_uses.iter().filter(|call| call.release.fork.is_none()) {
        let release = &call.release;
        for constraint in &cx.plan.constraints {
            let allows_any = |other: &str| version_range::floor(&format!("{}, {other}", constraint.text)).is_some();
            let unmet =
                |version| eks_module::requirement(call.part, &constraint.name, version).filter(|own| !allows_any(own));
            let is_readable = allows_any(">= 0.0");
            let is_certain = release.certainty != Certainty::Guessed
                && release.allowed.releases.iter().all(|&version| unmet(version).is_some());
            let Some(needed) = unmet(release.version).filter(|_| is_readable && is_certain) else { continue };
            let (what, help) = match constraint.name.as_str() {
                "terraform" => ("Terraform".to_owned(), "install such a release"),
                name => (format!("the {} provider", code(name)), "run `terraform init -upgrade`"),
            };
            let message = format!("release {} of the EKS module needs {what} at {}", release.version, code(needed));
            let finding = Finding::error(constraint.span, message)
                .label("this allows no such release")
                .related(release.span, format!("this gives release {}", release.version))
                .note("no release meets both constraints, so `terraform init` fails")
                .help(format!("change this constraint so that it allows {}, then {help}", code(needed)));
            out.push(Finding { object: call.address.clone(), ..finding });
        }
    }
}
