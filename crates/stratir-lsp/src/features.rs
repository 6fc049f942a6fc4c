//! What the server can do, and which request asks for what.

use serde_json::{Value, json};

use crate::document::{Document, Piece};
use crate::protocol::{Refusal, read};
use crate::text::Encoding;
use crate::{completion, highlighting, hover, navigation, outline, rename};

pub(crate) type Feature = fn(&Document, &Value) -> Result<Value, Refusal>;

/// What answers a request about a document.
pub(crate) fn feature(method: &str) -> Option<Feature> {
    /// Runs a feature at the request's position.
    fn at_cursor<'a, T>(
        document: &'a Document,
        params: &Value,
        run: impl FnOnce(Piece<'a>, usize) -> T,
    ) -> Result<T, Refusal> {
        let (piece, offset) = document.locate(read(params["position"].clone())?);
        Ok(run(piece, offset))
    }
    Some(match method.strip_prefix("textDocument/")? {
        "definition" => |document, params| at_cursor(document, params, navigation::definition).map(Value::from),
        "references" => |document, params| {
            let includes_definition = params["context"]["includeDeclaration"] == true;
            let find = |piece, offset| navigation::references(piece, offset, includes_definition);
            at_cursor(document, params, find).map(Value::from)
        },
        "documentHighlight" => |document, params| at_cursor(document, params, navigation::highlights).map(Value::from),
        "prepareRename" => |document, params| at_cursor(document, params, rename::prepare).map(Value::from),
        "rename" => |document, params| {
            let wanted: String = read(params["newName"].clone())?;
            at_cursor(document, params, |piece, offset| rename::rename(piece, offset, &wanted))?
        },
        "hover" => |document, params| at_cursor(document, params, hover::hover).map(Value::from),
        "completion" => |document, params| at_cursor(document, params, completion::complete),
        "documentSymbol" => |document, _| Ok(outline::outline(document)),
        "semanticTokens/full" => |document, _| Ok(highlighting::all_tokens(document).into()),
        "semanticTokens/range" => {
            |document, params| Ok(highlighting::tokens(document, &document.text.bytes(read(params["range"].clone())?)))
        }
        _ => return None,
    })
}

/// The answer to `initialize`.
pub(crate) fn introduction(encoding: Encoding) -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "stratir", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": encoding.name(),
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL },
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": { "prepareProvider": true },
            "hoverProvider": true,
            "documentSymbolProvider": true,
            "completionProvider": { "triggerCharacters": completion::TRIGGERS, "resolveProvider": true },
            "semanticTokensProvider": { "legend": highlighting::legend(), "full": true, "range": true },
        },
    })
}
