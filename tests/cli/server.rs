//! `iglint server`, driven over the protocol.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{BASE, Project};

const PRICE: &str = "kops/max-price-invalid";
const GROUP: &str = r#"resource "aws_eks_node_group" "web" {
  cluster_name    = "prod"
  node_group_name = "web"
  node_role_arn   = "arn:aws:iam::123456789012:role/nodes"
  subnet_ids      = ["subnet-0123456789abcdef0"]
  instance_types  = ["m6i.large"]
  scaling_config {
    min_size     = 3
    desired_size = 3
    max_size     = 9
  }
}
"#;

struct Editor {
    server: Child,
    messages: Receiver<Value>,
    root: String,
    shown: HashMap<String, Vec<Value>>,
}

impl Editor {
    fn start(project: &Project, capabilities: Value) -> Self {
        let mut server = project.iglint().arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(json!(message));
            }
        });
        let root = format!("file:///{}", project.path().to_str().unwrap().replace('\\', "/").trim_start_matches('/'));
        let mut editor = Self { server, messages, root: root.clone(), shown: HashMap::new() };
        editor.request("initialize", json!({"rootUri": root, "capabilities": capabilities}));
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn next(&mut self) -> Value {
        let message = self.messages.recv_timeout(Duration::from_secs(60));
        let message = message.unwrap_or_else(|error| panic!("{error}, while showing {:#?}", self.shown));
        if let Some(list) = message["params"]["diagnostics"].as_array() {
            self.shown.insert(message["params"]["uri"].as_str().unwrap().into(), list.clone());
        }
        message
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let request = Message::from(Request::new(0.into(), method.into(), params));
        request.write(self.server.stdin.as_mut().unwrap()).unwrap();
        std::iter::repeat_with(|| self.next()).find(|message| message["method"].is_null()).unwrap()
    }

    fn ask(&mut self, method: &str, name: &str, line: usize, character: usize) -> Value {
        let (document, at) = (json!({"uri": self.uri(name)}), json!({"line": line, "character": character}));
        let params = json!({"textDocument": document, "position": at, "range": {"start": at, "end": at}});
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn open(&mut self, name: &str, text: &str) {
        self.notify("textDocument/didOpen", json!({"textDocument": {"uri": self.uri(name), "text": text}}));
    }

    fn change(&mut self, name: &str, text: &str) {
        let params = json!({"textDocument": {"uri": self.uri(name)}, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", params);
    }

    /// The file's diagnostics, once the server has dealt with all that was sent.
    fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.ask("hover", name, 0, 0);
        self.shown.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    fn codes(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics(name).iter().map(|diagnostic| diagnostic["code"].clone()).collect()
    }

    /// Sends nothing, so that the server has to notice by itself.
    fn wait_until_clean(&mut self, name: &str) {
        while !self.shown[&self.uri(name)].is_empty() {
            self.next();
        }
    }

    /// The ASCII `text` after the action on `line` whose title starts with `title`.
    fn act(&mut self, name: &str, text: &str, line: usize, title: &str) -> String {
        let actions = self.ask("codeAction", name, line, 0);
        let action = actions.as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
        let edits = &action.unwrap_or_else(|| panic!("{actions:#}"))["edit"]["changes"][self.uri(name)];
        let offset = |at: &Value| {
            let [line, column] = ["line", "character"].map(|key| at[key].as_u64().unwrap() as usize);
            text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        };
        let mut result = text.to_owned();
        for edit in edits.as_array().unwrap().iter().rev() {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            result.replace_range(range, edit["newText"].as_str().unwrap());
        }
        result
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

/// `BASE` with a fault, and the fault's line from 0.
fn faulty() -> (String, usize) {
    (format!("{BASE}  maxPrice: 0.10\n"), BASE.lines().count())
}

#[test]
fn a_finding_is_explained_fixed_and_ignored() {
    let (project, (text, line)) = (Project::with(&[("a b.yaml", BASE)]), faulty());
    let (mut editor, name) = (Editor::start(&project, json!({})), "a%20b.yaml");
    editor.open(name, &text);
    assert_eq!(editor.codes(name), [PRICE]);
    let page = project.run(&["explain", PRICE]).stdout;
    let hover = editor.ask("hover", name, line, 13);
    assert_eq!(hover["contents"]["value"].as_str().unwrap().lines().nth(2), page.lines().nth(2));
    for title in ["Fix", "Ignore"] {
        editor.change(name, &text);
        let mended = editor.act(name, &text, line, title);
        editor.change(name, &mended);
        assert!(editor.codes(name).is_empty(), "{title}");
    }
}

#[test]
fn other_files_of_the_cluster_are_reported_and_cleared_in_small_and_large_repositories() {
    let (cluster, groups) = BASE.split_once("---\n").unwrap();
    for others in [0, 120] {
        let project = Project::with(&[("demo/cluster.yaml", cluster), ("demo/groups.yaml", groups)]);
        for n in 0..others {
            project.write(&format!("c{n}/all.yaml"), faulty().0.replace("demo.example", &format!("c{n}.example")));
        }
        let mut editor = Editor::start(&project, json!({}));
        editor.open("demo/cluster.yaml", cluster);
        assert!(editor.codes("demo/groups.yaml").is_empty());
        let renamed = cluster.replace("private-b", "private-z");
        editor.change("demo/cluster.yaml", &renamed);
        let codes = editor.codes("demo/groups.yaml");
        project.write("demo/cluster.yaml", &renamed);
        let saved = project.findings(&["demo"]).into_iter().filter(|it| it["file"] == "demo/groups.yaml");
        assert!(!codes.is_empty());
        assert_eq!(codes, saved.map(|it| it["rule"].clone()).collect::<Vec<_>>());
        editor.change("demo/cluster.yaml", cluster);
        assert!(editor.codes("demo/groups.yaml").is_empty());
        assert!(editor.shown.keys().all(|uri| uri.contains("/demo/")));
    }
}

#[test]
fn an_edit_is_hinted_and_accepted_and_a_commit_is_noticed() {
    let project = Project::committed(&[("main.tf", GROUP)]);
    let (mut editor, text) = (Editor::start(&project, json!({})), GROUP.replace("m6i.large", "m6i.xlarge"));
    project.write("main.tf", &text);
    editor.open("main.tf", &text);
    let hint = editor.ask("inlayHint", "main.tf", 5, 0);
    assert!(hint[0]["label"].as_str().unwrap().starts_with("replaces between 3 and 9 nodes"), "{hint}");
    let hover = editor.ask("hover", "main.tf", 5, 25).to_string();
    assert!(hover.contains("4 vCPUs, 16 GiB") && hover.contains("$140.16"), "{hover}");
    let accepted = editor.act("main.tf", &text, 5, "Accept");
    editor.change("main.tf", &accepted);
    assert!(editor.codes("main.tf").is_empty());
    editor.change("main.tf", &text);
    assert_eq!(editor.codes("main.tf").len(), 1);
    project.commit();
    editor.wait_until_clean("main.tf");
    assert_eq!(editor.ask("inlayHint", "main.tf", 5, 0), json!([]));
}

#[test]
fn columns_are_counted_as_the_editor_counts_them() {
    let project = Project::with(&[("a.yaml", BASE)]);
    let text = format!(
        "{}\nspec: {{nodeLabels: {{a: b}}, image: \"é😀\", maxPrice: 0.10}}\n",
        BASE.rsplit_once("\nspec:").unwrap().0
    );
    let bytes = text.lines().last().unwrap().find("0.10").unwrap();
    for (offered, column) in [(json!(["utf-8"]), bytes), (Value::Null, bytes - 3), (json!(["utf-32"]), bytes - 4)] {
        let mut editor = Editor::start(&project, json!({"general": {"positionEncodings": offered}}));
        editor.open("a.yaml", &text);
        let found = editor.diagnostics("a.yaml").into_iter().find(|it| it["code"] == PRICE).unwrap();
        assert_eq!(found["range"]["start"]["character"], column);
    }
}

#[test]
fn a_bad_config_is_shown_until_it_is_fixed_on_disk() {
    let project = Project::with(&[("a.yaml", BASE), (".iglint.yaml", "ignore: [kops/no-such-rule]\n")]);
    let mut editor = Editor::start(&project, json!({}));
    editor.open("a.yaml", &faulty().0);
    for name in ["a.yaml", ".iglint.yaml"] {
        assert!(editor.diagnostics(name)[0]["message"].as_str().unwrap().contains("no-such-rule"));
    }
    project.write(".iglint.yaml", format!("ignore: [{PRICE}]\n"));
    editor.wait_until_clean("a.yaml");
    editor.wait_until_clean(".iglint.yaml");
}

#[test]
fn odd_input_is_survived_and_the_server_leaves_when_told() {
    let (project, outside) = (Project::new(), "../unsaved.yaml");
    let mut editor = Editor::start(&project, json!({}));
    editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": "untitled:1", "text": "a"}}));
    editor.notify("textDocument/didChange", json!(7));
    editor.open(outside, "");
    for end in (0..BASE.len()).step_by(97) {
        editor.change(outside, &BASE[..end]);
        assert!(editor.ask("hover", outside, 9999, 9999).is_null());
    }
    editor.change(outside, &faulty().0);
    assert_eq!(editor.codes(outside), [PRICE]);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri(outside)}}));
    assert!(editor.codes(outside).is_empty());
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn malformed_messages_are_refused_and_the_server_goes_on() {
    let project = Project::new();
    let mut editor = Editor::start(&project, json!({}));
    editor.open("a.yaml", &faulty().0);
    editor.server.stdin.as_mut().unwrap().write_all(b"Content-Length: 3\r\n\r\n{\"a").unwrap();
    let shown = std::iter::repeat_with(|| editor.next()).find(|it| it["method"] == "window/showMessage").unwrap();
    assert!(shown["params"]["message"].as_str().unwrap().contains("not valid JSON"), "{shown}");
    let document = json!({"uri": editor.uri("a.yaml")});
    for position in [json!(null), json!({"line": -1, "character": 0}), json!({"line": 1_u64 << 32, "character": 0})] {
        let reply = editor.request("textDocument/hover", json!({"textDocument": document, "position": position}));
        assert_eq!(reply["error"]["code"], -32602);
    }
    assert_eq!(editor.ask("codeAction", "a.yaml", u32::MAX as usize, u32::MAX as usize), json!([]));
    let part = json!({"range": {}, "text": "a"});
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [part]}));
    assert_eq!(editor.codes("a.yaml"), [PRICE]);
}

