//! Addresses such as `module.a["b"].aws_iam_role.c[0]`.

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
    fn keys_may_hold_brackets_and_quotes() {
        assert_eq!(without_keys(r#"module.a["x]\"."].role.c[0]"#), "module.a.role.c");
        assert!(is_within("module.a[0].b.c", "module.a") && !is_within("module.ab", "module.a"));
    }
}
