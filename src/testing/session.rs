//! A session with the language server, in a directory of its own.

use std::path::Path;

use lsp_server::{Message, Notification, Request};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::server::{Server, read_frame};

/// Sends each of `bodies` as a message, with a pause for a blank one, and gives the replies. Asserts that every request
/// is answered once.
pub fn converse(bodies: &[&str]) -> Vec<Message> {
    let scratch = tempfile::tempdir().expect("a directory");
    // Deep enough that a search for neighbours stays in the scratch directory.
    let root = scratch.path().join("a/b/c/d/e");
    std::fs::create_dir_all(&root).expect("a directory");
    let (mut server, mut replies, mut asked) = (Server::new(&root, Default::default()), Vec::new(), Vec::new());
    for batch in bodies.split(|body| body.trim().is_empty()) {
        let mut frames = batch.iter().map(|body| {
            let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
            let mut frame = read_frame(&mut framed.as_bytes()).expect("a sound header").expect("a frame");
            if let Ok(Message::Request(Request { params, .. }) | Message::Notification(Notification { params, .. })) =
                &mut frame
            {
                confine(params, &root);
            }
            if let Ok(Message::Request(request)) = &frame {
                asked.push(request.id.clone());
            }
            frame
        });
        replies.extend(server.receive(&mut frames));
        replies.extend(server.pause());
    }
    let id = |reply: &Message| if let Message::Response(response) = reply { Some(response.id.clone()) } else { None };
    let mut answered = Vec::from_iter(replies.iter().filter_map(id));
    asked.sort();
    answered.sort();
    assert_eq!(asked, answered);
    replies
}

/// Moves every file's URI below `root`, so that no input makes the server read the rest of the disk.
fn confine(value: &mut Value, root: &Path) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| confine(item, root)),
        Value::Object(entries) => entries.values_mut().for_each(|item| confine(item, root)),
        Value::String(uri) if uri.starts_with("file:") => {
            let climbs = percent_decode_str(uri).decode_utf8_lossy().contains("..");
            *uri = if climbs { String::new() } else { format!("file://{}/{}", root.display(), &uri["file:".len()..]) };
        }
        _ => {}
    }
}
