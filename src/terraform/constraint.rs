//! Version constraints on providers, such as `~> 4.67`.

use crate::version::Version;

/// The first release that is too new for `constraint`; `None` when it has no upper bound.
pub fn ceiling(constraint: &str) -> Option<Version> {
    let of_part = |part: &str| {
        let number = part.trim_start_matches(['<', '>', '=', '~', '!', ' ']);
        let bound = Version::parse(number).or_else(|| Version::parse(&format!("{}.0", number.trim())))?;
        let Version { major, minor, patch, .. } = bound;
        match (part[..part.len() - number.len()].trim(), number.matches('.').count()) {
            ("" | "=" | "<=", _) => Some(Version::new(major, minor, patch.checked_add(1)?)),
            ("<", _) => Some(bound),
            ("~>", 1) => Some(Version::new(major.checked_add(1)?, 0, 0)),
            ("~>", 2) => Some(Version::new(major, minor.checked_add(1)?, 0)),
            _ => None,
        }
    };
    constraint.split(',').filter_map(of_part).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_upper_bound_rules_out_a_release() {
        let bounded = [("= 1.131.0", "1.131.1"), ("~> 1.23.0", "1.24"), ("~> 4.67", "5.0"), (">= 1.0, < 5", "5.0")];
        for (constraint, first) in bounded {
            assert_eq!(ceiling(constraint), Version::parse(first), "{constraint}");
        }
        for constraint in ["", ">= 1.23.0", "!= 1.2.0"] {
            assert_eq!(ceiling(constraint), None, "{constraint}");
        }
    }
}
