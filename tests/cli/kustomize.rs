//! Kustomize overlays. The projects are those of `tests/cases/kustomize`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Project, repository_root, rows};

const PROD: &str = "karpenter/overlays/prod/kustomization.yaml";
const STAGING: &str = "karpenter/overlays/staging/kustomization.yaml";
const NONE: [&str; 0] = [];

fn cases() -> PathBuf {
    repository_root().join("tests/cases/kustomize")
}

fn lay(project: &Project, folder: &Path) {
    for path in ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        project.write(path.strip_prefix(folder).unwrap().to_str().unwrap(), fs::read(&path).unwrap());
    }
}

fn case(name: &str) -> Project {
    let project = Project::committed(&[]);
    lay(&project, &cases().join(name).join("files"));
    project.commit();
    project
}

/// A base with `general` and `batch`, which prod uses as it is and staging patches by index.
fn overlays() -> Project {
    case("json-patch-index-shifts")
}

/// Each group as `effect name environment`.
fn effects(project: &Project) -> Vec<String> {
    let groups = rows(&project.json("diff", &[])["groups"], &["effect", "name", "environment"]);
    let mut groups = Vec::from_iter(groups.iter().map(|group| group.replace("karpenter/overlays/", "")));
    groups.sort();
    groups
}

fn faults(project: &Project, args: &[&str]) -> Vec<String> {
    project.check(args).into_iter().filter(|finding| !finding.starts_with("advice")).collect()
}

/// A policy sees each object whole, so one that holds kustomize's output tells whether ours is the same.
#[test]
fn objects_equal_those_that_kustomize_builds() {
    let mut compared = 0;
    let ami_version = regex::Regex::new(r"\$\{ami_version[^}]*\}").unwrap();
    for folder in fs::read_dir(cases()).unwrap().map(|entry| entry.unwrap().path()) {
        for recorded in fs::read_dir(folder.join("rendered")).into_iter().flatten().map(|entry| entry.unwrap().path()) {
            let text = fs::read_to_string(&recorded).unwrap();
            let objects = serde_yaml::Deserializer::from_str(&text).map(|it| Value::deserialize(it).unwrap());
            let objects: Vec<_> = objects.filter(|object| object["kind"] != "ConfigMap").collect();
            let project = Project::new();
            lay(&project, &folder.join("files"));
            let mut environment = recorded.file_stem().unwrap().to_str().unwrap();
            if environment == "before-substitution" {
                // Its placeholders are unknown to a policy, so both sides get the same values.
                environment = "clusters/prod";
            }
            let policy = |(at, object): (usize, &Value)| {
                let object = object.to_string().replace("${cluster_name}", "orchard-prod");
                let object = ami_version.replace(&object, "v20250821");
                let kinds = ["karpenter/NodePool", "karpenter/EC2NodeClass"];
                json!({"id": format!("same/as-{at}"), "message": "equal", "kinds": kinds, "assert": format!("object != {object}")})
            };
            let policies: Vec<_> = objects.iter().enumerate().map(|it| format!("---\n{}\n", policy(it))).collect();
            project.write("../same.yaml", policies.concat());
            let args =
                ["check", "--format", "json", "--no-base", "--policy", "../same.yaml", "--environment", environment];
            let result = project.run(&args).json();
            let equal = result["findings"].as_array().unwrap().iter().filter(|finding| finding["message"] == "equal");
            assert_eq!(equal.count(), objects.len(), "{}: {result:#}", recorded.display());
            let pools = objects.iter().filter(|object| object["kind"] == "NodePool").count();
            assert_eq!(result["summary"]["groups"], pools, "{}", recorded.display());
            compared += 1;
        }
    }
    assert_eq!(compared, 17);
}

#[test]
fn a_fault_in_a_component_is_reported_once_on_its_line() {
    let project = case("fault-in-a-component");
    let file = "karpenter/components/slow-disruption/disruption.yaml";
    assert_eq!(faults(&project, &[]), [format!("error karpenter/value-malformed {file}:8")]);
    assert_eq!(project.findings(&[file])[0]["environments"], json!(["karpenter/overlays/prod"]));
    assert_eq!(faults(&project, &["karpenter/overlays/staging"]), NONE);
    project.edit(file, "30min", "30min # iglint: ignore[karpenter/value-malformed] on purpose");
    assert_eq!(faults(&project, &[]), NONE);
}

#[test]
fn an_edit_reaches_only_the_environments_that_keep_it() {
    let project = case("prod-patch-leaves-staging-alone");
    project.edit("karpenter/overlays/prod/disk.yaml", "100Gi", "150Gi");
    assert_eq!(effects(&project), ["roll batch prod", "roll general prod"]);
    let project = case("patch-replaces-the-whole-list");
    project.edit("karpenter/base/general.yaml", "[m6i, m7i]", "[m7i]");
    assert_eq!(effects(&project), ["roll general staging"]);
}

