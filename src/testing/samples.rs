//! Real inputs of every dialect, from the rules' pages and the recorded cases, and damaged copies of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::lint::Outcome;

/// The same cases at every run, unless `PROPTEST_RNG_SEED` or `PROPTEST_CASES` is set.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() }
}

/// One revision, as pairs of path and text.
#[derive(Clone, Debug)]
pub struct Sample(pub Vec<(String, String)>);

impl Sample {
    pub fn check(&self, base: Option<&Self>) -> Outcome {
        super::check(&self.files(), base.map(Self::files).as_deref())
    }

    fn files(&self) -> Vec<(&str, &str)> {
        self.0.iter().map(|(path, text)| (&**path, &**text)).collect()
    }
}

static KOPS: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let reported = ["headline", "reports"].into_iter().flat_map(|set| recorded(set, "bad"));
    reported.chain(edited_kops_clusters()).collect()
});
static TERRAFORM: LazyLock<Vec<Sample>> =
    LazyLock::new(|| [on_pages("terraform"), recorded("terraform", "after")].concat());
static EKSCTL: LazyLock<Vec<Sample>> = LazyLock::new(|| on_pages("eksctl"));
static KARPENTER: LazyLock<Vec<Sample>> = LazyLock::new(|| on_pages("karpenter"));
static TEMPLATES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut rendered = recorded("kops-templates", "");
    rendered.iter_mut().for_each(|sample| sample.0.retain(|(path, _)| path.ends_with(".yaml")));
    let mut without_values = rendered.clone();
    without_values.iter_mut().for_each(|sample| sample.0.retain(|(path, _)| path == "template.yaml"));
    [rendered, without_values].concat()
});

/// The repositories of Terragrunt, of Helm and of kustomize.
pub static REPOSITORIES: LazyLock<[Vec<Sample>; 3]> = LazyLock::new(|| {
    let current = |seed: &String| {
        let [files, _] = super::targets::revisions(seed);
        Sample(files.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned())).collect())
    };
    let mut charts = recorded("helm", "");
    charts.iter_mut().for_each(|sample| sample.0.retain(|(path, _)| !path.starts_with("rendered")));
    [seeds("terragrunt").iter().map(current).collect(), charts, recorded("kustomize", "files")]
});

pub fn repository() -> impl Strategy<Value = Sample> {
    (0..REPOSITORIES.len()).prop_flat_map(|tool| select(&REPOSITORIES[tool][..]))
}

/// The inputs that are written for a fuzz target.
pub fn seeds(target: &str) -> Vec<String> {
    entries(format!("fuzz/seeds/{target}")).into_iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

pub fn damaged_seed(target: &str) -> impl Strategy<Value = String> + use<> {
    let damage =
        |(seed, mutations): (String, Vec<_>)| mutated(&Sample(vec![(String::new(), seed)]), &mutations).0.remove(0).1;
    (select(seeds(target)), mutations()).prop_map(damage)
}

/// Each dialect is as likely as the others.
pub fn manifest() -> impl Strategy<Value = Sample> {
    prop_oneof![select(&KOPS[..]), select(&TERRAFORM[..]), select(&EKSCTL[..]), select(&KARPENTER[..])]
}

pub fn manifest_or_template() -> impl Strategy<Value = Sample> {
    prop_oneof![4 => manifest(), 1 => select(&TEMPLATES[..])]
}

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "", " ", "\n", "\r", "\t", "\0", "é", "😀", "\u{2028}", "\u{feff}", "\"", "'", "\"\"", "\\", "#", ": ", "- ", ",", ".",
    "[", "]", "{", "}", "[]", "{}", "[null]", "null", "true", "&a ", "*a", "<<: ", "|\n", ">-\n", "!!str ", "\n---\n",
    "{{ .a }}", "{{ if .a }}", "{{ end }}", "${A}", "var.a", "0", "-1", "0.5", "1e308", "2147483647", "4294967296",
    "9223372036854775807", "-9223372036854775808", "100%", "/0", "# iglint: ignore ",
];

/// Puts a fragment into a text, or in the place of a word or of the rest of a line.
#[derive(Clone, Debug)]
pub struct Mutation {
    file: Index,
    place: Index,
    reach: u8,
    fragment: &'static str,
}

pub fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let parts = (any::<Index>(), any::<Index>(), 0..4u8, select(FRAGMENTS));
    prop::collection::vec(
        parts.prop_map(|(file, place, reach, fragment)| Mutation { file, place, reach, fragment }),
        1..4,
    )
}

pub fn mutated(sample: &Sample, mutations: &[Mutation]) -> Sample {
    let mut sample = sample.clone();
    for Mutation { file, place, reach, fragment } in mutations {
        let (_, text) = file.get_mut(&mut sample.0);
        let at = text.floor_char_boundary(place.index(text.len() + 1));
        let after = |start: usize, stop: fn(char) -> bool| text[start..].find(stop).map_or(text.len(), |n| start + n);
        // A value that is replaced whole leaves the syntax sound, so that the rules are reached.
        let value = text.ceil_char_boundary(after(at, |c| c == ':' || c == '=') + 2);
        let range = match reach {
            0 => at..at,
            1 => at..after(at, char::is_whitespace),
            2 => value..after(value, |c| ",}\n".contains(c)),
            _ => value..after(value, |c| c == '\n'),
        };
        text.replace_range(range, fragment);
    }
    sample
}

fn entries(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join(directory);
    let mut paths: Vec<_> = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The directory `side` of each case in a set.
fn recorded(set: &str, side: &str) -> Vec<Sample> {
    let read = |root: PathBuf| {
        let (mut pending, mut files) = (vec![root.clone()], Vec::new());
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(entries(&path));
            } else {
                let name = path.strip_prefix(&root).unwrap().to_string_lossy().into_owned();
                files.push((name, fs::read_to_string(&path).unwrap()));
            }
        }
        Sample(files)
    };
    let cases = entries(format!("tests/cases/{set}")).into_iter();
    cases.map(|case| case.join(side)).filter(|root| root.is_dir()).map(read).collect()
}

fn edited_kops_clusters() -> impl Iterator<Item = Sample> {
    #[derive(serde::Deserialize)]
    struct Case {
        lines: Vec<(usize, usize, String)>,
    }
    include_str!("../../tests/cases/kops/cases.jsonl").lines().map(|line| {
        let case: Case = serde_json::from_str(line).unwrap();
        let mut lines: Vec<&str> = include_str!("../../tests/cases/kops/base.yaml").split_inclusive('\n').collect();
        for (start, end, text) in case.lines.iter().rev() {
            lines.splice(*start..*end, [&**text]);
        }
        Sample(vec![("cluster.yaml".to_owned(), lines.concat())])
    })
}

/// The files of each `## Bad` section.
fn on_pages(dialect: &str) -> Vec<Sample> {
    fn file(block: &str) -> Option<(String, String)> {
        let (header, body) = block.split_once("\n# ")?.1.split_once('\n')?;
        (!header.starts_with("before: ")).then(|| (header.replace("after: ", ""), format!("{body}\n")))
    }
    let pages = entries(format!("rules/{dialect}")).into_iter().map(|page| fs::read_to_string(page).unwrap());
    let text: String = pages.collect();
    let sections = text.split("\n## ").filter(|section| section.starts_with("Bad"));
    let samples = sections.map(|section| Sample(section.split("\n```").skip(1).step_by(2).filter_map(file).collect()));
    samples.filter(|sample| !sample.0.is_empty()).collect()
}
