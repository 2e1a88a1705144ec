//! Rows without a known header: tells titles and counts from data, and tables from edge lists.

use super::columns::{Choice, position};
use super::unlinked;
use crate::error::{Error, Reason, quote};
use crate::formats::read::{Columns, Layout, Plan};
use crate::formats::syntax::{Row, Rows};
use crate::formats::text::word;
use crate::formats::{Format, Input, Parsed, Result};

/// Goes by the position of the cells. `format` says what the rows are, where that is known.
pub(super) fn plan_rows<'a>(
    input: &'a Input<'a>,
    all: Rows<'a>,
    format: Option<Format>,
) -> Result<Plan<'a>> {
    if let Some(name) = input.options.columns().find(|column| position(column).is_none()) {
        let advice = "check its spelling, or name both --id-column and --parent-column";
        return Err(input.unreadable(0, format!("found no header with {}: {advice}", quote(name))));
    }
    let format = format.or(input.options.columns().next().map(|_| Format::Table));
    if let Some(header) = input.options.header {
        return plan_body(input, if header { all.after(0)? } else { all }, format);
    }
    let title = last_title(input, all.clone())?;
    let mut rows = title.as_ref().map_or(Ok(all.clone()), |title| all.after(title.at))?;
    rows.lines_read = 0;
    let Some(top) = rows.peek()? else { return plan_body(input, rows, format) };
    let mut plan = plan_counted(input, &top, rows, format)?;
    if let Some(title) = title {
        // With no row for a root, nothing shows that the first two columns are the ones.
        let is_wide = top.cells.len() > 2 && title.cells.len() == top.cells.len();
        if is_wide && format.is_none() && matches!(plan.layout, Layout::Edges(..)) {
            let message = "these columns are not known: --format edges reads the first two";
            return Err(unlinked::explain(input, Some(all), input.ambiguous(title.at, message))?);
        }
        let doubt = "ends a title or an unknown header, which is passed over; --header no reads it";
        let is_lone_title = title.filled() == 1 && all.peek()?.is_some_and(|it| it.at == title.at);
        plan.notes.extend((!is_lone_title).then(|| input.note(title.at, doubt)));
    }
    Ok(plan)
}

/// Rows of words above nothing but numbers are a title, or a header in unknown words.
fn last_title<'a>(input: &Input, rows: Rows<'a>) -> Result<Option<Row<'a>>> {
    let columns = Choice::numbered(&input.options).columns;
    let link = columns.parent.or(columns.left).unwrap_or(columns.id);
    let (mut title, mut has_numbers) = (None, false);
    for row in rows {
        let row = row?;
        let (id, linked) = (row.number(columns.id), row.number(link));
        let is_numbers = id.is_some() && (linked.is_some() || word::is_blank(row.cell(link)));
        if id.is_none() && linked.is_none() && !has_numbers {
            title = Some(row);
        } else if title.is_some() && is_numbers {
            has_numbers = true;
        } else {
            return Ok(None);
        }
    }
    Ok(title.filter(|_| has_numbers))
}

/// The `top` row may count the nodes, the edges or both, as in programming contests.
fn plan_counted<'a>(
    input: &'a Input<'a>,
    top: &Row,
    rows: Rows<'a>,
    format: Option<Format>,
) -> Result<Plan<'a>> {
    let below = rows.after(top.at)?;
    let count_below = |most| {
        below.clone().take(most).try_fold(0, |count: i64, row| {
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
            let mut plan = plan_body(input, below, format)?;
            let nodes = plan.trial(input)?.len() as i64;
            if count != nodes && count != lines {
                let message = format!("the count is {count}, but the tree has {nodes} nodes");
                return Err(input.unreadable(top.at, message));
            }
            Ok(plan)
        }
        (2, Some(nodes @ 2..), Some(second))
            if is_line
                && format != Some(Format::Table)
                && nodes - 1 == count_below(nodes as usize)? =>
        {
            let whole = plan_body(input, rows, format);
            input.attempt(whole.as_ref().map_err(Error::clone))?;
            let mut counted = plan_body(input, below, Some(Format::Edges));
            let tree = counted.as_mut().map_err(|it| it.clone()).and_then(|it| it.trial(input));
            let counts_edges = second == nodes - 1;
            let is_from_zero = |tree: &Parsed| {
                tree.labels.is_empty() && tree.nodes().all(|it| (0..nodes).contains(&it.id))
            };
            let may_count = input.attempt(tree)?.is_some_and(|it| counts_edges || is_from_zero(it));
            if whole.is_ok() && may_count {
                let message = "this may be an edge, or begin with the number of nodes: \
                               pass --header no for an edge, or --header yes";
                return Err(input.ambiguous(top.at, message));
            }
            if whole.is_err() && counts_edges { counted } else { whole }
        }
        _ => plan_body(input, rows, format),
    }
}

