//! What an edit does to Karpenter's nodes.

use crate::karpenter::{CLASS, POOL};
use crate::support::Project;

/// The effect on the pool of replacing `before` by `after` in its file.
fn effect(before: &str, after: &str) -> String {
    let project = Project::with(&[("old/a.yaml", before), ("new/a.yaml", after)]);
    project.effects(&["new", "--base", "old"]).join(", ").replace(" web", "")
}

#[track_caller]
fn assert_each(base: &str, cases: &[(&str, &str, &str)]) {
    for (before, after, expected) in cases {
        let found = effect(&format!("{base}{before}\n"), &format!("{base}{after}\n"));
        assert_eq!(found, *expected, "{before} → {after}");
    }
}

#[test]
fn a_pool_drifts_when_its_hash_changes() {
    let [a, b] = ["{key: a, effect: NoSchedule}", "{key: b, effect: NoSchedule}"];
    assert_each(
        POOL,
        &[
            ("", "      expireAfter: 43200m", ""),
            ("", "      expireAfter: Never", "roll"),
            ("", "    metadata: {labels: {team: shop}}", "roll"),
            (&format!("      taints: [{a}, {b}]"), &format!("      taints: [{b}, {a}]"), ""),
            ("", "      taints: []", "unknown"),
            ("", "  limits: {cpu: 8}", "in-place"),
            ("", "  disruption: {consolidateAfter: 0s, budgets: [{nodes: 10%}]}", ""),
            ("", "  replicas: 2", "ignored"),
            ("      expireAfter: ${OLD}", "      expireAfter: ${NEW}", "unknown"),
            ("    metadata: {labels: {a: 'x-${ENV}'}}", "    metadata: {labels: {a: 'y-${ENV}'}}", "roll"),
        ],
    );
}

#[test]
fn requirements_drift_only_when_they_narrow() {
    let line = |key: &str, operator: &str, values: &str| {
        format!("        - {{key: {key}, operator: {operator}, values: [{values}]}}\n")
    };
    let family = |values| line("karpenter.k8s.aws/instance-family", "In", values);
    let newer = |than| line("karpenter.k8s.aws/instance-generation", "Gt", than);
    let zones = |values| line("topology.kubernetes.io/zone", "In", values);
    assert_each(
        POOL,
        &[
            (&family("m5"), &family("m5, c5"), "in-place"),
            (&family("m5, c5"), &family("c5, m5"), ""),
            (&family("m5, c5"), &family("m5"), "roll"),
            (&family("m5"), "", "in-place"),
            (&family("m5"), &(family("m5") + &newer("'4'")), "in-place"),
            (&newer("'4'"), &newer("'5'"), "roll"),
            (&zones("a"), &zones("a, b"), "in-place"),
            ("", &zones("a"), "roll"),
            ("", &line("kubernetes.io/os", "In", "linux"), "in-place"),
            ("", &line("team", "In", "shop"), "roll"),
            ("", &line("team", "NotIn", "shop"), "in-place"),
            (&family("m5"), &family("'${FAMILY}'"), "unknown"),
        ],
    );
}

#[test]
fn a_class_drifts_by_hash_or_by_what_it_selects() {
    let base = format!("{POOL}---\n{CLASS}");
    for (old, new, expected) in [
        ("role: nodes", "role: nodes\n  detailedMonitoring: false", "roll"),
        ("role: nodes", "role: nodes\n  metadataOptions: {httpTokens: required}", ""),
        ("role: nodes", "role: nodes\n  tags: {httpTokens: required}", "roll"),
        ("role: nodes", "role: nodes\n  amiFamily: AL2023", ""),
        ("role: nodes", "role: nodes\n  ipPrefixCount: 1", "in-place"),
        ("v20260101", "v20260201", "roll"),
        ("v20260101", "latest", "unknown"),
        ("al2023@v20260101", "bottlerocket@latest", "roll"),
        ("{id: subnet-1}", "{id: subnet-1}, {tags: {a: b}}", "in-place"),
        ("subnet-1", "subnet-2", "roll"),
        ("{id: sg-1}", "{id: sg-1}, {id: sg-2}", "roll"),
        ("{id: sg-1}", "{name: nodes}", "unknown"),
    ] {
        assert_eq!(effect(&base, &base.replace(old, new)), expected, "{new}");
    }
}

