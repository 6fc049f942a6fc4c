//! The editor's side of a connection to a server on another thread.

use std::io::{BufReader, PipeReader, PipeWriter, Write, pipe};
use std::ops::Range;
use std::thread::JoinHandle;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use stratir::Context;

pub const URI: &str = "file:///test.mlir";

pub struct Client {
    input: BufReader<PipeReader>,
    output: PipeWriter,
    server: JoinHandle<std::io::Result<()>>,
    is_utf8: bool,
    pub capabilities: Value,
    /// The editor's copy.
    pub text: String,
    version: i32,
    /// The parameters of the last `publishDiagnostics`.
    published: Value,
}

impl Client {
    pub fn open(text: &str) -> Self {
        Self::open_with(text, "utf-16", crate::context)
    }

    pub fn open_with(text: &str, encoding: &str, new_context: impl Fn() -> Context + Send + 'static) -> Self {
        let ((server_input, output), (input, server_output)) = (pipe().unwrap(), pipe().unwrap());
        let mut client = Self {
            input: BufReader::new(input),
            output,
            server: std::thread::spawn(move || stratir_lsp::serve_on(server_input, server_output, new_context)),
            is_utf8: encoding == "utf-8",
            capabilities: Value::Null,
            text: text.into(),
            version: 0,
            published: Value::Null,
        };
        let offer = json!({ "capabilities": { "general": { "positionEncodings": ["other", encoding] } } });
        client.capabilities = client.request("initialize", offer).unwrap()["capabilities"].take();
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        client.notify("textDocument/didOpen", json!({ "textDocument": { "uri": URI, "version": 0, "text": text } }));
        client
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.output, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.output).unwrap();
    }

    pub fn receive(&mut self) -> Message {
        let message = Message::read(&mut self.input).unwrap().expect("the server has ended");
        if let Message::Notification(notice) = &message
            && notice.method == "textDocument/publishDiagnostics"
        {
            self.published = notice.params.clone();
        }
        message
    }

    /// The result, or the code and message of the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, (i32, String)> {
        Message::from(Request::new(0.into(), method.into(), params)).write(&mut self.output).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| (error.code, error.message));
            }
        }
    }

    /// Asks about the document at `offset`, with `more` parameters.
    pub fn ask(&mut self, feature: &str, offset: usize, mut more: Value) -> Result<Value, (i32, String)> {
        (more["textDocument"], more["position"]) = (json!({ "uri": URI }), self.position(offset));
        self.request(&format!("textDocument/{feature}"), more)
    }

    pub fn edit(&mut self, range: Range<usize>, new: &str) {
        let change =
            json!({ "range": { "start": self.position(range.start), "end": self.position(range.end) }, "text": new });
        self.text.replace_range(range, new);
        self.version += 1;
        let document = json!({ "uri": URI, "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Those of the text as it is now.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        while self.published["version"] != self.version {
            self.receive();
        }
        self.published["diagnostics"].as_array().unwrap().clone()
    }

    /// Each offset at which a position can be, with its line and character.
    fn places(&self) -> impl Iterator<Item = (usize, [usize; 2])> {
        let mut next = [0, 0];
        let characters = self.text.char_indices().chain([(self.text.len(), ' ')]);
        characters.filter(|&(at, c)| c != '\n' || !self.text[..at].ends_with('\r')).map(move |(at, c)| {
            let width = if self.is_utf8 { c.len_utf8() } else { c.len_utf16() };
            let after = if matches!(c, '\r' | '\n') { [next[0] + 1, 0] } else { [next[0], next[1] + width] };
            (at, std::mem::replace(&mut next, after))
        })
    }

    pub fn position(&self, offset: usize) -> Value {
        let (_, [line, character]) = self.places().find(|place| place.0 == offset).expect("no position is there");
        json!({ "line": line, "character": character })
    }

    pub fn bytes(&self, range: &Value) -> Range<usize> {
        let offset = |position: &Value| {
            let found = self
                .places()
                .find(|(_, [line, character])| position["line"] == *line && position["character"] == *character);
            found.unwrap_or_else(|| panic!("{position} is no position in {:?}", self.text)).0
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// The text after these edits.
    pub fn with_edits(&self, edits: &[Value]) -> String {
        let mut text = self.text.clone();
        for edit in edits.iter().rev() {
            text.replace_range(self.bytes(&edit["range"]), edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn exit(mut self) -> std::io::Result<()> {
        self.notify("exit", Value::Null);
        while Message::read(&mut self.input)?.is_some() {}
        self.server.join().unwrap()
    }
}
