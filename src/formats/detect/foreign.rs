//! Recognizes the formats that are named but not read.

use super::{
    candidate::{Candidate, Evidence, Sniffed},
    links::Links,
    sample::Sample,
    shell, unmarked, yaml,
};
use crate::formats::{Input, convert, syntax::outline, text::word};

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let input = sample.input;
    // Flags that describe rows say that the user knows what is in the text.
    if input.options.format.is_some() || input.options.header.is_some() {
        return Ok(None);
    }
    let Some(candidate) = recognize(input)? else { return Ok(None) };
    // Under a line such as `graph TD`, nothing but pairs of numbers is an edge list all the same.
    let mut rows = input.attempt(unmarked::plan(sample))?;
    let tree = rows.as_mut().map(|rows| rows.trial(input)).transpose()?;
    let is_edge_list = tree.is_some_and(|tree| tree.labels.is_empty() && tree.is_undirected());
    Ok(Some(candidate).filter(|_| !is_edge_list))
}

pub(super) fn recognize<'a>(input: &Input) -> Sniffed<'a> {
    let (lines, body) = (input.sample()?, input.body());
    let named = |what, command| Some(Candidate::foreign(Evidence::Mark, what, command));
    let first = lines.first().map_or("", |line| line.trim());
    let is_xml = first.starts_with("<?xml") || (body.starts_with('<') && body.contains("</"));
    Ok(if first.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("#nexus")) {
        named("NEXUS", convert::NEXUS)
    } else if is_xml && body.contains("<graphml") {
        named("GraphML", convert::GRAPHML)
    } else if is_xml && body.ends_with('>') {
        Some(Candidate::new(Evidence::Mark, "XML", "that is not read, so save it as an edge list"))
    } else if is_graphviz(body) {
        named("Graphviz", convert::GRAPHVIZ)
    } else if is_flowchart(lines) {
        named("Mermaid", convert::MERMAID)
    } else if is_mindmap(body) {
        named("a Mermaid mind map", convert::MINDMAP)
    } else if is_diagram(body) {
        let hint = "that is not read, so save it as an edge list";
        Some(Candidate::new(Evidence::Mark, "a Mermaid diagram", hint))
    } else {
        shell::recognize(input, lines).or_else(|| yaml::recognize(input, lines))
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

/// Markdown's headings, which would otherwise pass for comments.
pub(super) fn sniff_headings<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let (input, lines) = (sample.input, sample.input.sample()?);
    let level = |line: &&str| {
        let title = line.trim_start_matches('#');
        let level = line.len() - title.len();
        let has_title = title.starts_with(' ') && !title.ends_with('#');
        ((1..=6).contains(&level) && has_title).then_some(level)
    };
    let levels = lines.iter().filter_map(level);
    let is_nested = levels.clone().min() != levels.clone().max();
    let has_bullets = lines.iter().any(|line| outline::has_bullet(line));
    let below_text = lines.iter().skip_while(|line| line.starts_with('#'));
    let is_sectioned = below_text.filter_map(level).next().is_some();
    let is_document = if is_nested {
        is_sectioned || has_bullets || input.body().is_empty()
    } else {
        is_sectioned && has_bullets && levels.count() > 1
    };
    if input.options.format.is_some() || !(is_document || is_nested) {
        return Ok(None);
    }
    let hint = "they are not read, so make an outline of the headings alone with";
    let hint = format!("{hint}: {}", convert::HEADINGS);
    let is_sure = is_document && (has_bullets || sample.links()? != Links::Most);
    let evidence = if is_sure { Evidence::Mark } else { Evidence::Trace };
    let is_numbers = input.body().starts_with(|c: char| c.is_ascii_digit()) && !has_bullets;
    Ok((!is_numbers).then(|| Candidate::new(evidence, "Markdown headings", hint)))
}
