//! Reading messages ahead of the server, so that it can see which work is already stale.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;

/// A message, or why its text is none.
pub(crate) type Incoming = Result<Message, String>;

pub(crate) struct Inbox {
    receiver: Receiver<io::Result<Incoming>>,
    waiting: VecDeque<io::Result<Incoming>>,
}

impl Inbox {
    pub(crate) fn new(input: Box<dyn Read + Send>) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let mut input = BufReader::new(input);
        let forward = move || {
            while let Some(next) = read(&mut input).transpose() {
                let is_last = next.is_err();
                if sender.send(next).is_err() || is_last {
                    break;
                }
            }
        };
        std::thread::Builder::new().name("lsp reader".into()).spawn(forward)?;
        Ok(Self { receiver, waiting: VecDeque::new() })
    }

    /// The messages that have arrived and were not yet taken.
    pub(crate) fn waiting(&mut self) -> impl Iterator<Item = &Message> {
        self.waiting.extend(self.receiver.try_iter());
        self.waiting.iter().flatten().flatten()
    }

    /// Whether a message is waiting, or comes within this time.
    pub(crate) fn has_any_within(&mut self, patience: Duration) -> bool {
        if self.waiting.is_empty() {
            self.waiting.extend(self.receiver.recv_timeout(patience));
        }
        !self.waiting.is_empty()
    }

    /// Waits for the next message. There is none once the input has ended.
    pub(crate) fn take(&mut self) -> io::Result<Option<Incoming>> {
        self.waiting.pop_front().or_else(|| self.receiver.recv().ok()).transpose()
    }
}

/// Reads one message. Only a wrong header is an error, since then the next message cannot be found.
fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut recording = Recording { input, body: Vec::new() };
    match Message::read(&mut recording) {
        Err(error) if error.kind() == io::ErrorKind::InvalidData && !recording.body.is_empty() => {
            let mended = without_lone_surrogates(&String::from_utf8_lossy(&recording.body));
            Ok(Some(serde_json::from_str(&mended).map_err(|error| error.to_string())))
        }
        message => Ok(message?.map(Ok)),
    }
}

/// Keeps the body of a message, which is what is not read by lines.
struct Recording<R> {
    input: R,
    body: Vec<u8>,
}

impl<R: Read> Read for Recording<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.body.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for Recording<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.input.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.input.consume(length);
    }
}

/// An editor that keeps UTF-16 may send half of a pair. U+FFFD takes its place, and is as long in UTF-16.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.get(..ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(ESCAPE..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (2 * ESCAPE, None),
            (Some(0xd800..0xe000), _) => (ESCAPE, Some("\u{fffd}")),
            _ => (rest.ceil_char_boundary(2), None),
        };
        mended += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}
