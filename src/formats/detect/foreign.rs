//! Recognizes the formats that are named but not read.

use super::yaml;
use crate::formats::text::{line, number, word};
use crate::formats::{Input, Result, build::Pieces, convert, syntax::outline};
use crate::{Error, error::Reason, tree::HashMap, tree::HashSet};

/// The refusal of a text that has such a format's signature.
pub(super) fn recognize(input: &Input) -> Result<Option<Error>> {
    let (lines, body) = (input.sample()?, input.body());
    let named = |what, command| Some(input.convertible(what, command));
    let as_edges =
        |what| Some(input.looks_like(what, "that is not read, so save it as an edge list"));
    let as_paths = |what| {
        Some(input.looks_like(
            what,
            "that is not read, so list the paths alone, with `find .` or `tar tf`",
        ))
    };
    let entries =
        lines.iter().filter(|line| !line::is_from_shell(line) && !line.starts_with("total "));
    let all = |is_such: fn(&str) -> bool| {
        entries.clone().nth(1).is_some() && entries.clone().all(|it| is_such(it))
    };
    let first = lines.first().map_or("", |line| line.trim());
    let is_xml = first.starts_with("<?xml") || (body.starts_with('<') && body.contains("</"));
    Ok(if first.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("#nexus")) {
        named("NEXUS", convert::NEXUS)
    } else if is_xml && body.contains("<graphml") {
        named("GraphML", convert::GRAPHML)
    } else if is_xml && body.ends_with('>') {
        as_edges("XML")
    } else if is_graphviz(body) {
        named("Graphviz", convert::GRAPHVIZ)
    } else if is_flowchart(lines) {
        named("Mermaid", convert::MERMAID)
    } else if is_mindmap(body) {
        named("a Mermaid mind map", convert::MINDMAP)
    } else if is_diagram(body) {
        as_edges("a Mermaid diagram")
    } else if has_folder_headings(input, entries.clone().copied()) {
        as_paths("what `ls -R` prints")
    } else if all(has_checksum) {
        as_paths("a listing with checksums")
    } else if all(has_mode) {
        as_paths("a listing with modes and owners")
    } else if yaml::is_yaml(input, lines) {
        named("YAML", convert::YAML).map(|error| error.offering([("format", "outline")]))
    } else {
        None
    })
}

fn is_graphviz(body: &str) -> bool {
    let commented = body.strip_prefix("/*").and_then(|rest| rest.split_once("*/"));
    let body = commented.map_or(body, |(_, rest)| rest);
    let Some((head, _)) = body[..body.floor_char_boundary(1000)].split_once('{') else {
        return false;
    };
    let mut words = head.split_whitespace().skip_while(|&it| word::is_any(it, &["strict"]));
    words.next().is_some_and(|kind| word::is_any(kind, &["graph", "digraph"]))
        && !head.trim_end().ends_with('=')
        && (words.clone().count() < 2 || words.next().is_some_and(|name| name.starts_with('"')))
        && ["->", "--", "[", ";"].iter().any(|mark| body.contains(mark))
}

fn is_flowchart(lines: &[&str]) -> bool {
    let is_head = |line: &&str| {
        let mut words = line.split([' ', '\t', ';']).filter(|word| !word.is_empty());
        matches!(words.next(), Some("graph" | "flowchart"))
            && matches!(words.next(), None | Some("TD" | "TB" | "BT" | "LR" | "RL"))
    };
    let has_link = |line: &&str| ["--", "==", "-."].iter().any(|link| line.contains(link));
    let is_drawn = lines.iter().any(|line| outline::has_twig(line));
    !is_drawn
        && lines
            .iter()
            .take(20)
            .position(is_head)
            .is_some_and(|at| lines[at..].iter().any(has_link))
}

fn is_mindmap(body: &str) -> bool {
    body.strip_prefix("mindmap\n").is_some_and(|rest| rest.starts_with([' ', '\t']))
}

/// As `classDiagram` and `stateDiagram-v2` are.
fn is_diagram(body: &str) -> bool {
    let kinds = ["classDiagram", "stateDiagram", "erDiagram", "sequenceDiagram"];
    let head = body.lines().next().unwrap_or_default();
    kinds.contains(&head.trim_end().trim_end_matches("-v2"))
}

/// `.:` at the top, or `./src:` below a blank line.
fn has_folder_headings<'a>(
    input: &Input,
    mut lines: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    let first = lines.clone().next().unwrap_or_default();
    let top = first.strip_suffix(':').unwrap_or(".").trim_end_matches('/');
    let is_heading = |line: &str| {
        line.strip_prefix(top).is_some_and(|rest| rest.starts_with('/') && rest.ends_with(':'))
            && input.text[..input.offset(line)].ends_with("\n\n")
    };
    let is_flat =
        !lines.clone().any(|line| line.starts_with([' ', '\t']) || line.starts_with("- "));
    is_flat && (first == ".:" || lines.any(is_heading))
}

