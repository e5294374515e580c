use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use super::*;
use crate::source::SourceFile;
use crate::syntax::gotemplate::RenderErrorKind;

struct Tree {
    sources: Sources,
    files: BTreeMap<PathBuf, FileId>,
}

impl ChartFiles for Tree {
    fn read(&self, path: &Path) -> Option<FileId> {
        self.files.get(path).copied()
    }

    fn list(&self, directory: &Path) -> Vec<Entry> {
        let below = self.files.keys().filter_map(|file| file.strip_prefix(directory).ok()?.components().next());
        let mut paths = Vec::from_iter(below.map(|name| directory.join(name)));
        paths.dedup();
        paths.into_iter().map(|path| Entry { is_directory: !self.files.contains_key(&path), path }).collect()
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }
}

impl Tree {
    fn new(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let sources = Sources::new(Path::new("/"));
        let files = files.into_iter().map(|(path, text)| (path.clone(), sources.add(SourceFile::new(path, text))));
        Self { files: files.collect(), sources }
    }

    /// A chart in `/chart`. A later file replaces an earlier one.
    fn of_chart(files: &[(&str, &str)]) -> Self {
        let files = [("Chart.yaml", "name: chart\n")].iter().chain(files);
        Self::new(files.map(|(name, text)| (Path::new("/chart").join(name), text.as_bytes().to_vec())))
    }

    fn of_class(spec: &str, values: &str) -> Self {
        Self::of_chart(&[("templates/class.yaml", &format!("{CLASS}{spec}")), ("values.yaml", values)])
    }

    fn chart(&self) -> Option<Chart> {
        Chart::load(Path::new("/chart"), self)
    }

    fn render(&self, is_complete: bool) -> Rendering {
        self.chart().unwrap().render(&[], &Release::default(), is_complete, &Parsed::new(&self.sources))
    }

    /// What follows `spec:`, with `?` for each placeholder.
    fn spec(&self, is_complete: bool) -> String {
        let rendering = self.render(is_complete);
        assert!(rendering.errors.is_empty(), "{:?}", rendering.errors);
        let placeholder = regex::Regex::new(r"\$\{unknown_\w+\}").unwrap();
        placeholder.replace_all(&rendering.outputs[0].1.text[CLASS.len()..], "?").into_owned()
    }
}

const CLASS: &str = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n";

fn objects<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<serde_json::Value> {
    let documents = texts.into_iter().flat_map(serde_yaml::Deserializer::from_str);
    let mut objects = Vec::from_iter(documents.map(|document| serde_json::Value::deserialize(document).unwrap()));
    objects.retain(|object| !object.is_null());
    objects.sort_by_key(|object| format!("{} {}", object["kind"], object["metadata"]["name"]));
    objects
}

#[test]
fn the_output_is_what_helm_printed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/helm");
    let paths = ignore::WalkBuilder::new(root).hidden(false).build().map(|entry| entry.unwrap().into_path());
    let tree = Tree::new(paths.filter(|path| path.is_file()).map(|path| (path.clone(), fs::read(path).unwrap())));
    let records = Vec::from_iter(tree.files.iter().filter(|(path, _)| path.parent().unwrap().ends_with("rendered")));
    assert!(records.len() > 30);
    for (path, &file) in records {
        let (case, recorded) = (path.ancestors().nth(2).unwrap(), tree.sources[file].text.as_str());
        let words = Vec::from_iter(recorded.lines().next().unwrap().split(' ').skip(3));
        let layers = Vec::from_iter(words[2..].chunks(2).filter_map(|flag| match flag[0] {
            "-f" => Some(Layer::File(tree.files[&case.join(flag[1])])),
            "--api-versions" => None,
            name => Some(Layer::Set { text: flag[1].trim_matches('\'').into(), is_string: name == "--set-string" }),
        }));
        let release = Release { name: Some(words[0].into()), namespace: Some("default".into()) };
        let rendering = Chart::load(&case.join(words[1]), &tree).unwrap().render(
            &layers,
            &release,
            true,
            &Parsed::new(&tree.sources),
        );
        assert!(rendering.errors.is_empty(), "{path:?}: {:?}", rendering.errors);
        let ours = objects(rendering.outputs.iter().map(|(_, draft)| draft.text.as_str()));
        assert_eq!(ours, objects([recorded]), "{path:?}");
    }
}

