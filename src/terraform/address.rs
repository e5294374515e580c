//! Addresses such as `module.a["b"].aws_iam_role.c[0]`.

/// Whether `address` is `prefix`, or an instance or a member of it.
pub fn is_within(address: &str, prefix: &str) -> bool {
    address.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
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
    fn keys_may_hold_brackets_and_quotes() {
        assert_eq!(without_keys(r#"module.a["x]\"."].role.c[0]"#), "module.a.role.c");
        assert!(is_within("module.a[0].b.c", "module.a") && !is_within("module.ab", "module.a"));
    }
}
