//! What holds for every input. Each run also asserts that every span lies in its file.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::reformat::layout;
use super::samples::{manifest, manifest_or_template, mutated, mutations, seeded};
use crate::impact::Effect;
use crate::lint::Outcome;

/// Without their places, which reformatting moves.
fn findings(outcome: &Outcome) -> Vec<String> {
    let findings = outcome.findings.iter();
    let mut lines: Vec<_> =
        findings.map(|f| format!("{} {} {}: {}", f.severity, f.rule, f.object, f.message)).collect();
    lines.extend(outcome.unchecked.iter().map(|file| format!("{} is not checked", file.path.display())));
    lines.sort();
    lines
}

fn effects(outcome: &Outcome) -> Vec<String> {
    let impacts = outcome.impacts.iter().filter(|impact| impact.effect != Effect::None);
    let causes = impacts.flat_map(|impact| impact.causes.iter().map(move |cause| (&impact.id.name, cause)));
    causes.map(|(group, cause)| format!("{group} {}: {:?}", cause.field, cause.effect)).collect()
}

#[test]
fn nearly_every_manifest_can_be_reformatted() {
    let mut runner = TestRunner::deterministic();
    let cases = (0..100).map(|_| (manifest(), layout()).new_tree(&mut runner).unwrap().current());
    let changed = cases.filter(|(sample, layout)| layout.apply(sample).0 != sample.0).count();
    assert!(changed >= 90, "{changed}");
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn damage_causes_no_panic_in_either_revision(sample in manifest_or_template(), mutations in mutations()) {
        let damaged = mutated(&sample, &mutations);
        damaged.check(Some(&sample));
        sample.check(Some(&damaged));
    }

    #[test]
    fn a_revision_has_no_effect_on_itself(sample in manifest_or_template(), mutations in prop::option::of(mutations())) {
        let sample = mutated(&sample, &mutations.unwrap_or_default());
        prop_assert_eq!(effects(&sample.check(Some(&sample))), [""; 0], "{:?}", sample);
    }

    #[test]
    fn reformatting_changes_no_finding(sample in manifest(), layout in layout()) {
        let reformatted = layout.apply(&sample);
        prop_assert_eq!(findings(&sample.check(None)), findings(&reformatted.check(None)), "{:?}", reformatted);
    }

    #[test]
    fn reformatting_has_no_effect(sample in manifest(), layout in layout()) {
        let reformatted = layout.apply(&sample);
        prop_assert_eq!(effects(&reformatted.check(Some(&sample))), [""; 0], "{:?}", reformatted);
    }
}