/// As `md5sum` and `sha256sum` print it. Two hashes are an edge.
fn has_checksum(line: &str) -> bool {
    let is_hash = |word: &str| word.len() >= 32 && word.bytes().all(|it| it.is_ascii_hexdigit());
    line.trim_start_matches('\\').split_once(' ').is_some_and(|(hash, rest)| {
        is_hash(hash) && rest.starts_with([' ', '*']) && !rest.split_whitespace().any(is_hash)
    })
}

/// As `tar tvf`, `ls -l` and `find -ls` print it, before an owner, a size, a time and a path.
fn has_mode(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| word.parse::<u64>().is_ok());
    let mode = words.next().unwrap_or_default().trim_end_matches(['.', '+', '@']).as_bytes();
    mode.len() == 10
        && mode[1..].iter().all(|right| b"-rwxsStT".contains(right))
        && words.nth(4).is_some()
        && !line.contains('\t')
}

/// The refusal of Markdown's headings, which would otherwise pass for comments.
pub(super) fn headings(input: &Input) -> Result<Option<Error>> {
    let lines = input.sample()?;
    let level = |line: &&str| {
        let title = line.trim_start_matches('#');
        let level = line.len() - title.len();
        let has_title = title.starts_with(' ') && !title.ends_with('#');
        ((1..=6).contains(&level) && has_title).then_some(level)
    };
    let levels = lines.iter().filter_map(level);
    let has_bullets = lines.iter().any(|line| outline::has_bullet(line));
    let is_sectioned =
        lines.iter().skip_while(|line| line.starts_with('#')).any(|it| level(it).is_some());
    let is_numbers = input.body().starts_with(|c: char| c.is_ascii_digit());
    let is_document = if levels.clone().min() != levels.clone().max() {
        has_bullets || (is_sectioned && !is_numbers) || input.body().is_empty()
    } else {
        has_bullets && is_sectioned && levels.count() > 1
    };
    let other = if has_bullets { "outline" } else { "edges" };
    Ok(is_document.then(|| {
        input.convertible("Markdown headings", convert::HEADINGS).offering([("format", other)])
    }))
}

/// Replaces `error` where each line has a node and its neighbors, and those make a tree. Such lists
/// are not read, since names with spaces and rows with more columns look the same.
pub(super) fn adjacency(input: &Input, error: Error) -> Result<Error> {
    let lines = input.sample()?.iter().filter(|it| line::remark(it).is_none());
    let lines = lines.skip_while(|count| number::integer(count.trim()).is_some());
    let (separator, pattern) =
        match [',', '\t'].into_iter().find(|&it| lines.clone().any(|line| line.contains(it))) {
            Some(',') => (',', " *(->|:|,) *"),
            Some(tab) => (tab, " *[:\\t] *"),
            None => (' ', "( |:|->)+"),
        };
    let (mut nodes, mut heads, mut edges) =
        (HashMap::default(), HashSet::default(), HashSet::default());
    let (mut pieces, mut has_fork) = (Pieces::default(), false);
    for line in lines {
        input.meter.pass(line.len(), 32)?;
        let names = line.split("->").flat_map(|it| it.split([':', separator])).map(str::trim);
        let mut number = |name| {
            let next = nodes.len();
            *nodes.entry(name).or_insert(next)
        };
        let row = Vec::from_iter(names.filter(|name| !name.is_empty()).map(&mut number));
        pieces.grow(input, nodes.len())?;
        let Some((&head, others)) = row.split_first() else { continue };
        let mut new = others.iter().filter(|&&it| edges.insert((it.min(head), it.max(head))));
        // A blank last cell is the parent of a table's root.
        if (line.ends_with(separator) && separator != ' ')
            || !heads.insert(head)
            || !new.all(|&other| pieces.join(head, other))
        {
            return Ok(error);
        }
        has_fork |= others.len() > 1;
    }
    let is_open = input.options.format.is_none() && input.options.columns().next().is_none();
    if !is_open || !has_fork || heads.len() < 2 || edges.len() + 1 != nodes.len() {
        return Ok(error);
    }
    let mut readings = error.readings().to_vec();
    readings.retain(|reading| reading.flags.iter().all(|(flag, _)| *flag != "roots"));
    let named = input.convertible("an adjacency list", &convert::adjacency_lines(pattern));
    // With two neighbors on each line, the text may as well be rows.
    Ok(if error.kind() == Reason::AmbiguousTree {
        Error::new(error.kind(), error.field(), named.message().replace("looks like", "may be"))
    } else {
        named
    }
    .with_readings(readings))
}
