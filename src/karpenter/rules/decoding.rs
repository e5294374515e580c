//! What goes wrong between a file's text and the objects that the API server sees.

use super::prelude::*;

pub fn syntax(manifest: &Manifest, _: &Context, out: &mut Vec<Finding>) {
    for error in manifest.syntax_errors.iter().filter(|error| !error.is_limit) {
        out.push(
            Finding::error(error.span, format!("kubectl cannot read this file: {}", error.message))
                .note("nothing from here to the end of the file is applied")
                .help("check the indentation, quotes and brackets on this line and the one before"),
        );
    }
}
