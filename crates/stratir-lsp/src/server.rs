//! The loop over an editor's messages.
//!
//! A change is applied to the text at once, but analysed only when a request needs that or nothing else is waiting. So
//! a burst of edits costs one analysis.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use stratir::Context;

use crate::document::Document;
use crate::features::{feature, introduction};
use crate::preview::preview;
use crate::protocol::{DidChange, DidOpen, Refusal, read};
use crate::text::{Encoding, Text};
use crate::transport::Inbox;
use crate::{completion, diagnostics};

const DID_CHANGE: &str = "textDocument/didChange";
/// After a preview, the whole analysis waits so long for the next keystroke.
const PAUSE_IN_TYPING: Duration = Duration::from_millis(150);

#[derive(Clone, Copy)]
enum Stage {
    Uninitialized,
    Running(Encoding),
    ShutDown,
}

struct Server<'a> {
    inbox: Inbox,
    output: &'a mut dyn Write,
    new_context: &'a dyn Fn() -> Context,
    stage: Stage,
    documents: HashMap<String, Document>,
    /// The documents whose diagnostics are out of date in the editor.
    unpublished: BTreeSet<String>,
}

pub(crate) fn run(inbox: Inbox, output: &mut dyn Write, new_context: &dyn Fn() -> Context) -> io::Result<()> {
    let (documents, unpublished) = Default::default();
    let mut server = Server { inbox, output, new_context, stage: Stage::Uninitialized, documents, unpublished };
    loop {
        server.publish()?;
        match server.inbox.take()? {
            None => break,
            Some(Ok(Message::Notification(notification))) if notification.method == "exit" => break,
            Some(Ok(Message::Notification(notification))) => server.notice(notification)?,
            Some(Ok(Message::Request(request))) => server.respond(request)?,
            Some(Ok(Message::Response(_))) => {}
            Some(Err(problem)) => server.log(&format!("a message is malformed: {problem}"))?,
        }
    }
    match server.stage {
        Stage::ShutDown => Ok(()),
        _ => Err(io::Error::other("the editor has left without asking the server to shut down")),
    }
}

fn uri_of(params: &Value) -> &str {
    params["textDocument"]["uri"].as_str().unwrap_or_default()
}

/// A fault in the hook of a dialect must not take the editor's other files with it.
fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Refusal::new(ErrorCode::InternalError, format!("internal error: {}", cause.unwrap_or("a panic"))))
    })
}

impl Server<'_> {
    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        Message::from(Notification { method: method.into(), params }).write(&mut self.output)
    }

    fn log(&mut self, error: &str) -> io::Result<()> {
        const ERROR: u8 = 1;
        self.notify("window/logMessage", json!({ "type": ERROR, "message": error }))
    }

    /// Whether a notification is waiting whose parameters `fit`.
    fn is_waiting(&mut self, method: &str, fit: impl Fn(&Value) -> bool) -> bool {
        self.inbox
            .waiting()
            .any(|next| matches!(next, Message::Notification(next) if next.method == method && fit(&next.params)))
    }

    /// Sends the diagnostics of each changed document, unless another change to it is waiting.
    fn publish(&mut self) -> io::Result<()> {
        for uri in self.unpublished.clone() {
            if self.is_waiting(DID_CHANGE, |change| uri_of(change) == uri) {
                continue;
            }
            let document = self.documents.get(&uri);
            if let Some(Ok(Some(found))) = document.map(|document| guarded(|| Ok(preview(document, self.new_context))))
            {
                self.send_diagnostics(&uri, found)?;
                if self.inbox.has_any_within(PAUSE_IN_TYPING) {
                    continue;
                }
            }
            let found = self.documents.get_mut(&uri).map(|document| {
                let found = guarded(|| {
                    document.analyse(self.new_context);
                    Ok(diagnostics::diagnostics(document, usize::MAX))
                });
                found.unwrap_or_else(|refusal| vec![diagnostics::failure(document, &refusal.message)])
            });
            self.send_diagnostics(&uri, found.unwrap_or_default())?;
            self.unpublished.remove(&uri);
        }
        Ok(())
    }

    fn send_diagnostics(&mut self, uri: &str, found: Vec<Value>) -> io::Result<()> {
        let mut params = json!({ "uri": uri, "diagnostics": found });
        if let Some(version) = self.documents.get(uri).and_then(|document| document.version) {
            params["version"] = version.into();
        }
        self.notify("textDocument/publishDiagnostics", params)
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let Stage::Running(encoding) = self.stage else { return Ok(()) };
        let uri = uri_of(&params).to_owned();
        let applied = match method.as_str() {
            "textDocument/didOpen" => read(params).map(|DidOpen { text_document: opened }| {
                let document = Document::new(opened.uri, opened.version, Text::new(opened.text, encoding));
                self.documents.insert(uri.clone(), document);
            }),
            DID_CHANGE => read(params).and_then(|DidChange { text_document, content_changes }| {
                let document = self.document(&text_document.uri)?;
                content_changes.into_iter().for_each(|change| document.text.apply(change));
                (document.version, document.is_stale) = (text_document.version, true);
                Ok(())
            }),
            "textDocument/didClose" => Ok(_ = self.documents.remove(&uri)),
            _ => return Ok(()),
        };
        match applied {
            Ok(()) => Ok(_ = self.unpublished.insert(uri)),
            Err(refusal) => self.log(&format!("`{method}` is ignored: {}", refusal.message)),
        }
    }

    fn document(&mut self, uri: &str) -> Result<&mut Document, Refusal> {
        self.documents
            .get_mut(uri)
            .ok_or_else(|| Refusal::new(ErrorCode::InvalidParams, format!("`{uri}` is not open")))
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let own_id = json!(id);
        let answer = if self.is_waiting("$/cancelRequest", |cancelled| cancelled["id"] == own_id) {
            Err(Refusal::new(ErrorCode::RequestCanceled, "the request was cancelled"))
        } else {
            guarded(|| self.answer(&method, params))
        };
        let response = match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        match (self.stage, method) {
            (Stage::Uninitialized, "initialize") => {
                let offered = params["capabilities"]["general"]["positionEncodings"].as_array();
                let encoding = Encoding::choose(offered.into_iter().flatten().filter_map(Value::as_str));
                self.stage = Stage::Running(encoding);
                Ok(introduction(encoding))
            }
            (Stage::Uninitialized, _) => Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Stage::ShutDown, _) => Err(Refusal::new(ErrorCode::InvalidRequest, "the server is shut down")),
            (_, "initialize") => Err(Refusal::new(ErrorCode::InvalidRequest, "the server is already initialized")),
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (_, "completionItem/resolve") => Ok(completion::resolve(&(self.new_context)(), params)),
            _ => {
                let unknown = || Refusal::new(ErrorCode::MethodNotFound, format!("`{method}` is not supported"));
                let (feature, uri) = (feature(method).ok_or_else(unknown)?, uri_of(&params));
                // The editor will ask again after the change.
                if method.contains("semanticTokens") && self.is_waiting(DID_CHANGE, |change| uri_of(change) == uri) {
                    return Err(Refusal::new(ErrorCode::ContentModified, "the text has changed"));
                }
                let new_context = self.new_context;
                let document = self.document(uri)?;
                document.analyse(new_context);
                feature(document, &params)
            }
        }
    }
}
