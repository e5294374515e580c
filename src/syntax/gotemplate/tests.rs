use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::RenderErrorKind::*;
use super::*;
use crate::source::{HOLE, PieceKind, SourceFile};
use crate::syntax::yaml;

struct Setup {
    sources: Sources,
    values: Values,
    snippets: Vec<FileId>,
}

impl Setup {
    fn new(values: &str) -> Self {
        let mut setup = Self { sources: Sources::new(Path::new("/")), values: Values::default(), snippets: Vec::new() };
        setup.merge(values);
        setup
    }

    fn add(&self, name: &str, text: &str) -> FileId {
        self.sources.add(SourceFile::new(Path::new("/").join(name), text.into()))
    }

    fn merge(&mut self, text: &str) {
        for document in yaml::parse(self.add("values.yaml", text), text, 0..text.len()).documents {
            self.values.merge_tree(&document.root);
        }
    }

    fn snippet(&mut self, name: &str, text: &str) {
        self.snippets.push(self.add(name, text));
    }

    /// Also checks that the pieces cover the text, and that literal ones are copies.
    fn render(&self, template: &str) -> Result<Draft, RenderError> {
        let draft = render(self.add("template.yaml", template), &self.snippets, &self.values, &self.sources)?;
        let mut end = 0;
        for piece in &draft.pieces {
            assert_eq!(std::mem::replace(&mut end, piece.output.end), piece.output.start, "{template}");
            if piece.kind == PieceKind::Literal {
                assert_eq!(&draft.text[piece.output.clone()], self.sources.text(piece.source), "{template}");
            }
        }
        assert_eq!(end, draft.text.len(), "{template}");
        Ok(draft)
    }

    /// For each action: what it printed, how it was written, and the text that supplied it.
    fn actions(&self, template: &str) -> Vec<[String; 3]> {
        let draft = self.render(template).unwrap();
        let actions = draft.pieces.iter().filter_map(|piece| {
            let PieceKind::Action { supplier } = piece.kind else { return None };
            let supplier = supplier.map_or("", |span| self.sources.text(span));
            Some([&draft.text[piece.output.clone()], self.sources.text(piece.source), supplier].map(String::from))
        });
        actions.collect()
    }
}

fn cases(set: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(set)
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(path).unwrap()
}

