//! The limits on a resource's tags.

pub const MOST_TAGS: usize = 50;
/// The start of the key that gives a resource to a Kubernetes cluster.
pub const CLUSTER_TAG: &str = "kubernetes.io/cluster/";
const LONGEST_KEY: usize = 128;
const LONGEST_VALUE: usize = 256;

/// Why AWS refuses a key, worded to follow "this tag's key".
pub fn tag_key_fault(key: &str) -> Option<String> {
    if key.starts_with("aws:") {
        return Some("starts with `aws:`, which AWS keeps for itself".to_owned());
    }
    length_fault(key, LONGEST_KEY)
}

pub fn tag_value_fault(value: &str) -> Option<String> {
    length_fault(value, LONGEST_VALUE)
}

/// Whether the instance metadata service can serve a tag with this key.
pub fn fits_metadata(key: &str) -> bool {
    !matches!(key, "." | ".." | "_index") && key.chars().all(|c| c.is_ascii_alphanumeric() || "+-=.,_:@".contains(c))
}

fn length_fault(text: &str, longest: usize) -> Option<String> {
    let length = if text.len() > longest { text.chars().count() } else { return None };
    (length > longest).then(|| format!("has {length} characters, and AWS allows {longest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_count_characters() {
        assert_eq!([128, 129].map(|length| tag_key_fault(&"é".repeat(length)).is_some()), [false, true]);
        assert_eq!([256, 257].map(|length| tag_value_fault(&"é".repeat(length)).is_some()), [false, true]);
    }
}
