//! Release numbers as people write them (`v1.34`, `1.19.0-alpha.5`), and sets of releases.

use std::fmt;

use crate::text::split;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Alpha(u32),
    Beta(u32),
    Candidate(u32),
    Final,
}

impl Version {
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch, stage: Stage::Final }
    }

    /// Accepts a leading `v`, a missing patch number and a vendor's suffix.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix('v').unwrap_or(text);
        let text = split(text, b'+').next()?;
        let (numbers, suffix) =
            text.bytes().position(|byte| byte == b'-').map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
        let mut numbers = split(numbers, b'.').map(|part| part.parse::<u32>().ok());
        let (major, minor) = (numbers.next()??, numbers.next()??);
        let patch = numbers.next().unwrap_or(Some(0))?;
        let (name, number) = suffix.split_once(['.']).unwrap_or((suffix, ""));
        let number = number.parse().unwrap_or(0);
        let stage = match name {
            "alpha" => Stage::Alpha(number),
            "beta" => Stage::Beta(number),
            "rc" => Stage::Candidate(number),
            _ => Stage::Final,
        };
        numbers.next().is_none().then_some(Self { major, minor, patch, stage })
    }

    /// The major and minor number, for comparisons such as `version.series() >= (1, 24)`.
    pub fn series(self) -> (u32, u32) {
        (self.major, self.minor)
    }

    /// Whether this is in `ranges`, written as for [`Releases`].
    #[inline]
    pub fn is_in(self, ranges: &'static str) -> bool {
        // Rules ask this of every group, and nearly always in this form.
        if let [b'1', b'.', tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'.', b'.'] = *ranges.as_bytes() {
            return self.series() >= (1, u32::from(tens - b'0') * 10 + u32::from(ones - b'0'));
        }
        Releases(ranges).contains(self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        match self.stage {
            Stage::Alpha(number) => write!(f, "-alpha.{number}"),
            Stage::Beta(number) => write!(f, "-beta.{number}"),
            Stage::Candidate(number) => write!(f, "-rc.{number}"),
            Stage::Final => Ok(()),
        }
    }
}

/// Half-open ranges, such as `1.33.2..1.34 1.34.2..`. The empty text means every release.
///
/// A pre-release counts as the release that it leads to, unless the bound is itself a pre-release.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Releases(pub &'static str);

impl Releases {
    pub fn is_all(self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(self, version: Version) -> bool {
        let reached = |bound: Version| match bound.stage {
            Stage::Final => Version { stage: Stage::Final, ..version } >= bound,
            _ => version >= bound,
        };
        self.is_all() || self.ranges().any(|(start, end)| start.is_none_or(reached) && !end.is_some_and(reached))
    }

    /// The first release of the set that is newer than `version`.
    pub fn first_after(self, version: Version) -> Option<Version> {
        self.ranges().filter_map(|(start, _)| start).find(|start| *start > version)
    }

    /// The release from which the set holds no more.
    pub fn end(self) -> Option<Version> {
        self.ranges().last()?.1
    }

    fn ranges(self) -> impl Iterator<Item = (Option<Version>, Option<Version>)> {
        let bound = |text: &str| {
            let version = Version::parse(text);
            assert!(text.is_empty() || version.is_some(), "a table has the malformed release `{text}`");
            version
        };
        split(self.0, b' ').filter_map(move |range| {
            let at = range.as_bytes().windows(2).position(|pair| pair == b"..")?;
            Some((bound(&range[..at]), bound(&range[at + 2..])))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn parses_the_forms_people_write() {
        assert_eq!(version("v1.34"), Version::new(1, 34, 0));
        assert_eq!(version("1.27.3-eks-1"), Version::new(1, 27, 3));
        assert_eq!(version("1.19.0-alpha.5").to_string(), "1.19.0-alpha.5");
        for bad in ["", "1", "latest", "1.2.3.4", "1.x"] {
            assert_eq!(Version::parse(bad), None, "{bad}");
        }
    }

    #[test]
    fn ranges_are_half_open_and_may_have_gaps() {
        let backported = "1.33.2..1.34 1.34.2..";
        let held = ["1.33.1", "1.33.2", "1.34.0", "1.34.2"].map(|text| version(text).is_in(backported));
        assert_eq!(held, [false, true, false, true]);
    }

    #[test]
    fn a_pre_release_belongs_to_its_release() {
        assert!(version("1.19.0-alpha.5").is_in("1.19.."));
        assert!(!version("1.19.0-alpha.5").is_in("..1.19"));
        assert!(version("1.19.0-alpha.2").is_in("..1.19.0-alpha.3"));
    }
}
