//! `iglint server`: the Language Server Protocol over `workspace::check`. No lint logic lives here.

mod actions;
mod connection;
mod diagnostics;
mod editor;
mod hints;
mod hover;
mod positions;
mod project;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use connection::Frame;
#[cfg(any(test, fuzzing))]
pub use connection::read_frame;
pub use connection::serve;
use editor::{Editor, View};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use positions::{Position, Range};
use project::{Change, Project};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::text;
use crate::workspace::Inherited;

/// The protocol's `MessageType.Warning`.
const WARNING: u8 = 2;

#[derive(Default)]
pub struct Server {
    /// Where the server was started.
    directory: PathBuf,
    inherited: Inherited,
    editor: Editor,
    /// By root. Only those with an open file are kept.
    projects: BTreeMap<PathBuf, Project>,
    /// The diagnostics that the editor shows, by URI.
    published: BTreeMap<String, Vec<Value>>,
    replies: Vec<Message>,
    /// How many requests the editor has been sent.
    asked: i32,
    is_initialised: bool,
    is_shut_down: bool,
    has_left: bool,
}

impl Server {
    pub fn new(directory: &Path, inherited: Inherited) -> Self {
        Self { directory: directory.to_owned(), inherited, ..Self::default() }
    }

    /// Deals with the messages that are waiting, with one check for them all, and gives what to send.
    pub fn receive(&mut self, frames: &mut dyn Iterator<Item = Frame>) -> Vec<Message> {
        let (mut change, mut edited, mut requests) = (None, Vec::new(), Vec::<Request>::new());
        for frame in frames {
            match frame {
                Err(reason) => {
                    let message = format!("iglint skipped a message from the editor, since {reason}");
                    self.notify("window/showMessage", json!({"type": WARNING, "message": message}));
                }
                Ok(Message::Request(request)) if !self.is_initialised => self.initialise(request),
                Ok(Message::Request(request)) => requests.push(request),
                Ok(Message::Notification(Notification { method, .. })) if method == "exit" => self.has_left = true,
                Ok(Message::Notification(Notification { method, params })) if self.is_initialised => {
                    change = change.max(self.take_in(&method, &params));
                    let Some(uri) = params["textDocument"]["uri"].as_str() else { continue };
                    if method == "textDocument/didChange" {
                        for stale in requests.extract_if(.., |it| it.params["textDocument"]["uri"] == uri) {
                            self.refuse(stale, ErrorCode::ContentModified, "the file has changed since");
                        }
                    }
                    edited.push(uri.to_owned());
                }
                Ok(_) => {}
            }
        }
        if let Some(change) = change {
            self.refresh(change, &edited);
        }
        requests.into_iter().for_each(|request| self.answer(request));
        std::mem::take(&mut self.replies)
    }

    /// The same when no message has come for a while.
    pub fn pause(&mut self) -> Vec<Message> {
        self.refresh(Change::Pause, &[]);
        std::mem::take(&mut self.replies)
    }

    fn initialise(&mut self, request: Request) {
        if request.method != "initialize" {
            return self.refuse(request, ErrorCode::ServerNotInitialized, "`initialize` must come first");
        }
        (self.editor, self.is_initialised) = (Editor::new(&request.params, &self.directory), true);
        let capabilities = json!({
            "positionEncoding": self.editor.encoding.name(),
            "textDocumentSync": {"openClose": true, "change": 1, "save": true},
            "codeActionProvider": {"codeActionKinds": [actions::KIND]},
            "hoverProvider": true,
            "inlayHintProvider": true,
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        });
        let about = json!({"name": "iglint", "version": env!("CARGO_PKG_VERSION")});
        self.respond(request, json!({"capabilities": capabilities, "serverInfo": about}));
    }

    fn take_in(&mut self, method: &str, params: &Value) -> Option<Change> {
        let document = &params["textDocument"];
        match method {
            "initialized" if self.editor.can_watch => {
                let method = "workspace/didChangeWatchedFiles";
                let options = json!({"watchers": [{"globPattern": "**/*"}]});
                let registration = json!({"id": method, "method": method, "registerOptions": options});
                self.ask("client/registerCapability", json!({"registrations": [registration]}));
                None
            }
            "textDocument/didOpen" => self.editor.write(document, &document["text"]).map(|()| Change::Text),
            "textDocument/didChange" => {
                // The server asks for whole texts, so a part of one is not taken for the whole.
                let whole = params["contentChanges"].as_array()?.last().filter(|it| it["range"].is_null())?;
                self.editor.write(document, &whole["text"]).map(|()| Change::Text)
            }
            "textDocument/didClose" => self.editor.close(document).map(|()| Change::Text),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => Some(Change::Disk),
            "workspace/didChangeWorkspaceFolders" => {
                self.editor.change_folders(&params["event"]["added"], &params["event"]["removed"]);
                Some(Change::Disk)
            }
            _ => None,
        }
    }

