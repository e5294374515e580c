//! The streams to and from the editor: frames, their limits, and when a batch of messages ends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use lsp_server::Message;

use super::Server;
use crate::source::{Fatal, MAX_FILE_BYTES};
use crate::workspace::Inherited;

const LONGEST_HEADER: u64 = 4096;
/// Room for the largest file, with JSON's escapes.
const LONGEST_MESSAGE: u64 = 4 * MAX_FILE_BYTES;
/// After this long without a message, the server finishes what it put off and looks at the disk.
const PAUSE: Duration = Duration::from_secs(1);
/// Messages that follow each other this closely were queued, and one check serves them all.
const QUEUED: Duration = Duration::from_millis(1);
const MOST_QUEUED: usize = 1000;
/// How many messages are read ahead during a check.
const READ_AHEAD: usize = 8;

/// A message, or why it was skipped.
pub type Frame = Result<Message, String>;

/// Serves one editor, and says whether it asked to shut down before it left.
pub fn serve(
    input: Box<dyn Read + Send>,
    output: &mut dyn Write,
    directory: &Path,
    inherited: Inherited,
) -> Result<bool, Fatal> {
    let broken = |error: io::Error| {
        Fatal::new(format!("the connection to the editor failed: {error}"))
            .help("`iglint server` is for an editor to start; in a terminal, run `iglint check`")
    };
    let (sender, frames) = mpsc::sync_channel(READ_AHEAD);
    let reader = std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while read_frame(&mut input)?.is_some_and(|frame| sender.send(frame).is_ok()) {}
        Ok(())
    });
    let mut server = Server::new(directory, inherited);
    while !server.has_left {
        let replies = match frames.recv_timeout(PAUSE) {
            Ok(first) => {
                let queued = std::iter::from_fn(|| frames.recv_timeout(QUEUED).ok()).take(MOST_QUEUED);
                server.receive(&mut std::iter::once(first).chain(queued))
            }
            Err(RecvTimeoutError::Timeout) => server.pause(),
            Err(RecvTimeoutError::Disconnected) => {
                reader.join().unwrap_or(Ok(())).map_err(broken)?;
                break;
            }
        };
        replies.iter().try_for_each(|reply| reply.write(&mut &mut *output)).map_err(broken)?;
    }
    match server.is_initialised {
        true => Ok(server.is_shut_down),
        false => Err(broken(io::Error::other("it ended before `initialize`"))),
    }
}

/// `None` at the end of the input. After a bad header the next frame cannot be found, so that is an error.
///
/// lsp-server's own reader allocates whatever length a header claims, and stops at a malformed message and prints it.
pub fn read_frame(input: &mut dyn BufRead) -> io::Result<Option<Frame>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let length = content_length(input)?;
    let (mut content, mut body) = (input.take(length), Vec::new());
    if length > LONGEST_MESSAGE {
        io::copy(&mut content, &mut io::sink())?;
    } else {
        content.read_to_end(&mut body)?;
    }
    if content.limit() > 0 {
        return Err(io::Error::other("it ended inside a message"));
    }
    Ok(Some(match length > LONGEST_MESSAGE {
        true => Err(format!("it is larger than the limit of {} MiB", LONGEST_MESSAGE >> 20)),
        false => serde_json::from_slice(&body).map_err(|error| match error.is_data() {
            true => "it is no request, response or notification".to_owned(),
            false => format!("it is not valid JSON: {error}"),
        }),
    }))
}

fn content_length(input: &mut dyn BufRead) -> io::Result<u64> {
    let (mut header, mut length) = (input.take(LONGEST_HEADER), None);
    loop {
        let mut line = String::new();
        header.read_line(&mut line)?;
        match line.split_once(':').filter(|_| line.ends_with("\r\n")) {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some(_) => {}
            None => {
                let fault = "a message does not start with a valid `Content-Length` header";
                return length.filter(|_| line == "\r\n").ok_or_else(|| io::Error::other(fault));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn framed(body: &str) -> String {
        format!("Content-Length: {}\r\nContent-Type: any\r\n\r\n{body}", body.len())
    }

    #[test]
    fn a_bad_message_is_skipped_and_the_next_is_read() {
        let deep = format!(r#"{{"method": "a", "params": {}}}"#, "[".repeat(10_000));
        let text = ["{\"hunter2", "[1]", &deep, r#"{"method": "exit"}"#].map(framed).concat();
        let huge = format!("Content-Length: {}\r\n\r\n", LONGEST_MESSAGE + 1);
        let zeros = vec![0; LONGEST_MESSAGE as usize + 1];
        let mut input = huge.as_bytes().chain(&*zeros).chain(text.as_bytes());
        for reason in ["limit of 64 MiB", "not valid JSON", "no request", "recursion limit"] {
            let skipped = read_frame(&mut input).unwrap().unwrap().unwrap_err();
            assert!(skipped.contains(reason) && !skipped.contains("hunter2"), "{skipped}");
        }
        assert!(matches!(read_frame(&mut input), Ok(Some(Ok(Message::Notification(_))))));
        assert!(matches!(read_frame(&mut input), Ok(None)));
    }

    #[test]
    fn a_bad_header_ends_the_connection() {
        let endless = format!("Content-Length: {}\r\n\r\n{{}}", u64::MAX);
        for text in ["help\n", "\r\n{}", "Content-Length: -1\r\n\r\n", "Content-Length: 2\r\n", &endless] {
            assert!(read_frame(&mut text.as_bytes()).is_err(), "{text}");
        }
        assert!(read_frame(&mut BufReader::new(io::repeat(b'a'))).is_err());
    }
}
