//! The bodies of the fuzz targets. An input holds several files, with a form feed between them.

use std::path::Path;

use super::{assert_in_file, check, parse_yaml};
use crate::source::{SourceFile, Sources};
use crate::syntax::gotemplate::{self, Values};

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

fn parts<const N: usize>(input: &str) -> [&str; N] {
    let mut parts = input.splitn(N, '\x0c');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

#[test]
fn every_target_takes_any_number_of_files() {
    assert_eq!(parts("a\x0cb\x0cc"), ["a", "b\x0cc"]);
    assert_eq!(parts("a"), ["a", ""]);
    for target in [yaml, template, hcl] {
        ["", "a: {{ .b }}\x0cb: 1\x0c\x0ca = 1"].into_iter().for_each(target);
    }
}