#[test]
fn a_refactoring_changes_nothing() {
    let project = case("refactor-changes-nothing");
    lay(&project, &cases().join("refactor-changes-nothing/refactored"));
    project.remove("karpenter/overlays/prod/general.yaml");
    assert_eq!(project.check(&[]), NONE);
    project.commit();
    project.git(&["mv", "karpenter/overlays/prod", "karpenter/overlays/production"]);
    assert_eq!(effects(&project), NONE);
}

#[test]
fn adopting_or_dropping_kustomize_destroys_nothing() {
    let project = Project::committed(&[]);
    lay(&project, &cases().join("json-patch-index-shifts/files/karpenter/base"));
    project.commit();
    project.remove("kustomization.yaml");
    assert_eq!(effects(&project), NONE);
    project.commit();
    project.write("kustomization.yaml", "resources: [class.yaml, general.yaml, batch.yaml]\n");
    assert_eq!(effects(&project), NONE);
    project.commit();
    project.edit("kustomization.yaml", ", batch.yaml", "");
    assert_eq!(effects(&project), ["destroy batch ."]);
}

#[test]
fn an_index_that_reaches_another_item_is_reported() {
    let project = overlays();
    lay(&project, &cases().join("json-patch-index-shifts/reordered"));
    assert!(faults(&project, &[]).contains(&format!("warning kustomize/patch-index-moved {STAGING}:11")));
    assert!(effects(&project).iter().all(|group| group.ends_with("staging")));
}

#[test]
fn a_prefix_strands_pools_until_a_reference_follows_it() {
    let project = case("name-prefix-strands-the-pools");
    assert!(faults(&project, &[]).iter().any(|finding| finding.contains("class-ref-dangling")));
    project.edit(STAGING, "namePrefix", "configurations: [references.yaml]\nnamePrefix");
    assert_eq!(faults(&project, &["--no-base"]), NONE);
}

#[test]
fn a_replaced_value_is_reported_in_its_env_file() {
    let project = case("replacements-from-an-env-file");
    project.edit("karpenter/overlays/staging/settings.env", "=spot", "=Spot");
    let found = faults(&project, &["--no-base"]);
    assert!(matches!(&found[..], [only] if only.ends_with("staging/settings.env:2")), "{found:?}");
}

#[test]
fn files_that_flux_applies_bare_count_for_both() {
    let project = case("staging-borrows-production-files");
    project.edit("k8s/production/karpenter/runners.yaml", "720h", "168h");
    assert_eq!(effects(&project), ["roll runners -", "roll runners k8s/staging/karpenter"]);
}

#[test]
fn flux_variables_are_substituted_or_named() {
    let (project, file) = (case("flux-substitution-is-not-silent"), "clusters/prod/node-pools.yaml");
    project.edit(file, "v20250821", "v20251007");
    assert_eq!(effects(&project), [format!("roll batch {file}"), format!("roll general {file}")]);
    project.edit(file, "      ami_version: v20251007", "    substituteFrom: [{kind: ConfigMap, name: vars}]");
    project.write("vars.yaml", "kind: ConfigMap\nmetadata: {name: vars}\ndata: {ami_version: v1}\n");
    project.commit();
    assert!(project.unchecked(&[]).contains("substituteFrom"));
    project.edit("vars.yaml", "v1", "v2");
    assert_eq!(project.check(&[]), ["advice iglint/edit-not-checked vars.yaml:3"]);

    let root = "resource \"kubernetes_config_map\" \"vars\" {\ndata = { ami_version = \"v1\" }\n}\n\
                resource \"aws_eks_node_group\" \"web\" {}\n";
    project.write("tf/main.tf", root);
    project.commit();
    project.edit("tf/main.tf", "v1", "v2");
    assert!(project.check(&[]).contains(&"advice iglint/edit-not-checked tf/main.tf:2".to_owned()));
}

#[test]
fn a_remote_base_is_named_and_not_guessed() {
    let project = case("remote-base-is-not-guessed");
    assert!(project.unchecked(&[]).contains("is remote"));
    project.edit(PROD, "ref=v4", "ref=v5");
    assert_eq!(project.check(&[]), [format!("advice iglint/edit-not-checked {PROD}:4")]);
}