#[test]
fn a_directory_or_a_huge_text_is_named_and_not_checked() {
    let project = Project::with(&[("b/a.yaml", &faulty().0)]);
    let mut editor = Editor::start(&project, json!({}));
    for (name, text, reason) in [("b", "", "b`: it is a directory"), ("a.yaml", &" ".repeat((16 << 20) + 1), "16 MiB")]
    {
        editor.open(name, text);
        assert!(editor.diagnostics(name)[0]["message"].as_str().unwrap().contains(reason));
    }
    assert_eq!(editor.shown.len(), 2);
    editor.change("a.yaml", &faulty().0);
    assert_eq!(editor.codes("a.yaml"), [PRICE]);
}

#[test]
fn a_repository_inside_the_folder_is_checked_on_its_own() {
    let project = Project::with(&[("shop/main.tf", GROUP)]);
    for command in
        [&["init"][..], &["add", "."], &["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-ma"]]
    {
        project.git(&[&["-C", "shop"], command].concat());
    }
    let mut editor = Editor::start(&project, json!({}));
    editor.open("shop/main.tf", &GROUP.replace("m6i.large", "m6i.xlarge"));
    assert_eq!(editor.ask("inlayHint", "shop/main.tf", 5, 0).as_array().unwrap().len(), 1);
}
