//! The oldest Kubernetes that a kOps release accepts.

use anyhow::{Context, Result};

use crate::fields::Release;

/// `None` if the Go source does not define the constant, as in releases with no fixed floor.
pub fn oldest_kubernetes_minor(source: &str) -> Result<Option<String>> {
    let value = source
        .lines()
        .find_map(|line| line.trim().strip_prefix("OldestSupportedKubernetesVersion")?.trim().strip_prefix('='));
    let Some(value) = value else { return Ok(None) };
    let Release(major, minor, _) = value
        .split('"')
        .nth(1)
        .and_then(Release::parse)
        .with_context(|| format!("{} is not a version", value.trim()))?;
    Ok(Some(format!("{major}.{minor}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_floor_from_its_definition_only() {
        let floor = |value| oldest_kubernetes_minor(&format!("\tOldestSupportedKubernetesVersion {value}"));
        assert_eq!(floor("= \"1.31.0\"").unwrap().as_deref(), Some("1.31"));
        assert_eq!(floor(",").unwrap(), None);
        assert!(floor("= other").is_err());
    }
}
