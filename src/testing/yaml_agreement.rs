//! The YAML tree against that of serde_yaml, whose scanner has the same origin as Go's.

use std::sync::LazyLock;

use proptest::prelude::*;
use regex::Regex;
use serde::Deserialize;
use serde_yaml::Value as Peer;

use super::parse_yaml;
use super::samples::{manifest, mutated, mutations, seeded};
use crate::source::HOLE;
use crate::syntax::{Node, Style, Value};

/// Plain scalars whose type differs in YAML 1.1: more booleans, and numbers with a leading zero or underscores.
static OLD_SCALAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(y|n|yes|no|on|off|[-+]?0[0-9xob][0-9a-f_]*|[-+.0-9][-+.0-9a-fox]*_.*)$").unwrap()
});

fn agrees(ours: &Node, peer: &Peer, text: &str) -> bool {
    match (&ours.value, peer) {
        (Value::Null, Peer::Null) => true,
        (Value::Bool(ours), Peer::Bool(peer)) => ours == peer,
        (Value::Int(ours), Peer::Number(peer)) => Some(*ours) == peer.as_i64(),
        (Value::Float(ours), Peer::Number(peer)) => peer.as_f64().is_some_and(|peer| ours.total_cmp(&peer).is_eq()),
        (Value::Str(ours), Peer::String(peer)) => ours == peer,
        (Value::List(ours), Peer::Sequence(peer)) => {
            ours.len() == peer.len() && ours.iter().zip(peer).all(|(ours, peer)| agrees(ours, peer, text))
        }
        (Value::Map(ours), Peer::Mapping(peer)) => {
            ours.len() == peer.len()
                && ours.iter().zip(peer).all(|(entry, (key, value))| {
                    let is_same_key = key.as_str().is_none_or(|key| entry.key == key);
                    (is_same_key || OLD_SCALAR.is_match(&text[entry.key_span.range()]))
                        && agrees(&entry.value, value, text)
                })
        }
        _ => ours.style == Style::Plain && OLD_SCALAR.is_match(&text[ours.span.range()]),
    }
}

/// What serde_yaml reads must be read alike. It differs from Go in merge keys, tags and byte order marks. U+2028
/// breaks a line for both, and not for iglint.
fn compare(text: &str) -> Result<(), TestCaseError> {
    let ours = parse_yaml(text);
    let peer: Result<Vec<Peer>, _> = serde_yaml::Deserializer::from_str(text).map(Peer::deserialize).collect();
    let Some(peer) = peer.ok().filter(|_| !text.contains("<<") && !text.contains(['!', '\u{2028}', '\u{feff}', HOLE]))
    else {
        return Ok(());
    };
    if let Some(error) = ours.error {
        // A manifest becomes JSON, whose keys are strings.
        prop_assert!(error.message.starts_with("a key cannot be"), "{error:?} in {text:?}");
        return Ok(());
    }
    let ours: Vec<_> =
        ours.documents.iter().map(|d| &d.root).filter(|root| !matches!(root.value, Value::Null)).collect();
    let peer: Vec<_> = peer.iter().filter(|root| !root.is_null()).collect();
    prop_assert_eq!(ours.len(), peer.len(), "{:?}", text);
    for (ours, peer) in ours.into_iter().zip(peer) {
        prop_assert!(agrees(ours, peer, text), "{text:?} is {peer:?}");
    }
    Ok(())
}

fn tree() -> impl Strategy<Value = Peer> {
    let scalar = prop_oneof![
        Just(Peer::Null),
        any::<bool>().prop_map(Peer::from),
        any::<i64>().prop_map(Peer::from),
        any::<f64>().prop_map(Peer::from),
        "[-+.0-9exo_]{1,5}|yes|Off|null|~".prop_map(Peer::from),
        "[ -~é😀\n\t]{0,20}".prop_map(Peer::from),
        "[a \n#:'-]{0,12}".prop_map(Peer::from),
    ];
    scalar.prop_recursive(4, 32, 5, |inner| {
        let entries = prop::collection::vec(("k[ -~é\n]{0,6}".prop_map(Peer::from), inner.clone()), 0..5);
        let map = entries.prop_map(|entries| Peer::Mapping(entries.into_iter().collect()));
        prop_oneof![map, prop::collection::vec(inner, 0..5).prop_map(Peer::Sequence)]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn on_generated_trees(tree in tree()) {
        compare(&serde_yaml::to_string(&tree).unwrap())?;
    }

    #[test]
    fn on_damaged_manifests(sample in manifest(), mutations in mutations()) {
        let files = mutated(&sample, &mutations).0;
        files.iter().filter(|(path, _)| path.ends_with(".yaml")).try_for_each(|(_, text)| compare(text))?;
    }
}
