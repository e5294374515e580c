//! The syntax of labels, which the keys and values of taints share.

use super::Fault;
use crate::text::code;

const LONGEST_NAME: usize = 63;
const LONGEST_PREFIX: usize = 253;
const NAME_HELP: &str = "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";

pub fn label_key_fault(key: &str) -> Option<Fault> {
    let fault = |why: &str, help| Fault::new(format!("the key {} {why}", code(key)), help);
    let Some((prefix, name)) = key.split_once('/') else { return name_fault(key).map(|why| fault(&why, NAME_HELP)) };
    if name.contains('/') {
        Some(fault("has more than one `/`", "write `name` or `example.com/name`"))
    } else if !is_dns_name(prefix) {
        Some(fault("has a prefix that is not a DNS name", "put a lower-case name such as `example.com` before the `/`"))
    } else {
        name_fault(name).map(|why| fault(&format!("{why} after the `/`"), NAME_HELP))
    }
}

pub fn label_value_fault(value: &str) -> Option<Fault> {
    let why = name_fault(value).filter(|_| !value.is_empty())?;
    Some(Fault::new(format!("the value {} {why}", code(value)), NAME_HELP))
}

fn name_fault(name: &str) -> Option<String> {
    if name.is_empty() {
        Some("is empty".to_owned())
    } else if let Some(stray) = name.chars().find(|c| !c.is_ascii_alphanumeric() && !"-_.".contains(*c)) {
        Some(format!("may not hold {}", if stray == ' ' { "a space".to_owned() } else { code(&stray.to_string()) }))
    } else if name.len() > LONGEST_NAME {
        Some(format!("has more than {LONGEST_NAME} characters"))
    } else {
        (!has_plain_ends(name)).then(|| "must start and end with a letter or digit".to_owned())
    }
}

fn has_plain_ends(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain) && text.ends_with(is_plain)
}

pub fn is_dns_name(name: &str) -> bool {
    let is_part = |part: &str| has_plain_ends(part) && part.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    name.len() <= LONGEST_PREFIX && name.split('.').all(is_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys() {
        for key in ["a", "A_b.c-9", "example.com/Name", &format!("a.b/{}", "x".repeat(63))] {
            assert_eq!(label_key_fault(key), None);
        }
        for key in ["", "/a", "a/", "a/b/c", "Example.com/a", "a..b/c", "a_b/c", "-a", "é", &"x".repeat(64)] {
            assert!(label_key_fault(key).is_some(), "{key}");
        }
    }

    #[test]
    fn values() {
        assert_eq!(["", "v1.2_a"].map(label_value_fault), [None, None]);
        assert_eq!(label_value_fault("data team").unwrap().message, "the value `data team` may not hold a space");
        assert!(label_value_fault("a/b").is_some() && label_value_fault("a.").is_some());
    }
}
