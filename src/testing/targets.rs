//! The bodies of the fuzz targets. An input holds several files, with a form feed between them.

use std::path::Path;

use super::{Files, assert_in_file, check, parse_yaml, session};
use crate::aws::OsFamily;
use crate::group::{self, AwsGroup, Boot, Form, GroupKind, Image, NodeGroup, Part, Setting};
use crate::source::{SourceFile, Sources, Span};
use crate::syntax::gotemplate::{self, Values};
use crate::version::Version;

/// A manifest, and its base.
pub fn yaml(input: &str) {
    let [current, base] = parts(input);
    parse_yaml(current);
    check(&[("a.yaml", current)], (!base.is_empty()).then_some(&[("a.yaml", base)]));
}

/// A template, its values, a snippet, and the template's base. Without values it is read as written.
pub fn template(input: &str) {
    let [template, values, snippet, base] = parts(input);
    let inputs = [("values.yaml", values), ("snippets/kubelet.yaml", snippet)];
    let inputs = if values.is_empty() { &[] } else { &inputs[..] };
    let [current, before] = [template, base].map(|text| [&[("a.yaml", text)], inputs].concat());
    check(&current, (!base.is_empty()).then_some(&before));

    // A run renders only what looks like a manifest.
    let sources = Sources::new(Path::new("/"));
    let [template, snippet, values_file] =
        [("/a.yaml", template), ("/kubelet.yaml", snippet), ("/values.yaml", values)]
            .map(|(path, text)| sources.add(SourceFile::new(path.into(), text.into())));
    let (mut values, text) = (Values::default(), &sources[values_file].text);
    for document in crate::syntax::yaml::parse(values_file, text, 0..text.len()).documents {
        values.merge_tree(&document.root);
    }
    match gotemplate::render(template, &[snippet], &values, &sources) {
        Ok(draft) => draft.pieces.iter().for_each(|piece| assert_in_file(piece.source, &sources, "a piece")),
        Err(error) => assert_in_file(error.span, &sources, &error.message),
    }
}

/// A root module, its base, its variables, and a local module.
pub fn hcl(input: &str) {
    let [current, base, variables, module] = parts(input);
    let [current, before] =
        [current, base].map(|text| [("main.tf", text), ("terraform.tfvars", variables), ("module/main.tf", module)]);
    check(&current, (!base.is_empty()).then_some(&before));
}

/// A repository, for Terragrunt, Helm and kustomize. Each file's first line is its path, and a path that comes a second
/// time gives the file's base.
pub fn repository(input: &str) {
    let [current, base] = revisions(input);
    check(&current, (base != current).then_some(&base));
}

pub(super) fn revisions(input: &str) -> [Vec<(&str, &str)>; 2] {
    let (mut current, mut base) = (Vec::new(), Vec::new());
    let is_below = |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.starts_with('/'));
    // No disk holds any other.
    let is_possible = |path: &str, others: &Files| {
        path.split('/').all(|name| !matches!(name, "" | "." | ".."))
            && !others.iter().any(|(other, _)| is_below(path, other) || is_below(other, path))
    };
    for (path, text) in input.split('\x0c').filter_map(|file| file.split_once('\n')) {
        if let Some(position) = current.iter().position(|&(own, _)| own == path) {
            base[position] = (path, text);
        } else if is_possible(path, &current) {
            current.push((path, text));
            base.push((path, text));
        }
    }
    [current, base]
}

/// User data, and a content type for it. It is read in every form, and once more from an EC2NodeClass.
pub fn user_data(input: &str) {
    let [text, content_type] = parts(input);
    let sources = Sources::new(Path::new("/"));
    let span = Span::new(sources.add(SourceFile::new("/a".into(), Vec::new())), 0..0);
    for (kind, os, form) in [
        (GroupKind::Karpenter, OsFamily::AmazonLinux2023, Form::Document),
        (GroupKind::EksManaged, OsFamily::AmazonLinux2, Form::Document),
        (GroupKind::EksManaged, OsFamily::AmazonLinux2023, Form::Typed(content_type.to_owned())),
        (GroupKind::EksManaged, OsFamily::Bottlerocket, Form::Toml { follows_template: true }),
        (GroupKind::SelfManaged, OsFamily::Bottlerocket, Form::Document),
        (GroupKind::SelfManaged, OsFamily::AmazonLinux2, Form::BootstrapArguments),
        (GroupKind::SelfManaged, OsFamily::AmazonLinux2, Form::KubeletFlags),
    ] {
        let parts = vec![Part::Text { span, text: text.to_owned(), form }];
        let boot = Boot { parts, is_joined_by_tool: kind == GroupKind::Karpenter };
        let image = Image { os: Some(Setting::at(span, os)), ..Image::default() };
        let (aws, kubernetes) =
            (AwsGroup { boot, image, ..AwsGroup::default() }, Setting::at(span, Version::new(1, 35, 0)));
        let group = NodeGroup { kind, aws: Some(aws), kubernetes: Some(kubernetes), ..NodeGroup::default() };
        let mut found = Vec::new();
        group::rules("terraform").for_each(|(_, check)| check(&group, &mut found));
        // A part with no content is reported on the line where that would start.
        let lines = 1..=text.lines().count() + 1;
        assert!(found.iter().filter_map(|finding| finding.inner_line).all(|line| lines.contains(&line)), "{found:?}");
    }
    let class = format!(
        "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {{name: a}}\nspec:\n  \
         amiSelectorTerms: [{{alias: al2023@latest}}]\n  userData: |\n    {}\n",
        text.replace('\n', "\n    ")
    );
    check(&[("a.yaml", &class)], None);
}

/// An editor's messages, without their headers. The whole input is also read as frames.
pub fn server(input: &str) {
    let mut stream = input.as_bytes();
    while let Ok(Some(_)) = crate::server::read_frame(&mut stream) {}
    session::converse(&Vec::from_iter(input.split('\x0c')));
}

fn parts<const N: usize>(input: &str) -> [&str; N] {
    let mut parts = input.splitn(N, '\x0c');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

#[test]
fn every_target_takes_any_number_of_files() {
    assert_eq!(parts("a\x0cb\x0cc"), ["a", "b\x0cc"]);
    assert_eq!(parts("a"), ["a", ""]);
    let files = revisions("a/b\n1\x0ca\n2\x0c../c\n3\x0cd\n4\x0ca/b\n5");
    assert_eq!(files, [[("a/b", "1"), ("d", "4")], [("a/b", "5"), ("d", "4")]]);
    for target in [yaml, template, hcl, repository, user_data, server] {
        ["", "a: {{ .b }}\x0cb: 1\x0c\x0ca = 1"].into_iter().for_each(target);
    }
}