#[test]
fn a_value_keeps_its_origin() {
    for action in [
        ".Values.own.family | default \"m5\" | quote",
        "toYaml .Values.own | nindent 4",
        "toJson .Values.own",
        "merge (dict) .Values.own .Values.base | toYaml | nindent 4",
        "tpl (toYaml .Values.own) . | nindent 4",
        "(toYaml .Values.own | fromYaml).family",
        "include \"family\" . | quote",
    ] {
        let spec =
            format!("  a: {{{{ {action} }}}}{{{{ define \"family\" }}}}{{{{ .Values.own.family }}}}{{{{ end }}}}");
        let tree = Tree::of_class(&spec, "base: {family: m5}\nown: {family: g55, name: '{{ 1 }}'}\n");
        let (template, draft) = tree.render(true).outputs.remove(0);
        let start = draft.text.find("g55").unwrap();
        let file = tree.sources.add(draft.into_file(&tree.sources[template]));
        let suppliers = tree.sources.suppliers(Span::new(file, start..start + 3));
        assert_eq!(Vec::from_iter(suppliers.map(|span| tree.sources.text(span))), ["g55"], "{action}");
    }
}

#[test]
fn what_others_may_supply_is_unknown() {
    for (spec, expected) in [
        ("  a: {{ .Values.absent.child | quote }}", "  a: ?"),
        ("  a: {{ required \"set it\" .Values.blank }}-node", "  a: ?-node"),
        ("  a: {{ .Values.absent | default \"720h\" }}", "  a: 720h"),
        ("  a: 1{{ if not .Values.blank }}{{ fail \"set it\" }}{{ end }}", "  a: 1"),
        ("  a:\n  {{- range .Values.absent }}\n  - b\n  {{- end }}\n  c:\n", "  a: ?\n  c:\n"),
        ("  a:\n    {{- toYaml .Values.absent | nindent 4 }}\n", "  a:\n    ?\n"),
        ("  a: 1\n  {{- with .Values.absent }}\n  role: {{ . }}\n  {{- end }}", "  role: ?\n  a: 1"),
        ("  instanceProfile: a\n  {{- with .Values.absent }}\n  role: {{ . }}\n  {{- end }}", "  instanceProfile: a"),
    ] {
        assert_eq!(Tree::of_class(spec, "blank: ''").spec(false), expected);
    }
}

#[test]
fn the_cluster_is_unknown() {
    for spec in [
        "  a: {{ .Capabilities.KubeVersion.Minor }}",
        "  a: {{ (lookup \"v1\" \"ConfigMap\" \"a\" \"b\").data.role | default \"c\" }}",
        "  a: {{ if .Capabilities.APIVersions.Has \"a/v1\" }}b{{ else }}c{{ end }}",
        "{{ if semverCompare \">=1.33\" .Capabilities.KubeVersion.Version }}  a: b{{ else }}  a: c{{ end }}",
    ] {
        assert_eq!(Tree::of_class(spec, "").spec(true), "  a: ?");
    }
}

#[test]
fn a_failure_names_its_cause() {
    use RenderErrorKind::{Failed, Limit};
    for (spec, kind, message) in [
        ("{{ required \"set it\" .Values.absent }}", Failed, "requires `.Values.absent`"),
        ("{{ .Values.absent.child }}", Failed, "`child` is read from null"),
        ("{{ include \"none\" . }}", Failed, "is named `none`"),
        ("{{ define \"a\" }}{{ include \"a\" . }}{{ end }}{{ include \"a\" . }}", Limit, "`a` includes itself"),
        ("{{ tpl .Values.again . }}", Limit, "includes itself"),
        ("{{ range 100000000 }}{{ end }}", Limit, "over the limit"),
    ] {
        let errors = Tree::of_class(spec, "again: '{{ tpl .Values.again . }}'").render(true).errors;
        assert!(errors[0].kind == kind && errors[0].message.contains(message), "{errors:?}");
    }
}

#[test]
fn a_remote_dependency_is_named_and_its_templates_are_unknown() {
    let tree = Tree::of_chart(&[
        ("Chart.yaml", "name: chart\ndependencies: [{name: common, repository: 'oci://example.com'}]"),
        ("charts/other-1.0.0.tgz", ""),
        ("templates/class.yaml", &format!("{CLASS}  a: {{{{ include \"common.name\" . }}}}")),
    ]);
    let missing = tree.chart().unwrap().missing_dependencies();
    assert_eq!(Vec::from_iter(missing.iter().map(|(name, _)| name)), ["common", "other-1.0.0"]);
    assert_eq!(tree.spec(true), "  a: ?");
}

#[test]
fn only_templates_that_can_yield_a_pool_or_a_class_are_rendered() {
    let other = ("templates/secret.yaml", "kind: Secret\ndata: {{ required \"karpenter\" .Values.absent }}");
    let raw = ("templates/raw.yaml", "{{ range .Values.objects }}{{ toYaml . }}{{ end }}");
    assert!(Tree::of_chart(&[other, raw]).chart().is_none());
    let tree = Tree::of_chart(&[other, raw, ("values-prod.yaml", "objects: [{kind: NodePool}]")]);
    assert_eq!(tree.chart().unwrap().templates(), [Path::new("/chart/templates/raw.yaml")]);
    assert!(tree.render(true).errors.is_empty());
}