#[test]
fn a_class_edit_rolls_its_own_clusters_pools_at_their_pace() {
    let budgets = "[{nodes: '2'}, {nodes: '0', schedule: '0 8 * * 1-5', duration: 9h}]";
    let batch = format!("{}  disruption: {{consolidateAfter: 1m, budgets: {budgets}}}\n", POOL.replace("web", "batch"));
    let project = Project::committed(&[
        ("prod/classes/default.yaml", CLASS),
        ("prod/pools/web.yaml", POOL),
        ("prod/pools/batch.yaml", &batch),
        ("test/class.yaml", CLASS),
        ("test/pool.yaml", &POOL.replace("web", "trial")),
    ]);
    project.edit("prod/classes/default.yaml", "role: nodes", "role: nodes\n  userData: echo secret");
    for path in [".", "prod/classes/default.yaml"] {
        assert_eq!(project.effects(&[path]), ["roll batch", "roll web"]);
        let shown = project.run(&["diff", path]).stdout;
        assert!(shown.contains("`web` replaces 10% of its nodes at a time") && !shown.contains("secret"), "{shown}");
        assert!(
            shown.contains(
                "`batch` replaces 2 nodes at a time, but none during the 9h starting at 08:00 UTC from Monday to Friday"
            ),
            "{shown}"
        );
    }
}

#[test]
fn pools_come_go_move_and_are_renamed() {
    let project = Project::committed(&[("a.yaml", POOL)]);
    project.remove("a.yaml");
    assert_eq!(project.effects(&[]), ["destroy web"]);
    project.write("pools/web.yaml", POOL);
    assert_eq!(project.effects(&[]), [""; 0]);
    project.commit();
    project.edit("pools/web.yaml", "web", "shop");
    assert_eq!(project.effects(&[]), ["destroy web", "create shop"]);
    assert_eq!(project.check(&[]), ["error karpenter/pool-renamed pools/web.yaml:3"]);
    project.edit("pools/web.yaml", "spec:\n  template", "# iglint: accept[web] it is empty\nspec:\n  template");
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn a_revision_that_cannot_be_compared_is_unknown() {
    let broken = format!("{POOL}  limits: [\n");
    assert_eq!(effect(&broken, POOL), "unknown");
    assert_eq!(effect(POOL, &broken), "unknown");
    assert_eq!(effect(&POOL.replace("sh/v1", "sh/v1beta1"), POOL), "unknown");
    assert_eq!(effect(&format!("{POOL}---\n{CLASS}  tags: [\n"), &format!("{POOL}---\n{CLASS}")), "unknown");
}

#[test]
fn a_hook_reports_the_pools_of_a_staged_class() {
    let other = POOL.replace("web", "batch").replace("default", "made-elsewhere") + "  weight: 0\n";
    let project = Project::committed(&[("web.yaml", POOL), ("class.yaml", CLASS), ("other/batch.yaml", &other)]);
    project.edit("class.yaml", "name: default", "name: general");
    project.git(&["add", "."]);
    assert_eq!(project.check(&["--staged"]), ["error karpenter/class-removed web.yaml:7"]);
}

#[test]
fn a_requirement_on_a_newer_label_may_drift_nodes_that_meet_it() {
    let family = "        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5]}\n";
    let flex = |test| format!("{family}        - {{key: karpenter.k8s.aws/instance-capability-flex, {test}}}");
    let [needed, excluded] = ["operator: In, values: ['false']", "operator: NotIn, values: ['true']"].map(flex);
    assert_each(POOL, &[(family, &needed, "unknown"), (family, &excluded, "in-place")]);
}

#[test]
fn a_nearer_class_of_the_same_name_takes_the_place_of_the_old_one() {
    let project = Project::committed(&[("pools/web.yaml", POOL), ("class.yaml", CLASS)]);
    project.write("pools/class.yaml", format!("{CLASS}  tags: {{team: web}}\n"));
    assert_eq!(project.effects(&[]), ["roll web"]);
}