#[test]
fn a_broken_build_is_explained_and_destroys_nothing() {
    let project = overlays();
    project.write("../outside.yaml", "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: outside}\n");
    for (text, reason) in
        [("resources: [", "cannot be parsed"), ("resources: [../../../../outside.yaml]", "repository")]
    {
        project.write(PROD, text);
        assert!(project.unchecked(&[]).contains(reason), "{text}");
        assert_eq!(effects(&project), ["unknown batch prod", "unknown general prod"]);
    }
    for text in ["resources: [../../base, .]", "resources: [../../base, ../../base/batch.yaml]"] {
        project.write(PROD, text);
        assert_eq!(faults(&project, &[]), [format!("error kustomize/build-fails {PROD}:1")]);
    }
}

#[test]
fn other_kustomizations_are_never_reported_on() {
    let project =
        Project::committed(&[("app/kustomization.yaml", "resources: [., gone.yaml, 'https://example.com/a']")]);
    project.edit("app/kustomization.yaml", "gone", "lost");
    assert_eq!((project.check(&[]), project.unchecked(&[])), (Vec::new(), "[]".to_owned()));
}

#[test]
fn a_broken_base_is_reported_or_named() {
    let project = overlays();
    project.edit("karpenter/base/batch.yaml", "cpu: 400", "cpu: [400");
    assert!(
        matches!(&faults(&project, &[])[..], [only] if only.starts_with("error") && only.contains("base/batch.yaml"))
    );
    project.write("karpenter/base/kustomization.yaml", "resources: [");
    assert!(project.unchecked(&[]).contains("karpenter/base/kustomization.yaml"));
    assert!(faults(&project, &[]).contains(&"error kustomize/build-fails karpenter/base/kustomization.yaml:1".into()));
}

#[test]
fn a_renamed_value_is_fixed_in_the_base() {
    let project = overlays();
    project.edit(
        "karpenter/base/batch.yaml",
        "  limits:",
        "  disruption: {consolidationPolicy: WhenUnderutilized, consolidateAfter: 1m}\n  limits:",
    );
    assert_eq!(faults(&project, &[]).len(), 1);
    project.run(&["check", "--fix"]);
    assert_eq!(faults(&project, &[]), NONE);
}

#[test]
fn a_patch_may_rest_on_what_a_transformer_adds() {
    let pool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec: {}\n";
    let overlay = "resources: [../base]\npatches:\n- target: {kind: NodePool}\n  patch: |\n    \
                   - {op: replace, path: /metadata/labels/team, value: a}\n";
    let base = "resources: [pool.yaml]\n";
    let files = [("base/pool.yaml", pool), ("base/kustomization.yaml", base), ("prod/kustomization.yaml", overlay)];
    let project = Project::committed(&files);
    let fails = || project.check(&[]).iter().any(|finding| finding.contains("kustomize/build-fails"));
    assert!(fails());
    project.write("base/kustomization.yaml", format!("{base}transformers: [labels.yaml]\n"));
    assert!(!fails());
}

#[test]
fn an_edit_of_a_class_may_reach_the_pools_of_another_kustomization() {
    let pool = |name: &str| {
        format!(
            "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: {name}}}\nspec:\n  template:\n    spec:\n      \
             nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}\n      requirements: []\n"
        )
    };
    let class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec:\n  role: old\n  \
                 userData: one\n";
    let project = Project::committed(&[
        ("platform/kustomization.yaml", "resources: [class.yaml, pool.yaml]\n"),
        ("platform/class.yaml", class),
        ("platform/pool.yaml", &pool("system")),
        ("team/kustomization.yaml", "resources: [pool.yaml]\n"),
        ("team/pool.yaml", &pool("jobs")),
    ]);
    project.write("platform/class.yaml", class.replace("one", "two"));
    assert_eq!(effects(&project), ["roll system platform", "unknown jobs team"]);
}

const POOL: &str = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec: {}\n";

/// A project whose only environment is `prod`, over a base with one pool.
fn over_a_pool(kustomization: &str) -> Project {
    let base = [("base/pool.yaml", POOL), ("base/kustomization.yaml", "resources: [pool.yaml]\n")];
    Project::with(&[&base[..], &[("prod/kustomization.yaml", kustomization)]].concat())
}

fn with_operations(operations: &str) -> Project {
    over_a_pool(&format!("resources: [../base]\npatches:\n- target: {{kind: NodePool}}\n  patch: '[{operations}]'\n"))
}

/// The kustomization is named with the limit, and half a build gives no finding.
#[track_caller]
fn assert_refused(project: &Project, limit: &str) {
    let json = project.json("check", &[]);
    let expected = format!("the build of `prod/kustomization.yaml` exceeds the limit of {limit}");
    assert!(json["unchecked"].to_string().contains(&expected), "{limit}: {}", json["unchecked"]);
    assert!(!json["findings"].to_string().contains("kustomize/"), "{limit}: {}", json["findings"]);
}

