//! What goes wrong between a file's text and the ClusterConfig that eksctl sees.

use super::prelude::*;
use crate::eksctl::manifest::Manifest;
use crate::source::Sources;

pub fn syntax(manifest: &Manifest, _: &Sources, out: &mut Vec<Finding>) {
    for error in manifest.syntax_errors.iter().filter(|error| !error.is_limit) {
        let finding = Finding::error(error.span, format!("eksctl cannot read this file: {}", error.message));
        out.push(finding.help("check the indentation, quotes and brackets on this line and the one before"));
    }
}