fn recorded_from_go() -> Vec<Json> {
    let table = read(cases("go-templates/cases.jsonl"));
    assert!(!table.is_empty());
    table.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn recorded_manifests_render_as_in_kops() {
    let folders = Vec::from_iter(fs::read_dir(cases("kops-templates")).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!folders.is_empty());
    for folder in folders {
        let expected: Json = serde_json::from_str(&read(folder.join("expected.json"))).unwrap();
        let mut setup = Setup::new("");
        for flag in expected["args"].as_array().unwrap().chunks(2) {
            let path = folder.join(flag[1].as_str().unwrap());
            if flag[0] == "--values" {
                setup.merge(&read(path));
                continue;
            }
            for entry in fs::read_dir(path).unwrap().map(Result::unwrap) {
                setup.snippet(entry.file_name().to_str().unwrap(), &read(entry.path()));
            }
        }
        match setup.render(&read(folder.join("template.yaml"))) {
            Ok(draft) => assert_eq!(draft.text, read(folder.join("rendered.txt")), "{folder:?}"),
            Err(error) => {
                assert!(
                    expected["kops_error"].is_string() && !folder.join("rendered.txt").exists(),
                    "{folder:?}: {error:?}"
                );
                assert_eq!(
                    expected["fault_line"][0],
                    setup.sources[error.span.file].line_of(error.span.start),
                    "{folder:?}"
                );
            }
        }
    }
}

#[test]
fn the_language_and_its_functions_agree_with_go() {
    let values = read(cases("go-templates/values.yaml"));
    let mut differences = Vec::new();
    for case in recorded_from_go() {
        let mut setup = Setup::new(&values);
        let is_set = setup.values.set(case["set"].as_str().unwrap_or_default(), false).is_ok();
        let result = is_set.then(|| setup.render(case["template"].as_str().unwrap()).map(|draft| draft.text));
        let gave_up = matches!(&result, Some(Err(error)) if matches!(error.kind, Limit | Undecided));
        if gave_up || result.as_ref().and_then(|result| result.as_deref().ok()) != case["output"].as_str() {
            differences.push(format!("{case}\n{result:?}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn a_template_cut_short_anywhere_gives_text_or_a_placed_error() {
    let setup = Setup::new(&read(cases("go-templates/values.yaml")));
    for case in recorded_from_go() {
        let template = case["template"].as_str().unwrap();
        for (end, _) in template.char_indices() {
            if let Err(error) = setup.render(&template[..end]) {
                assert!(!setup.sources.text(error.span).is_empty(), "{template} at {end}: {error:?}");
            }
        }
    }
}

#[test]
fn actions_name_the_value_that_supplied_them() {
    let mut setup = Setup::new("price: 0.10\nnone:\ngroup: {min: 1, max: 2}\n");
    setup.merge("group: {max: 05}");
    setup.values.set("flag=true", true).unwrap();
    for [template, printed, supplier] in [
        ["{{ .price | quote }}", "\"0.1\"", "0.10"],
        ["{{- printf \"%.2f\" .price -}}", "0.10", "0.10"],
        ["{{ .none | quote }}", "", "none"],
        ["{{ index .group \"max\" | int }}", "5", "05"],
        ["{{ .group.min | default .price }}", "1", "1"],
        ["{{ .none | default 7 }}", "7", ""],
        ["{{ typeOf .flag }}", "string", ""],
    ] {
        assert_eq!(setup.actions(template), [[printed, template, supplier]]);
    }
}

#[test]
fn included_text_keeps_its_pieces() {
    let mut setup = Setup::new("size: 3");
    setup.snippet("old/part.yaml", "{{ broken");
    setup.snippet("new/part.yaml", "\na: 1\nb: {{ .size }}\nc: {{ env \"C\" }}\n");
    let template = "{{ include \"part.yaml\" . | trim | indent 2 }}";
    assert_eq!(setup.render(template).unwrap().text, format!("a: 1\n  b: 3\n  c: {HOLE}"));
    assert_eq!(setup.actions(template), [["  ", template, ""], ["3", "{{ .size }}", "3"], ["  ", template, ""]]);
}

#[test]
fn unknown_values_spread_and_decide_nothing() {
    let mut setup = Setup::new("a: 1");
    setup.values.default_to_unknown("clusterName");
    for action in [
        ".clusterName | upper | quote",
        "printf \"%s-a\" (env \"HOME\")",
        "now.Format \"2006\"",
        "toJson .",
        "uuidv4 | default 1",
        "and .clusterName .absent",
        "(set (dict) .clusterName 1).absent",
        "has \"a\" (list .clusterName)",
    ] {
        let draft = setup.render(&format!("{{{{ {action} }}}}")).unwrap();
        assert_eq!((draft.text, draft.pieces[0].kind), (HOLE.to_string(), PieceKind::Hole), "{action}");
    }
    for keyword in ["if", "with", "range"] {
        let error = setup.render(&format!("{{{{ {keyword} env \"A\" }}}}{{{{ end }}}}")).unwrap_err();
        assert_eq!(error.kind, Undecided);
    }
    assert_eq!(setup.render("{{ .a | default .clusterName }} {{ len (list now) }}").unwrap().text, "1 1");
}

#[test]
fn errors_point_at_the_fault_and_say_what_to_write() {
    let setup = Setup::new("count: 3\nmaxPrice: 1\nzones: [a]\n");
    for (template, kind, place, help, related) in [
        ("{{ if 1 }}{{ range .zones }}{{ end }}", Syntax, "{{ if 1 }}", "{{ end }}", ""),
        ("a: {{ .count }\nb: {{ 1 }}", Syntax, "{{", "`}}`", ""),
        ("{{ .max-price }}", Syntax, ".max-", "index", ""),
        ("{{ toYaml . }}", UnknownFunction, "toYaml", "`toJson`", ""),
        ("{{ .maxprice.a }}", MissingKey, ".maxprice", "`maxPrice`", "1"),
        ("{{ .disk | default 1 }}", MissingKey, ".disk", "before `default`", ""),
        ("{{ range .zones }}{{ .count }}{{ end }}", Failed, ".count", "`$.count`", "a"),
        ("{{ if eq .count 3 }}{{ end }}", Failed, "eq .count 3", "`eq (int .count) 3`", "3"),
        ("{{ .count | until }}", Failed, ".count", "`(.count | int)`", "3"),
    ] {
        let error = setup.render(template).unwrap_err();
        let first_related = error.related.first().map_or("", |(span, _)| setup.sources.text(*span));
        assert_eq!((error.kind, setup.sources.text(error.span), first_related), (kind, place, related));
        assert!(error.help.as_ref().unwrap().contains(help), "{error:?}");
        let is_parsed = check_syntax(error.span.file, &setup.sources).is_none();
        assert_eq!(is_parsed, matches!(kind, MissingKey | Failed));
    }
}

#[test]
fn runaway_templates_reach_a_limit_on_a_small_stack() {
    let grow = |start: &str, next: &str| {
        format!("{{{{ $v := {start} }}}}{{{{ range 50000 }}}}{{{{ $v = {next} }}}}{{{{ end }}}}{{{{ $v }}}}")
    };
    let templates = [
        "{{ range 9000000000 }}{{ end }}".to_owned(),
        "{{ range 900 }}{{ repeat 99999 \"a\" }}{{ end }}".to_owned(),
        "{{ repeat 9000000000000000000 \"abc\" }}".to_owned(),
        "{{ until 9000000000 }}".to_owned(),
        "{{ until 99999 | uniq }}".to_owned(),
        "{{ printf \"%9000000000d\" 1 }}".to_owned(),
        "{{ repeat 99999 \"a\\n\" | indent 99999 }}".to_owned(),
        "{{ $s := repeat 99999 \"a\" }}{{ replace \"a\" $s $s }}".to_owned(),
        "{{ set . \"a\" . }}".to_owned(),
        "{{ merge (set . \"a\" .) . | len }}".to_owned(),
        "{{ include \"mainTemplate\" . }}".to_owned(),
        "{{ range 1 }}{{ template \"mainTemplate\" }}{{ end }}".to_owned(),
        "{{ $_ := set . \"a\" . }}{{ if lt (len .) 120 }}{{ include \"mainTemplate\" (set . (toString (len .)) 1) }}{{ end }}{{ merge . . }}".to_owned(),
        "{{ if 1 }}".repeat(9999),
        format!("{{{{ {} }}}}", "(".repeat(9999)),
        grow("\"a\"", "print $v $v"),
        grow("list 1", "concat $v $v"),
        grow("1", "list $v $v"),
        grow("1", "dict \"a\" $v"),
    ];
    let run = move || {
        for template in templates {
            let error = Setup::new("").render(&template).map(|draft| draft.text.len()).unwrap_err();
            assert_eq!(error.kind, Limit, "{template}: {error:?}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}
