//! How long diagnostics take to follow an edit, against mlir-lsp-server.

use std::fs;
use std::io::{BufReader, Write};
use std::num::NonZero;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::measure::median;
use crate::module::Module;

const PEER: &str = "mlir-lsp-server-22";
const URI: &str = "file:///race.mlir";
/// A server finishes what it has put off before the next edit is timed.
const REST: Duration = Duration::from_millis(400);

/// Each replaces so many bytes at the start of a line. Together they leave the text as it was.
struct Edit {
    name: &'static str,
    removed: usize,
    inserted: &'static str,
    is_valid: bool,
}

const EDITS: [Edit; 4] = [
    Edit { name: "keeps it valid", removed: 0, inserted: " ", is_valid: true },
    Edit { name: "breaks it", removed: 1, inserted: "?", is_valid: false },
    Edit { name: "keeps it broken", removed: 0, inserted: "?", is_valid: false },
    Edit { name: "mends it", removed: 2, inserted: "", is_valid: true },
];

pub(super) fn race(tool: &Path, modules: &[Module], runs: NonZero<usize>) -> Result<()> {
    println!(
        "\nFrom sending an edit, in the way that the server asks for, to its diagnostics; runs per median: {runs}.\n"
    );
    println!("| Program | Line | The edit | Stratir ms | {PEER} ms | Speed-up |\n|---|--:|---|--:|--:|--:|");
    for module in modules {
        let text = fs::read_to_string(module.mlir())?;
        let mut servers =
            [Server::start(Command::new(tool).arg("lsp"), &text)?, Server::start(&mut Command::new(PEER), &text)?];
        let count = text.lines().count();
        for line in [0, 1, 2, count / 25, count / 2, count.saturating_sub(4), count - 1] {
            let mut samples = [const { [const { Vec::new() }; 2] }; EDITS.len()];
            for _ in 0..runs.get() {
                for (edit, samples) in EDITS.iter().zip(&mut samples) {
                    for (server, samples) in servers.iter_mut().zip(samples) {
                        samples.push(server.time(line, edit)?);
                    }
                }
            }
            for (edit, samples) in EDITS.iter().zip(samples) {
                let [ours, peer] = samples.map(median);
                println!("| {module} | {} | {} | {ours:.1} | {peer:.1} | {:.1}x |", line + 1, edit.name, peer / ours);
            }
        }
    }
    Ok(())
}

/// A process that has one file open.
struct Server {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    takes_ranges: bool,
    text: String,
    version: u64,
}

impl Server {
    fn start(command: &mut Command, text: &str) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process = spawned.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are pipes");
        let mut server =
            Self { process, input, output: BufReader::new(output), takes_ranges: false, text: text.into(), version: 0 };
        let initialize = Request::new(1.into(), "initialize".into(), json!({ "capabilities": {} }));
        Message::from(initialize).write(&mut server.input)?;
        if let Message::Response(response) = server.receive()? {
            const INCREMENTAL: u8 = 2;
            let result = response.response_result.unwrap_or_default();
            server.takes_ranges = result["capabilities"]["textDocumentSync"]["change"] == INCREMENTAL;
        }
        Message::from(Notification::new("initialized".into(), json!({}))).write(&mut server.input)?;
        let document = json!({ "uri": URI, "languageId": "mlir", "version": 0, "text": text });
        server.time_until_diagnostics("textDocument/didOpen", json!({ "textDocument": document }), true)?;
        Ok(server)
    }

    fn receive(&mut self) -> Result<Message> {
        Message::read(&mut self.output)?.context("the server has ended")
    }

    fn time(&mut self, line: usize, edit: &Edit) -> Result<f64> {
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        self.text.replace_range(start..start + edit.removed, edit.inserted);
        self.version += 1;
        let [start, end] = [0, edit.removed].map(|character| json!({ "line": line, "character": character }));
        let change = match self.takes_ranges {
            true => json!({ "range": { "start": start, "end": end }, "text": edit.inserted }),
            false => json!({ "text": self.text }),
        };
        let params = json!({ "textDocument": { "uri": URI, "version": self.version }, "contentChanges": [change] });
        self.time_until_diagnostics("textDocument/didChange", params, edit.is_valid)
    }

    /// In milliseconds. Making the message is not counted.
    fn time_until_diagnostics(&mut self, method: &str, params: Value, is_valid: bool) -> Result<f64> {
        let mut bytes = Vec::new();
        Message::from(Notification { method: method.into(), params }).write(&mut bytes)?;
        let start = Instant::now();
        self.input.write_all(&bytes)?;
        let published = loop {
            match self.receive()? {
                Message::Notification(notice) if notice.params["version"] == self.version => break notice.params,
                _ => {}
            }
        };
        let elapsed = start.elapsed();
        ensure!((published["diagnostics"] == json!([])) == is_valid, "a server's verdict is wrong: {published}");
        std::thread::sleep(REST);
        Ok(1000.0 * elapsed.as_secs_f64())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