/// A table is told from an edge list by the row of its root. The plan is checked.
fn plan_body<'a>(input: &'a Input<'a>, rows: Rows<'a>, format: Option<Format>) -> Result<Plan<'a>> {
    let columns = Choice::numbered(&input.options).columns;
    let table =
        |columns: &Columns| Plan::new(Layout::Table(rows.clone(), columns.clone())).checked(input);
    let edges = || Plan::new(Layout::Edges(rows.clone(), [0, 1])).checked(input);
    if format == Some(Format::Edges) {
        return edges();
    }
    let survey = Survey::of(input, rows.clone(), format.is_none())?;
    let is_table = survey.has_null || survey.has_root || format.is_some();
    let first_two = || if is_table { table(&columns) } else { edges() };
    let sides = Columns { parent: None, left: Some(1), right: Some(2), ..columns.clone() };
    if survey.width > 2
        && !input.options.names_links()
        && let Some(mut plan) = input.attempt(table(&sides))?
        && let tree = plan.trial(input)?
        && tree.nodes().any(|node| node.right.is_some())
    {
        // A third column of anything else would not lead to rows, and to all of them.
        if tree.len() == survey.rows {
            return Ok(plan);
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
            let note = "there is no known header: the columns are taken for id, left and right";
            return Ok(plan.with_notes([note]));
        }
    }
    let mut plan = match first_two() {
        // Where ids repeat, `NA` or `-1` was a node of an edge list rather than the mark of a root.
        Err(error)
            if error.kind() == Reason::DuplicateId && !survey.has_null && format.is_none() =>
        {
            edges()?.with_notes(["the first column repeats, so every row is read as an edge"])
        }
        plan => plan?,
    };
    if let Some(at) = survey.lone_zero.filter(|_| !is_table && survey.rows > 1)
        && input.attempt(table(&columns))?.is_some()
    {
        let message = "0 may be a node or mean \"no parent\": \
                       pass --format edges for a node, or --format table";
        return Err(input.ambiguous(at, message));
    }
    if survey.width > 2 && format.is_none() {
        let note = "there is no known header, so only the first two columns are read; if the \
                    others hold nodes too, this is an adjacency list, or needs --level-columns";
        plan.notes.push(note.into());
    }
    let tree = plan.trial(input)?;
    let is_named_table = tree.format == Format::Table && !tree.labels.is_empty();
    let word = survey.root_word.filter(|_| is_named_table && !survey.has_null && format.is_none());
    let note = |word| format!("{word} is read as \"no parent\"; --format edges makes it a node");
    Ok(plan.with_notes(word.map(note)))
}

#[derive(Default)]
struct Survey {
    rows: usize,
    width: usize,
    /// Whether some row's second cell says "no parent".
    has_root: bool,
    /// Whether it does so in a way that no node is named.
    has_null: bool,
    /// The word with which it does so, if that could be a name.
    root_word: Option<String>,
    /// The row of the only 0, if that is a second cell.
    lone_zero: Option<usize>,
}

impl Survey {
    /// Uneven rows are a list of neighbors or names with spaces, which two columns would misread.
    fn of(input: &Input, rows: Rows, must_be_even: bool) -> Result<Self> {
        let (mut survey, mut zeros) = (Self::default(), 0);
        let has_arrows = rows.cells().is_some_and(|cells| cells.has_arrows());
        for row in rows {
            let (row, width) = (row?, survey.width);
            if width < 2 {
                survey.width = row.cells.len();
            } else if must_be_even
                && (row.filled() > width || (row.filled() > 1 && row.cells.len() < width))
            {
                let message =
                    format!("{} cells where the rows above have {width}", row.cells.len());
                return Err(input.unreadable(row.at, message));
            }
            let (parent, numbers) = (row.cell(1), [row.number(0), row.number(1)]);
            let may_be_name = word::is_also_name(parent);
            let is_name = (may_be_name && has_arrows) || input.is_given_name(parent);
            survey.has_null |= (word::is_null(parent) && !may_be_name)
                || (row.cells.len() > 1 && ["", input.options.null, row.cell(0)].contains(&parent));
            survey.has_root |= (word::is_blank(parent) && !is_name) || numbers[1] == Some(-1);
            if !parent.is_empty() && word::is_blank(parent) && !is_name {
                survey.root_word.get_or_insert_with(|| quote(parent));
            }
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
