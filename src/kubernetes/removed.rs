//! Feature gates and flags that Kubernetes no longer has.

use std::sync::LazyLock;

use crate::table;
use crate::version::Version;

const GATES: &str = include_str!("../../rules/data/kubernetes-removed-gates.tsv");
/// Those that are not in kOps's table, from Kubernetes's changelogs and EKS's notes on each version.
const OTHER_FLAGS: [(&str, &str); 4] = [
    ("cni-bin-dir", "1.24"),
    ("cni-conf-dir", "1.24"),
    ("container-runtime", "1.27"),
    ("pod-infra-container-image", "1.35"),
];

pub struct Removal {
    pub since: Version,
    /// It is known at first hand.
    pub is_confirmed: bool,
}

/// A field that kOps turns into a flag that its component lacks.
pub struct UnknownFlag {
    pub program: &'static str,
    pub field: &'static str,
    /// Without its dashes.
    pub flag: &'static str,
    /// `None` if the component never had it.
    pub since: Option<Version>,
    /// The kOps releases that pass the flag on.
    pub passed_by: &'static str,
    /// The kOps releases that refuse the field in a Cluster; empty for none.
    pub refused_by: &'static str,
    pub is_confirmed: bool,
}

pub static UNKNOWN_FLAGS: LazyLock<Vec<UnknownFlag>> = LazyLock::new(|| {
    let rows = table::rows(include_str!("../../rules/data/kops-unknown-flags.tsv"));
    Vec::from_iter(rows.map(|[program, field, flag, since, passed_by, refused_by, evidence]| {
        let (since, is_confirmed) = (Version::parse(since), is_confirmed(evidence));
        UnknownFlag { program, field, flag, since, passed_by, refused_by, is_confirmed }
    }))
});

fn is_confirmed(evidence: &str) -> bool {
    assert!(matches!(evidence, "confirmed" | "reported"), "a table has the evidence `{evidence}`");
    evidence == "confirmed"
}

pub fn removed_gate(gate: &str) -> Option<Removal> {
    let [_, since, evidence] = table::find(GATES, gate)?;
    Some(Removal { since: Version::parse(since)?, is_confirmed: is_confirmed(evidence) })
}

/// `flag` is without its dashes.
pub fn removed_kubelet_flag(flag: &str) -> Option<Removal> {
    if let Some(row) = UNKNOWN_FLAGS.iter().find(|row| row.flag == flag && row.program == "kubelet") {
        return Some(Removal { since: row.since?, is_confirmed: row.is_confirmed });
    }
    let (_, since) = OTHER_FLAGS.iter().find(|(name, _)| *name == flag)?;
    Some(Removal { since: Version::parse(since)?, is_confirmed: true })
}

#[test]
fn the_tables_load_and_the_search_finds_every_gate() {
    assert!(table::rows(GATES).all(|[name]| removed_gate(name).is_some()));
    assert_eq!(removed_kubelet_flag("api-servers").map(|removal| removal.since.minor), Some(8));
}