#[test]
fn bases_that_multiply_or_nest_too_deep_are_refused() {
    for (levels, copies, limit) in [(30, 2, "5000 included files"), (60, 1, "50 levels")] {
        let project = over_a_pool("resources: [../0]\n");
        for level in 0..levels {
            let next = if level + 1 < levels { format!("../{}, ", level + 1) } else { "../base".to_owned() };
            let entries = next.repeat(if level + 1 < levels { copies } else { 1 });
            project.write(&format!("{level}/kustomization.yaml"), format!("resources: [{entries}]\n"));
        }
        assert_refused(&project, limit);
    }
}

#[test]
fn copies_of_copies_are_refused() {
    let add = format!("{{op: add, path: /spec/a, value: [{}]}}, ", "x".repeat(10_000));
    let doubling =
        |times| with_operations(&(add.clone() + &"{op: copy, from: /spec/a, path: /spec/a/-}, ".repeat(times)));
    assert_refused(&doubling(40), "2000000 values");
    assert_refused(&doubling(10), "8 MiB of output");

    let nested = format!("{{op: add, path: /spec/a, value: {}1{}}}, ", "{a: ".repeat(90), "}".repeat(90));
    let deeper = format!("{{op: copy, from: /spec/a, path: /spec{}}}, ", "/a".repeat(90));
    assert_refused(&with_operations(&(nested + &deeper.repeat(40))), "400 levels");

    let target = "{select: {kind: NodePool}, options: {delimiter: '|', index: -1}}";
    let doubles_name = format!("- {{source: {{kind: NodePool}}, targets: [{target}]}}\n").repeat(40);
    let prefix = "x".repeat(100_000);
    let project = over_a_pool(&format!("resources: [../base]\nnamePrefix: {prefix}\nreplacements:\n{doubles_name}"));
    assert_refused(&project, "2000000 values");
}

#[test]
fn too_many_objects_steps_or_generated_values_are_refused() {
    let project = over_a_pool(&format!("resources: [{}]\n", "../base, ".repeat(2000)));
    project.write("base/kustomization.yaml", format!("resources: [pool.yaml]\nmetadata: {}", "x".repeat(200_000)));
    assert_refused(&project, "20000000 steps");
    project.write("base/kustomization.yaml", "resources: [pool.yaml]\n");
    project.write("base/pool.yaml", format!("{POOL}---\nkind: List\nitems: [{}]", "1, ".repeat(1000)));
    assert_refused(&project, "50000 objects");

    let generator = format!("configMapGenerator: [{{name: a, files: [{}]}}]", "large, ".repeat(100));
    let project = over_a_pool(&format!("resources: [../base]\n{generator}\nreplacements: [{{}}]\n"));
    project.write("prod/large", "x".repeat(1 << 20));
    assert_refused(&project, "2000000 values");
}

#[test]
fn an_edit_of_a_build_that_is_refused_is_not_called_harmless() {
    let project = over_a_pool(&format!("resources: [{}]\n", "../base, ".repeat(2501)));
    project.git(&["init"]);
    project.commit();
    project.edit("base/pool.yaml", "spec: {}", "spec: {weight: 1}");
    assert!(project.check(&[]).contains(&"advice iglint/edit-not-checked base/pool.yaml:4".to_owned()));
}

#[test]
fn a_large_copy_is_no_fault() {
    let list = format!("{{op: add, path: /metadata/finalizers, value: [{}]}}", "a, ".repeat(2000));
    let project = with_operations(&format!("{list}, {{op: copy, from: /metadata/finalizers, path: /metadata/b}}"));
    assert!(!project.check(&[]).concat().contains("kustomize/"));
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_repository_is_read() {
    let project = over_a_pool("");
    project.git(&["init"]);
    project.write("../outside/patch", POOL.replace("spec: {}", "spec: {outsider: 1}"));
    project.link("prod/file", "../../outside/patch");
    project.link("prod/directory", "../../outside");
    let absolute = project.path().parent().unwrap().join("outside/patch");
    for name in ["../../outside/patch", "file", "directory/patch", absolute.to_str().unwrap()] {
        project.write("prod/kustomization.yaml", format!("resources: [../base]\npatches: [{{path: {name}}}]\n"));
        let json = project.json("check", &["prod/kustomization.yaml"]).to_string();
        assert!(json.contains("cannot be read in this repository") && !json.contains("outsider"), "{name}: {json}");
    }
}

#[test]
fn a_patch_with_a_misspelt_kind_fails_the_build() {
    let project = over_a_pool("resources: [../base]\npatches: [{path: patch.yaml}]\n");
    project.write("prod/patch.yaml", POOL.replace("NodePool", "Nodepool"));
    assert!(project.check(&[]).contains(&"error kustomize/build-fails prod/patch.yaml:3".to_owned()));
}
