//! Addresses such as `module.a["b"].aws_iam_role.c[0]`.

use std::collections::HashSet;

use super::plan::ANY_KEY;

/// Whether `address` is `prefix`, or an instance or a member of it.
pub fn is_within(address: &str, prefix: &str) -> bool {
    address.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// All that `address` [is within](is_within), from the outermost to itself.
pub fn prefixes(address: &str) -> impl DoubleEndedIterator<Item = &str> {
    address.match_indices(['.', '[']).map(|(at, _)| &address[..at]).chain([address])
}

/// Whether one address is within the other, where `[*]` stands for any key.
pub fn overlap(mut one: &str, mut other: &str) -> bool {
    loop {
        let (a, b) = (first_step(one), first_step(other));
        if a.is_empty() || b.is_empty() {
            return true;
        }
        if a != b && !([a, b].contains(&ANY_KEY) && a.starts_with('[') && b.starts_with('[')) {
            return false;
        }
        (one, other) = (&one[a.len()..], &other[b.len()..]);
    }
}

/// Addresses, of which it is quick to tell whether any [overlaps](overlap) another.
#[derive(Default)]
pub struct Addresses<'a> {
    exact: HashSet<&'a str>,
    /// All that those are within.
    around: HashSet<&'a str>,
    with_any_key: Vec<&'a str>,
}

impl<'a> Addresses<'a> {
    pub fn new(addresses: &mut dyn Iterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for address in addresses {
            if address.is_empty() || address.contains(ANY_KEY) {
                all.with_any_key.push(address);
            } else {
                all.exact.insert(address);
                all.around.extend(prefixes(address));
            }
        }
        all
    }

    pub fn overlap(&self, address: &str) -> bool {
        let is_among_exact = match address.is_empty() || address.contains(ANY_KEY) {
            true => self.exact.iter().any(|other| overlap(address, other)),
            false => self.around.contains(address) || prefixes(address).any(|outer| self.exact.contains(outer)),
        };
        is_among_exact || self.with_any_key.iter().any(|other| overlap(address, other))
    }
}

/// A name with its leading dot, or a key with its brackets.
fn first_step(address: &str) -> &str {
    let end = match address.starts_with("[\"") {
        true => address.find("\"]").map(|quote| quote + 2),
        false => address.match_indices(['.', '[']).map(|(at, _)| at).find(|&at| at > 0),
    };
    &address[..end.unwrap_or(address.len())]
}

/// The address with every `[key]` left out.
pub fn without_keys(address: &str) -> String {
    let (mut in_key, mut in_quotes, mut is_escaped) = (false, false, false);
    let keep = |&c: &char| {
        let was_in_key = in_key;
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = in_quotes,
            '"' => in_quotes = !in_quotes,
            '[' | ']' if !in_quotes => in_key = c == '[',
            _ => {}
        }
        !was_in_key && !in_key
    };
    address.chars().filter(keep).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_key() {
        assert!(overlap("module.a[*].g.b", r#"module.a["x.y"].g.b[0]"#) && overlap("g.b[0]", "g.b[*]"));
        assert!(!overlap(r#"module.a[*].g["x"]"#, r#"module.a[0].g["y"]"#) && !overlap("g.b", "g.bc"));
    }

    #[test]
    fn a_set_overlaps_what_one_of_its_addresses_does() {
        let all =
            ["", "g.b", "g.bc", "g.b[0]", "g.b[*]", r#"g.b["x.y"]"#, "module.a", "module.a[*].g.b", "module.a[1].g.b"];
        for (one, other) in all.iter().flat_map(|one| all.map(|other| (*one, other))) {
            assert_eq!(Addresses::new(&mut [one].into_iter()).overlap(other), overlap(one, other), "{one} {other}");
        }
    }

    #[test]
    fn keys_may_hold_brackets_and_quotes() {
        assert_eq!(without_keys(r#"module.a["x]\"."].role.c[0]"#), "module.a.role.c");
        assert!(is_within("module.a[0].b.c", "module.a") && !is_within("module.ab", "module.a"));
    }
}
