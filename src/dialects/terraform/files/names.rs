//! What Terraform makes of a file, by its name.

use std::path::{Path, PathBuf};

use crate::dialects::terraform::terragrunt;

pub fn is_configuration(path: &Path) -> bool {
    // Terraform passes over hidden files here, though not among files of values.
    has_ending(path, &[".tf", ".tf.json", ".tofu", ".tofu.json"])
        && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

pub fn is_claimed(path: &Path) -> bool {
    is_configuration(path) || is_values(path) || terragrunt::is_config(path)
}

/// Whether `path` is among what `terraform init` downloads.
pub fn is_installed(path: &Path) -> bool {
    path.ancestors().any(|above| above.ends_with(".terraform/modules"))
}

pub fn is_tofu(path: &Path) -> bool {
    has_ending(path, &[".tofu", ".tofu.json"])
}

/// The configuration among the files of one directory. OpenTofu reads `a.tofu` in place of `a.tf`.
pub fn configuration(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| is_configuration(path));
    let shadowed = paths.iter().filter(|path| is_tofu(path)).filter_map(|path| {
        let (stem, json) = path.file_name()?.to_str()?.rsplit_once(".tofu")?;
        Some(path.with_file_name(format!("{stem}.tf{json}")))
    });
    let shadowed: Vec<PathBuf> = shadowed.collect();
    paths.retain(|path| !shadowed.contains(path));
    paths
}

pub fn is_values(path: &Path) -> bool {
    has_ending(path, &[".tfvars", ".tfvars.json"])
}

/// Whether Terraform loads these values without being told to.
pub fn is_automatic_values(path: &Path) -> bool {
    path.ends_with("terraform.tfvars")
        || path.ends_with("terraform.tfvars.json")
        || has_ending(path, &[".auto.tfvars", ".auto.tfvars.json"])
}

/// Never for the files that Emacs and macOS leave beside another.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
        && !matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.', b'#' | b'_', ..])
}
