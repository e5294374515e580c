//! `list --format pretty`: a table per cluster, fitted to the terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::core::{Word, display_width};

use super::table::Column;
use super::{Group, Inventory};
use crate::report::Terminal;
use crate::report::capacity::Figure;
use crate::text::inert;

/// Before each column.
const GAP: &str = "  ";
/// A name or a list of types goes on to a second line before a column is given up for it.
const COMFORTABLE_WIDTH: usize = 24;
const LEAST_WIDTH: usize = 10;

pub fn write(inventory: &Inventory, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let paragraph = |style: Style, text: &str, out: &mut dyn Write| {
        let lines = textwrap::wrap(text, wrapping(terminal.width).subsequent_indent(GAP));
        lines.iter().try_for_each(|line| writeln!(out, "{}", terminal.paint(style, line)))
    };
    for (title, groups) in inventory.clusters() {
        paragraph(Style::new().bold(), &inert(&title), out)?;
        table(groups, terminal, out)?;
        writeln!(out)?;
    }
    for (index, line) in inventory.closing().iter().enumerate() {
        paragraph(if index == 0 { Style::new().bold() } else { Style::new() }, line, out)?;
    }
    inventory.unchecked_lines().iter().try_for_each(|line| paragraph(AnsiColor::Yellow.on_default(), line, out))
}

/// Flags and addresses must survive being copied.
fn wrapping(width: usize) -> textwrap::Options<'static> {
    let options = textwrap::Options::new(width).break_words(false);
    options.word_separator(textwrap::WordSeparator::AsciiSpace).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

struct Fitted {
    column: Column,
    /// The heading comes first.
    cells: Vec<String>,
    width: usize,
}

impl Fitted {
    fn can_wrap(&self) -> bool {
        matches!(self.column, Column::Name | Column::Types | Column::Place)
    }
}

fn fit(groups: &[Group], room: usize) -> Vec<Fitted> {
    let mut columns = Vec::from(Column::ALL.map(|column| {
        let heading = column.title().to_uppercase();
        let cells: Vec<String> = [heading].into_iter().chain(column.cells(groups)).collect();
        Fitted { column, width: cells.iter().map(|cell| display_width(cell)).fold(0, usize::max), cells }
    }));
    let needed = |columns: &[Fitted], cap: usize| -> usize {
        columns.iter().map(|it| GAP.len() + if it.can_wrap() { it.width.min(cap) } else { it.width }).sum()
    };
    for (spare, cap) in [
        (Column::Kubernetes, usize::MAX),
        (Column::Role, usize::MAX),
        (Column::Place, COMFORTABLE_WIDTH),
        (Column::Figure(Figure::Memory), LEAST_WIDTH),
    ] {
        if needed(&columns, cap) > room {
            columns.retain(|it| it.column != spare);
        }
    }
    let cap = (LEAST_WIDTH..=room).rev().find(|&cap| needed(&columns, cap) <= room).unwrap_or(LEAST_WIDTH);
    columns.iter_mut().filter(|it| it.can_wrap()).for_each(|it| it.width = it.width.min(cap));
    columns
}

/// A name that is wider than its column breaks between its parts.
fn wrap_cell(cell: &str, width: usize) -> Vec<Cow<'_, str>> {
    fn parts(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
        Box::new(line.split_inclusive([' ', '.', '/', '-', '_', '[', ':']).map(Word::from))
    }
    let options = wrapping(width).break_words(true);
    let words_fit = cell.split(' ').all(|word| display_width(word) <= width);
    textwrap::wrap(
        cell,
        if words_fit { options } else { options.word_separator(textwrap::WordSeparator::Custom(parts)) },
    )
}

fn table(groups: &[Group], terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let columns = fit(groups, terminal.width);
    for row in 0..columns[0].cells.len() {
        let style = match row {
            0 => Style::new().dimmed(),
            _ if row > groups.len() => Style::new().bold(),
            _ => Style::new(),
        };
        let wrapped: Vec<_> = columns.iter().map(|it| wrap_cell(&it.cells[row], it.width)).collect();
        for index in 0..wrapped.iter().map(Vec::len).fold(1, usize::max) {
            let mut line = String::new();
            for (it, lines) in columns.iter().zip(&wrapped) {
                let cell = lines.get(index).map_or("", |cell| cell);
                line.extend([GAP, cell, &" ".repeat(it.width.saturating_sub(display_width(cell)))]);
            }
            writeln!(out, "{}", terminal.paint(style, line.trim_end()))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::report::{Inventory, InventoryFormat, Terminal};
    use crate::source::Overlay;
    use crate::workspace::{Options, check};

    #[test]
    fn a_long_name_fits_80_columns() {
        let manifest = format!(
            "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {{name: {}}}\n\
             spec: {{role: Node, machineType: m6i.32xlarge, minSize: 100, maxSize: 900}}\n",
            "n".repeat(60)
        );
        let options = Options { wants_members: true, ..Options::in_memory(None) };
        let checked = check(&options, &Overlay::of_texts(&[("nodes.yaml", &manifest)])).expect("a check");
        let (inventory, mut out) = (Inventory::new(&checked.outcome, &checked.sources), Vec::new());
        inventory
            .write(InventoryFormat::Pretty, Terminal { colour: false, is_screen: true, width: 80 }, &mut out)
            .expect("a table");
        let text = String::from_utf8_lossy(&out);
        assert!(text.contains("100-900") && text.lines().all(|line| line.chars().count() <= 80), "{text}");
    }
}
