//! MLIR's rules for the spaces between the pieces of a format.

/// Whether a literal is an opening bracket, which no space follows.
pub fn is_opening(text: &str) -> bool {
    matches!(text, "<" | "(" | "{" | "[")
}

/// Decides, piece by piece, where the printer puts spaces.
#[derive(Clone, Copy)]
pub struct Spacing {
    wanted: bool,
    after_punctuation: bool,
}

impl Spacing {
    pub const START: Self = Self { wanted: true, after_punctuation: false };

    /// Whether a space comes before this literal.
    pub fn literal(&mut self, text: &str) -> bool {
        let hugging = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let space = self.wanted && !(text.len() == 1 && hugging.contains(text));
        self.wanted = !is_opening(text);
        self.after_punctuation = !text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        space
    }

    /// Notes a literal that is empty or is one space.
    pub fn explicit(&mut self, is_space: bool) {
        *self = Self { wanted: false, after_punctuation: !is_space };
    }

    /// Whether a space comes before a field.
    pub fn field(&mut self) -> bool {
        let space = self.wanted || !self.after_punctuation;
        *self = Self::START;
        space
    }

    /// Notes a dictionary, which brings its own space.
    pub fn dictionary(&mut self) {
        self.after_punctuation = false;
    }
}
