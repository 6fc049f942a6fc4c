//! A dialect's reference page, from the [descriptions](crate::define::description) of its definitions.

use std::fmt::Write;

use super::{Context, DialectId};
use crate::define::OpDefinition;
use crate::define::description::{Description, FieldDescription};

impl DialectId {
    /// A Markdown page on each op, type and attribute of the dialect, from its definition and doc comments.
    ///
    /// ```
    /// let context = stratir::Context::new();
    /// assert!(context.dialect("builtin").unwrap().reference(&context).contains("### `builtin.module`"));
    /// ```
    pub fn reference(self, context: &Context) -> String {
        let name = self.name(context);
        let mut page = format!("# The `{name}` dialect\n\nThis page is generated from the definitions.\n");
        let ops =
            context.op_kinds().into_iter().map(|kind| kind.info(context)).filter(|info| info.dialect == Some(self));
        for (index, info) in ops.enumerate() {
            page += if index == 0 { "\n## Ops\n" } else { "" };
            entry(&mut page, &info.definition.name, &info.definition.description, Some(&info.definition));
        }
        for (is_type, heading, sigil) in [(true, "\n## Types\n", "!"), (false, "\n## Attributes\n", "#")] {
            let mut elements = self.elements(context);
            elements.retain(|element| element.is_type() == is_type);
            page += if elements.is_empty() { "" } else { heading };
            for element in elements {
                let sigil = if name == "builtin" { "" } else { sigil };
                entry(&mut page, &format!("{sigil}{}", element.name()), &element.description, None);
            }
        }
        page
    }
}

fn entry(page: &mut String, name: &str, description: &str, op: Option<&OpDefinition>) {
    let Description { documentation, format, traits, interfaces, fields } = Description::read(description);
    _ = write!(page, "\n### `{name}`\n");
    if let prose @ [_, ..] = &prose(documentation)[..] {
        _ = write!(page, "\n{}\n", prose.join("\n"));
    }
    match format {
        "" if op.is_some() => *page += "\nIt has only the generic form.\n",
        "" | "builtin" => {}
        "custom" => *page += "\nIts syntax is custom.\n",
        _ => _ = write!(page, "\n```text\n{name} {}\n```\n", format.split_whitespace().collect::<Vec<_>>().join(" ")),
    }
    for (index, FieldDescription { sort, rust_name, name, declared_as, documentation }) in
        fields.into_iter().enumerate()
    {
        let mut notes: Vec<_> = prose(documentation).into_iter().filter(|line| !line.is_empty()).collect();
        notes.extend(op.and_then(|op| requirement(op, sort, name)).map(|text| format!("Must be {text}.")));
        notes.extend((name != rust_name).then(|| format!("Its name in the text is `{name}`.")));
        *page += if index == 0 { "\n| Field | Is | Declared as | Notes |\n|---|---|---|---|\n" } else { "" };
        let cells = [&code(rust_name), sort, &code(declared_as), &notes.join(" ")];
        _ = writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
    for (title, list) in [("Traits", traits), ("Interfaces", interfaces)].into_iter().filter(|pair| !pair.1.is_empty())
    {
        _ = write!(page, "\n{title}: {list}.\n");
    }
}

/// A span of code on one line. The text may come from a file, and hold backticks of its own.
fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace(['\n', '\r'], " "))
}

/// What the verifier demands of a field, in its own words.
fn requirement(op: &OpDefinition, sort: &str, name: &str) -> Option<String> {
    let fields = match sort {
        "operand" => &op.operands,
        "result" => &op.results,
        _ => return None,
    };
    Some((fields.iter().find(|field| *field.name == *name)?.constraint.describe)()).filter(|text| text != "any type")
}

/// The lines of a doc comment, without what only rustdoc can show: Rust examples, headings and the targets of links.
fn prose(documentation: &str) -> Vec<String> {
    let (mut lines, mut fence_is_rust) = (Vec::<String>::new(), None);
    for line in documentation.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)) {
        let language = line.strip_prefix("```");
        let is_rust = fence_is_rust.or(language.map(|language| !matches!(language, "text" | "mlir")));
        if language.is_some() {
            fence_is_rust = if fence_is_rust.is_some() { None } else { is_rust };
        }
        match (is_rust, line.strip_prefix("# ")) {
            (Some(true), _) => {}
            (Some(false), _) => lines.push(line.into()),
            (None, Some(heading)) => lines.push(format!("**{heading}**")),
            (None, None) if line.is_empty() && lines.last().is_none_or(String::is_empty) => {}
            (None, None) => lines.push(without_links(line)),
        }
    }
    lines.pop_if(|line| line.is_empty());
    lines
}

fn without_links(line: &str) -> String {
    let (mut plain, mut rest) = (String::new(), line);
    while let Some((before, (text, after))) = rest.split_once('[').and_then(|(a, b)| Some((a, b.split_once(']')?))) {
        plain += before;
        let is_in_code = plain.matches('`').count() % 2 == 1;
        let target = after.strip_prefix('(').and_then(|after| after.split_once(')'));
        rest = after;
        match target {
            Some((target, beyond)) if !is_in_code && !target.contains("://") => {
                plain += text;
                rest = beyond;
            }
            None if !is_in_code && text.starts_with('`') => plain += text,
            _ => plain.extend(["[", text, "]"]),
        }
    }
    plain + rest
}
