//! What holds for every input. Each run also asserts that every span lies in its file.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::reformat::layout;
use super::samples::{
    REPOSITORIES, Sample, damaged_seed, manifest, manifest_or_template, mutated, mutations, repository,
};
use super::samples::{seeded, seeds};
use super::{session, targets};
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

#[test]
fn a_repository_has_groups_and_keeps_its_findings_however_it_is_saved() {
    for samples in REPOSITORIES.iter() {
        let mut groups = 0;
        for sample in samples.iter().step_by(2) {
            let windows = |text: &String| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
            // Helm prints a template's byte order mark, and a heredoc needs the line end after its last word.
            let saved = sample.0.iter().map(|(path, text)| match path.contains("templates") || text.contains("<<") {
                true => (path.clone(), text.replace('\n', "\r\n")),
                false => (path.clone(), windows(text)),
            });
            let (clean, saved) = (sample.check(None), Sample(saved.collect()));
            assert_eq!(findings(&clean), findings(&saved.check(None)), "{saved:?}");
            groups += clean.groups;
        }
        assert!(groups >= 3, "{groups}");
    }
}

#[test]
fn each_session_gets_findings() {
    for seed in seeds("server") {
        let replies = session::converse(&Vec::from_iter(seed.split('\x0c')));
        assert!(serde_json::to_string(&replies).unwrap().contains("\"code\":\""), "{replies:?}");
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn damage_to_a_repository_causes_no_panic(sample in repository(), mutations in mutations()) {
        let damaged = mutated(&sample, &mutations);
        damaged.check(Some(&sample));
        sample.check(Some(&damaged));
    }

    #[test]
    fn a_repository_has_no_effect_on_itself(sample in repository(), mutations in prop::option::of(mutations())) {
        let sample = mutated(&sample, &mutations.unwrap_or_default());
        prop_assert_eq!(effects(&sample.check(Some(&sample))), [""; 0], "{:?}", sample);
    }

    #[test]
    fn damaged_user_data_is_reported_on_its_own_lines(input in damaged_seed("user_data")) {
        targets::user_data(&input);
    }

    #[test]
    fn every_request_of_a_damaged_session_is_answered(input in damaged_seed("server")) {
        targets::server(&input);
    }
}