    /// Checks what is out of date. The URIs in `edited` are answered even if their diagnostics are the same.
    fn refresh(&mut self, change: Change, edited: &[String]) {
        if self.is_shut_down {
            return;
        }
        let (roots, known) = (self.editor.roots(), self.projects.len());
        self.projects.retain(|root, _| roots.contains_key(root));
        let mut has_news = std::mem::take(&mut self.editor.has_new_refusals) || self.projects.len() < known;
        for (root, open) in roots {
            let project = self.projects.entry(root.clone()).or_insert_with(|| Project::new(root));
            has_news |= project.refresh(change, open, &self.editor, &self.inherited);
        }
        if !has_news {
            return;
        }
        let mut now = diagnostics::of_all(self.projects.values(), &self.editor);
        for uri in self.published.keys().chain(edited) {
            now.entry(uri.clone()).or_default();
        }
        // Edited files go last, so that whoever waits for one has the others' diagnostics by then.
        let (own, others): (Vec<_>, Vec<_>) = now.iter().partition(|(uri, _)| edited.contains(uri));
        let changed = others.into_iter().filter(|(uri, list)| self.published.get(*uri) != Some(*list));
        for (uri, list) in Vec::from_iter(changed.chain(own)) {
            let mut params = json!({"uri": uri, "diagnostics": list});
            if let Some(version) = self.editor.document(uri).and_then(|(_, document)| document.version) {
                params["version"] = version.into();
            }
            self.notify("textDocument/publishDiagnostics", params);
        }
        now.retain(|_, list| !list.is_empty());
        self.published = now;
        if self.editor.can_refresh_hints {
            self.ask("workspace/inlayHint/refresh", Value::Null);
        }
    }

    fn answer(&mut self, request: Request) {
        let params = &request.params;
        let (position, range) = (Position::deserialize(&params["position"]), Range::deserialize(&params["range"]));
        let uri = params["textDocument"]["uri"].as_str();
        let view = uri.and_then(|uri| self.view(uri));
        let answer = match &*request.method {
            _ if self.is_shut_down => return self.refuse(request, ErrorCode::InvalidRequest, "iglint has shut down"),
            "shutdown" => {
                self.is_shut_down = true;
                return self.respond(request, Value::Null);
            }
            "textDocument/codeAction" => range.map(|at| Some(actions::at(&view?, at, &params["context"]["only"]))),
            "textDocument/hover" => position.map(|at| hover::at(&view?, at)),
            "textDocument/inlayHint" => range.map(|at| Some(hints::within(&view?, at))),
            _ => return self.refuse(request, ErrorCode::MethodNotFound, "iglint does not offer this"),
        };
        match answer.ok().filter(|_| uri.is_some()) {
            Some(result) => self.respond(request, result.unwrap_or_default()),
            None => {
                self.refuse(request, ErrorCode::InvalidParams, "the request must name a document and a place in it")
            }
        }
    }

    /// `None` for a file that is not open, or could not be checked.
    fn view(&self, uri: &str) -> Option<View<'_>> {
        let (path, document) = self.editor.document(uri)?;
        let checked = self.projects.values().find(|project| project.open.contains_key(path))?.checked()?;
        Some(View { editor: &self.editor, checked, file: &document.file })
    }

    fn respond(&mut self, request: Request, result: Value) {
        self.replies.push(Response { id: request.id, response_result: Ok(result) }.into());
    }

    fn refuse(&mut self, request: Request, code: ErrorCode, reason: &str) {
        let message = format!("{}: {reason}", text::one_line(&request.method));
        self.replies.push(Response::new_err(request.id, code as i32, message).into());
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.asked = self.asked.wrapping_add(1);
        self.replies.push(Request { id: self.asked.into(), method: method.into(), params }.into());
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.replies.push(Notification { method: method.into(), params }.into());
    }
}
