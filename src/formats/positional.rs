//! Rows without a known header: tells titles and counts from data, and tables from edge lists.

use super::{
    Format, Parsed,
    columns::{Columns, position},
    delimited::Lines,
    document, edges,
    input::Input,
    sheet::{Row, Rows},
    table, word,
};
use crate::{
    Error,
    error::{Reason, quote},
};

/// Reads a text in which no format shows itself: as rows, or else as a bare level order.
pub(super) fn read_text<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let (body, format) = (input.body(), input.options.format);
    if body.is_empty() {
        return Err(input.empty());
    }
    let is_one_line = !body.contains('\n');
    if is_one_line && let Some(rows) = edges::on_one_line(input, body) {
        return edges::read(input, rows, [0, 1]);
    }
    let is_one_edge = body.contains("->")
        || body.ends_with('}')
        || (input.start > 0 && body.split_whitespace().take(3).count() == 2);
    let is_flat = is_one_line && !is_one_edge && format.is_none();
    let Some(lines) = (if is_flat { None } else { Lines::bare(input)? }) else {
        return document::read(input);
    };
    let mut parsed = read(input, lines.clone(), format)?;
    parsed.notes.extend(lines.doubt_comments());
    Ok(parsed)
}

/// Reads rows by the position of their cells. `format` says what they are, where that is known.
pub(super) fn read<'a>(
    input: &'a Input<'a>,
    rows: impl Rows<'a>,
    format: Option<Format>,
) -> Result<Parsed, Error> {
    if let Some(name) = input.options.columns().find(|column| position(column).is_none()) {
        let advice = "check its spelling, or name both --id-column and --parent-column";
        return Err(input.unreadable(0, format!("found no header with {}: {advice}", quote(name))));
    }
    let format = format.or(input.options.columns().next().map(|_| Format::Table));
    if let Some(header) = input.options.header {
        return read_body(input, rows.skip(usize::from(header)), format);
    }
    let titles = count_titles(input, rows.clone())?;
    let header = rows.clone().take(titles).try_fold(None, |_, row| row.map(Some))?;
    let rows = rows.skip(titles);
    let Some(top) = rows.clone().next().transpose()? else { return read_body(input, rows, format) };
    let mut parsed = read_counted(input, &top, rows, format)?;
    if let Some(header) = header {
        // With no row for a root, nothing shows that the first two columns are the ones.
        let is_wide = top.cells.len() > 2 && header.cells.len() == top.cells.len();
        if is_wide && format.is_none() && parsed.format == Format::Edges {
            let message = "these columns are not known: name two with --id-column and \
                           --parent-column, or pass --format edges to read the first two";
            return Err(input.ambiguous(header.at, message));
        }
        let place = input.place(top.at);
        parsed.notes.push(format!(
            "the text above {place} is skipped, and columns go by position; --header no reads it"
        ));
    }
    Ok(parsed)
}

/// Rows of words above nothing but numbers are a title, or a header in unknown words.
fn count_titles<'a>(input: &Input, rows: impl Rows<'a>) -> Result<usize, Error> {
    let columns = Columns::numbered(&input.options);
    let link = columns.parent.or(columns.left).unwrap_or(columns.id);
    let mut titles = None;
    for (index, row) in rows.enumerate() {
        let row = row?;
        match (row.number(columns.id), row.number(link)) {
            (None, None) if titles.is_none() => continue,
            (Some(_), number) if number.is_some() || word::is_blank(row.cell(link)) => {}
            _ => return Ok(0),
        }
        if *titles.get_or_insert(index) == 0 {
            break;
        }
    }
    Ok(titles.unwrap_or(0))
}

/// The `top` row may count the nodes, the edges or both, as in programming contests.
fn read_counted<'a>(
    input: &'a Input<'a>,
    top: &Row,
    rows: impl Rows<'a>,
    format: Option<Format>,
) -> Result<Parsed, Error> {
    let below = || rows.clone().skip(1);
    let count_below = |most| {
        below().take(most).try_fold(0, |count: i64, row| {
            row?;
            input.check_rows(count as usize)?;
            Ok::<_, Error>(count + 1)
        })
    };
    // In brackets, a pair is always an edge.
    let is_line = !input.text[top.at..].starts_with(['[', '(']);
    match (top.cells.len(), top.number(0), top.number(1)) {
        (1, Some(count @ 2..), _) => {
            let lines = count_below(usize::MAX)?;
            if lines == 1 && count > 2 && format.is_none() {
                let message = "a count above one line of values must be that of the nodes, \
                               and the values their parents: --format parents says what is amiss";
                return Err(input.unreadable(top.at, message));
            }
            let format = format.or((count == lines + 1).then_some(Format::Edges));
            let parsed = read_body(input, below(), format)?;
            let nodes = parsed.nodes.len() as i64;
            if count != nodes && count != lines {
                let message = format!("the count is {count}, but the tree has {nodes} nodes");
                return Err(input.unreadable(top.at, message));
            }
            Ok(parsed)
        }
        (2, Some(nodes @ 2..), Some(second))
            if is_line
                && format != Some(Format::Table)
                && nodes - 1 == count_below(nodes as usize)? =>
        {
            let whole = input.attempt(read_body(input, rows.clone(), format))?;
            let counts_edges = second == nodes - 1;
            let is_from_zero = |tree: &Parsed| {
                tree.labels.is_empty() && tree.nodes.iter().all(|it| (0..nodes).contains(&it.id))
            };
            match (whole, read_body(input, below(), Some(Format::Edges))) {
                (_, Err(error)) if !input.is_misreading(&error) => Err(error),
                (Some(_), Ok(counted)) if counts_edges || is_from_zero(&counted) => {
                    let message = "this may be an edge, or begin with the number of nodes: \
                                   pass --header no for an edge, or --header yes";
                    Err(input.ambiguous(top.at, message))
                }
                (Some(whole), _) => Ok(whole),
                (None, counted) if counts_edges => counted,
                (None, _) => read_body(input, rows.clone(), format),
            }
        }
        _ => read_body(input, rows, format),
    }
}

