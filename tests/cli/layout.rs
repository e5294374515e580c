//! The layers of docs/architecture.md, read from the source's `crate::` paths.

use std::fs;

use regex::Regex;

use crate::support::repository_root;

/// A module imports only from later rows.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["server"],
    &["workspace", "report"],
    &["lint"],
    &["dialects", "policy"],
    &["manifest"],
    &["dialect"],
    &["fleet"],
    &["group"],
    &["config", "impact", "schema", "aws", "kubernetes", "releases"],
    &["finding"],
    &["syntax"],
    &["source"],
    &["version", "table"],
    &["text", "parallel"],
];

struct File {
    /// Below `src`, without the ending.
    path: Vec<String>,
    /// Without comments, and without the tests at its end.
    code: String,
}

fn files() -> Vec<File> {
    let source = repository_root().join("src");
    let tests = Regex::new(r"(?m)^(#\[test\]|#\[cfg\(test\)\]\nmod \w+ \{)").unwrap();
    let paths = ignore::Walk::new(&source).map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let files = paths.map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = tests.split(&text).next().unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
        let name = path.strip_prefix(&source).unwrap().with_extension("");
        File {
            path: name.iter().map(|part| part.to_string_lossy().into()).collect(),
            code: Vec::from_iter(lines).join("\n"),
        }
    });
    let is_product = |file: &File| !file.path.iter().any(|part| ["lib", "main", "testing", "tests"].contains(&&**part));
    let files: Vec<File> = files.filter(is_product).collect();
    assert!(files.len() > 100);
    files
}

/// What follows `prefix` in each path: `a` in `PREFIX::a::b`, and `a` and `c` in `PREFIX::{a::b, c}`.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let word = |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let mut names = Vec::new();
    // A macro's `$crate` path belongs to the module that calls it.
    for (at, _) in code.match_indices(prefix).filter(|&(at, _)| !code[..at].ends_with('$')) {
        let (rest, mut depth) = (&code[at + prefix.len()..], 0);
        names.push(word(rest));
        for (offset, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[offset + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_are_found_in_paths_and_in_lists() {
    let code = "use crate::{a::{b, c}, d}; crate::e::f(); $crate::g";
    assert_eq!(names_after("crate::", code), ["a", "d", "e"]);
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let layer = |name: &str| LAYERS.iter().position(|row| row.contains(&name));
    let mut faults = Vec::new();
    for File { path, code } in files() {
        let own = layer(&path[0]).unwrap_or_else(|| panic!("`{}` has no layer", path[0]));
        let upward =
            names_after("crate::", &code).into_iter().filter(|&name| name != path[0] && layer(name) <= Some(own));
        let sideways = names_after("crate::dialects::", &code)
            .into_iter()
            .filter(|&name| path[0] == "dialects" && name != path[1]);
        faults.extend(upward.chain(sideways).map(|name| format!("{} imports {name}", path.join("/"))));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_command_line_reads_the_environment_and_nothing_leaks() {
    let environment = Regex::new(r"\bstd::env\b|\benv::|\bio::stdin\b").unwrap();
    let leak = Regex::new(r"(\.|::)leak\(").unwrap();
    for File { path, code } in files() {
        assert!(path[0] == "cli" || !environment.is_match(&code), "{} reads the environment", path.join("/"));
        assert!(!leak.is_match(&code), "{} leaks memory", path.join("/"));
    }
}
