//! The pieces that `--split-input-file` cuts a file into.

pub(crate) const DEFAULT_MARKER: &str = "// -----";

/// Some lines of a file.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) file: &'a str,
    pub(crate) text: &'a str,
    pub(crate) first_line: u32,
}

impl<'a> Piece<'a> {
    /// The text between the markers. A marker that runs on into more dashes is only a comment.
    pub(crate) fn split(self, marker: &str) -> Vec<Piece<'a>> {
        let cuts = self
            .text
            .match_indices(marker)
            .map(|(at, _)| at)
            .filter(|at| !self.text[at + marker.len()..].starts_with('-'));
        let (mut pieces, mut start, mut first_line) = (Vec::new(), 0, self.first_line);
        for end in cuts.chain([self.text.len()]) {
            let text = &self.text[start..end];
            pieces.push(Piece { text, first_line, ..self });
            first_line += text.matches('\n').count() as u32;
            start = end + marker.len();
        }
        pieces
    }
}
