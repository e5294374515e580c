//! A project's stable releases.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32, pub u32);

impl Release {
    /// Accepts `1.15.0` and `v1.36.2`, but no pre-release.
    pub fn parse(version: &str) -> Option<Self> {
        let numbers = version.strip_prefix('v').unwrap_or(version).split('.');
        match numbers.map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?[..] {
            [major, minor, patch] => Some(Self(major, minor, patch)),
            _ => None,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// One tag for each stable release from `oldest` on; some were tagged both with and without the `v`.
pub fn stable_tags(tags: Vec<String>, oldest: Release) -> BTreeMap<Release, String> {
    tags.into_iter()
        .filter_map(|tag| Some((Release::parse(&tag)?, tag)))
        .filter(|(release, _)| *release >= oldest)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_each_stable_release_once_in_numeric_order() {
        let tags = ["1.10.0", "1.7.1", "1.9.0", "v1.10.0", "v1.11.0-beta.1", "latest"];
        let releases: Vec<_> = stable_tags(tags.map(String::from).into(), Release(1, 8, 0)).into_keys().collect();
        assert_eq!(releases, [Release(1, 9, 0), Release(1, 10, 0)]);
    }
}
