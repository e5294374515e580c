//! Files that Terraform or Terragrunt cannot read.

use super::prelude::*;
use crate::dialects::terraform::terragrunt;

pub fn invalid(cx: &Context, out: &mut Vec<Finding>) {
    for error in cx.plan.syntax_errors.iter().filter(|error| !error.is_limit) {
        let tool = if terragrunt::is_config(&cx.sources[error.span.file].path) { "Terragrunt" } else { "Terraform" };
        out.push(
            Finding::error(error.span, format!("{tool} cannot read this file: {}", error.message))
                .note("the module's node groups are not checked until it parses")
                .help("check the brackets, quotes and `=` on this line and the one before"),
        );
    }
}
