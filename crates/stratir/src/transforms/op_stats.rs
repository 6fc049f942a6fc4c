//! `print-op-stats`

use std::fmt::Write;

use hashbrown::HashMap;

use crate::pass::{Pass, PassContext, PassOptions, PipelineError};
use crate::{OpKind, Result};

/// Logs how many ops of each kind there are, and changes nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct PrintOpStats {
    as_json: bool,
}

impl Pass for PrintOpStats {
    fn name(&self) -> &'static str {
        "print-op-stats"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.as_json = options.get("json")?.unwrap_or(self.as_json);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let mut counts = HashMap::<OpKind, usize>::new();
        for op in context.op().walk(context) {
            *counts.entry(op.kind(context)).or_default() += 1;
        }
        let mut rows: Vec<_> = counts.into_iter().map(|(kind, count)| (kind.name(context), count)).collect();
        rows.sort_unstable();
        context.log(if self.as_json { json(&rows) } else { table(&rows) });
        Ok(())
    }
}

/// The names line up at their first dots.
fn table(rows: &[(&str, usize)]) -> String {
    let parts = || rows.iter().map(|&(name, _)| name.split_at(name.find('.').map_or(0, |dot| dot + 1)));
    let prefix_width = parts().map(|(prefix, _)| prefix.len()).max().unwrap_or_default();
    let rest_width = parts().map(|(_, rest)| rest.len()).max().unwrap_or_default();
    let mut text = String::from("Operations encountered:\n-----------------------\n");
    for ((prefix, rest), (_, count)) in parts().zip(rows) {
        // A format's own padding refuses widths above 65,535.
        let (before, after) = (" ".repeat(prefix_width - prefix.len()), " ".repeat(rest_width - rest.len()));
        _ = writeln!(text, "  {before}{prefix}{rest}{after} , {count}");
    }
    text
}

fn json(rows: &[(&str, usize)]) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' | ..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    let entry =
        |&(name, count): &(&str, usize)| format!("  \"{}\" : {count}", name.chars().map(escape).collect::<String>());
    format!("{{\n{}\n}}\n", rows.iter().map(entry).collect::<Vec<_>>().join(",\n"))
}