/// A table is told from an edge list by the row of its root.
fn read_body<'a>(
    input: &'a Input<'a>,
    rows: impl Rows<'a>,
    format: Option<Format>,
) -> Result<Parsed, Error> {
    let columns = Columns::numbered(&input.options);
    let by_parent = || table::read(input, rows.clone(), &columns);
    let by_edge = || edges::read(input, rows.clone(), [0, 1]);
    if format == Some(Format::Edges) {
        return by_edge();
    }
    let survey = Survey::of(input, rows.clone(), format.is_none())?;
    let is_table = survey.has_root || format.is_some();
    let first_two = || if is_table { by_parent() } else { by_edge() };
    let sides = Columns { parent: None, left: Some(1), right: Some(2), ..columns.clone() };
    if survey.width > 2
        && !input.options.names_links()
        && let Some(mut tree) = input.attempt(table::read(input, rows.clone(), &sides))?
        && tree.nodes.iter().any(|node| node.right.is_some())
    {
        // A third column of anything else would not lead to rows, and to all of them.
        if tree.nodes.len() == survey.rows {
            return Ok(tree);
        }
        let is_word = |(_, name): (i64, &str)| name.starts_with(char::is_alphabetic);
        if survey.width == 3 && tree.labels.iter().all(is_word) {
            if input.attempt(first_two())?.is_some() {
                let flag = if is_table { "--parent-column 2" } else { "--format edges" };
                let message = format!(
                    "the third column may hold nodes: pass --left-column 2 --right-column 3 \
                     if it does, or {flag}"
                );
                return Err(input.ambiguous(0, message));
            }
            tree.notes.push("there is no known header: the columns are id, left and right".into());
            return Ok(tree);
        }
    }
    // Where ids repeat, `NA` or `-1` was a node of an edge list rather than the mark of a root.
    let reading = first_two().or_else(|error| match error.kind() {
        Reason::DuplicateId if !survey.has_null && format.is_none() => by_edge().map(|mut tree| {
            tree.notes.push("the first column repeats, so every row is read as an edge".into());
            tree
        }),
        _ => Err(error),
    });
    let advice = "no header was recognized: --id-column and --parent-column name its columns, \
         and --header yes skips the first row";
    let mut parsed = reading.map_err(|error| input.advise(error, advice))?;
    if let Some(at) = survey.lone_zero.filter(|_| !is_table && survey.rows > 1)
        && input.attempt(by_parent())?.is_some()
    {
        let message = "0 may be a node or mean \"no parent\": pass --format edges for a node, or --format table";
        return Err(input.ambiguous(at, message));
    }
    if survey.width > 2 && format.is_none() {
        let note = "there is no known header: only the first two columns are read, \
                    and not as an adjacency list or as --level-columns would";
        parsed.notes.push(note.into());
    }
    let is_named_table = parsed.format == Format::Table && !parsed.labels.is_empty();
    if is_named_table && !survey.has_null && format.is_none() {
        let note = "a word such as NA is read as \"no parent\"; --format edges makes it a node";
        parsed.notes.extend(survey.has_blank_word.then(|| note.into()));
    }
    Ok(parsed)
}

#[derive(Default)]
struct Survey {
    rows: usize,
    width: usize,
    /// Whether some row's second cell says "no parent".
    has_root: bool,
    /// Whether it does so in a way that no node is named.
    has_null: bool,
    /// Whether it does so with a word that could be a name.
    has_blank_word: bool,
    /// The row of the only 0, if that is a second cell.
    lone_zero: Option<usize>,
}

impl Survey {
    /// Uneven rows are a list of neighbors or names with spaces, which two columns would misread.
    fn of<'a>(input: &Input, rows: impl Rows<'a>, must_be_even: bool) -> Result<Self, Error> {
        let (mut survey, mut zeros) = (Self::default(), 0);
        for row in rows {
            let (row, width) = (row?, survey.width);
            if width < 2 {
                survey.width = row.cells.len();
            } else if must_be_even
                && (row.filled() > width || (row.filled() > 1 && row.cells.len() < width))
            {
                let advice =
                    "if only the first two are nodes, pass --format edges or --format table";
                let message = format!(
                    "{} cells where the rows above have {width}; {advice}",
                    row.cells.len()
                );
                return Err(input.unreadable(row.at, message));
            }
            let (parent, numbers) = (row.cell(1), [row.number(0), row.number(1)]);
            survey.has_null |= word::is_null(parent)
                || (row.cells.len() > 1 && ["", input.options.null, row.cell(0)].contains(&parent));
            survey.has_root |= survey.has_null || word::is_blank(parent) || numbers[1] == Some(-1);
            survey.has_blank_word |= !parent.is_empty() && word::is_blank(parent);
            if numbers.contains(&Some(0)) {
                zeros += 1;
                survey.lone_zero = (zeros == 1 && numbers[1] == Some(0)).then_some(row.at);
            }
            survey.rows += 1;
            // All but a few rows add a node.
            input.check_rows(survey.rows.saturating_sub(2))?;
        }
        Ok(survey)
    }
}
