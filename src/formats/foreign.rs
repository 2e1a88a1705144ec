//! Formats that are named but not read, each with a command that converts a FILE of it.
//!
//! `tests/formats/run` takes these commands out of the refusals and runs them.

use super::{
    brackets,
    claim::{Claim, Evidence},
    input::Input,
    links::Links,
    outline, positional, shell, word,
};
use crate::Error;

const GRAPHVIZ: &str = r#"gvpr 'BEG_G{print("source\ttarget")} N[degree==0]{print(name,"\t")} E{print(tail.name,"\t",head.name)}' FILE"#;
const MERMAID: &str = r#"perl -lne 'BEGIN{print "source,target"} s/%%.*|".*?"|\[.*?\]+|\(.*?\)+|\{.*?\}+|\|.*?\||:::\w+|(?<=\w)>.*?\]|(?<![-=.])(--|==|-\.) .*?(?=--|==|\.-)//g; for (split /;/) { @p = (); for (split /[-=.]{2,}(?:[ox]\b)?/) { @n = /[^\s&<>@]+/g; for $p (@p) { print "$p,$_" for @n } @p = @n } }' FILE"#;
const MINDMAP: &str = r"grep -Ev '^[[:space:]]*(mindmap|::|%%|```)' FILE";
const GRAPHML: &str = "python3 -c 'import sys, json, networkx as nx; \
    print(json.dumps(nx.node_link_data(nx.read_graphml(sys.argv[1]))))' FILE";
const NEXUS: &str = "python3 -c 'import sys, dendropy; \
    print(dendropy.TreeList.get(path=sys.argv[1], schema=\"nexus\").as_string(\"newick\"))' FILE";
const YAML: &str = "yq . FILE";
const HEADINGS: &str = r#"awk '/^(```|~~~)/{code=!code} !code && match($0,/^#+ /){print substr("            ",1,2*RLENGTH-4) "- " substr($0,RLENGTH+1)}' FILE"#;
/// Keeps one parent of each hybrid node.
pub(super) const NETWORK: &str = r#"perl -0pe '%seen = map {$_, 1} /\)[^(),#]*(#[A-Z]+\d+)/g; s/(?<=[(,])[^(),#]*(#[A-Z]+\d+)[^(),]*/$seen{$1}++ ? "\0" : $&/ge; 1 while s/,\0|\0,|\(\0\)//' FILE"#;
pub(super) const ADJACENCY_JSON: &str = "jq '[to_entries[] | ((.key | strings) // .value.id // .value.name | tostring) as $a \
    | (.value | .children? // . | arrays[], (objects | map_values(objects) | keys[])) \
    | [$a, (.id? // .name? // . | tostring)] | sort] | unique | map({source: .[0], target: .[1]})' FILE";
pub(super) const PARQUET: &str = "python3 -c 'import sys, polars; \
    print(polars.read_parquet(sys.argv[1]).write_csv())' FILE";
pub(super) const WORKBOOK: &str = "xlsx2csv FILE";

pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    // Flags that describe rows say that the user knows what is in the text.
    if input.options.format.is_some() || input.options.header.is_some() {
        return Ok(None);
    }
    let Some(claim) = recognize(input)? else { return Ok(None) };
    // Under a line such as `graph TD`, nothing but pairs of numbers is an edge list all the same.
    let rows = input.attempt(positional::read_text(input))?;
    let is_edge_list = rows.is_some_and(|rows| rows.labels.is_empty() && rows.is_undirected());
    Ok(Some(claim).filter(|_| !is_edge_list))
}

pub(super) fn recognize<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let (lines, body) = (input.sample()?, input.body());
    let named = |what, command| Some(Claim::foreign(Evidence::Mark, what, command));
    let first = lines.first().map_or("", |line| line.trim());
    let is_xml = first.starts_with("<?xml") || (body.starts_with('<') && body.contains("</"));
    Ok(if first.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("#nexus")) {
        named("NEXUS", NEXUS)
    } else if is_xml && body.contains("<graphml") {
        named("GraphML", GRAPHML)
    } else if is_xml && body.ends_with('>') {
        Some(Claim::new(Evidence::Mark, "XML", "that is not read, so save it as an edge list"))
    } else if is_graphviz(body) {
        named("Graphviz", GRAPHVIZ)
    } else if is_flowchart(lines) {
        named("Mermaid", MERMAID)
    } else if is_mindmap(body) {
        named("a Mermaid mind map", MINDMAP)
    } else if is_diagram(body) {
        let cure = "that is not read, so save it as an edge list";
        Some(Claim::new(Evidence::Mark, "a Mermaid diagram", cure))
    } else if let Some(listing) = shell::recognize(input, lines) {
        Some(listing)
    } else {
        yaml_evidence(input, lines).map(|evidence| Claim::foreign(evidence, "YAML", YAML))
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

/// One line of YAML: how deep its text starts, whether it is an item, and any `key: value`.
struct YamlLine<'a> {
    indent: usize,
    is_item: bool,
    entry: Option<(&'a str, &'a str)>,
}

impl<'a> YamlLine<'a> {
    fn of(line: &'a str) -> Self {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        let item = text.strip_prefix('-').filter(|rest| rest.is_empty() || rest.starts_with(' '));
        let text = item.unwrap_or(text).split(" #").next().unwrap_or_default().trim();
        let opening = text.strip_suffix(':').or(text.is_empty().then_some("")).map(|key| (key, ""));
        Self { indent, is_item: item.is_some(), entry: text.split_once(": ").or(opening) }
    }

    /// Whether YAML lets `next` follow and be part of this line's value.
    fn opens(&self, next: &Self) -> bool {
        let Some((_, value)) = self.entry else { return false };
        let is_open = value.is_empty() || value.starts_with(['&', '!']);
        let is_deeper = next.indent > self.indent;
        match (next.is_item, next.entry) {
            (true, _) => is_open && (is_deeper || (!self.is_item && next.indent == self.indent)),
            (false, Some(_)) => is_deeper && (is_open || self.is_item),
            (false, None) => is_deeper && value.starts_with(['|', '>']),
        }
    }
}

fn yaml_evidence(input: &Input, lines: &[&str]) -> Option<Evidence> {
    let is_content = |line: &&&str| {
        !line.trim().starts_with(['#', '%']) && !matches!(line.trim(), "---" | "...")
    };
    let lines = lines.iter().filter(is_content).map(|line| YamlLine::of(line));
    if input.body().starts_with(['[', '{', '('])
        || lines.clone().take(3).all(|it| it.entry.is_none())
    {
        return None;
    }
    let lines = Vec::from_iter(lines);
    let pairs = || lines.iter().zip(&lines[1..]);
    let opened = pairs().filter(|(line, next)| line.opens(next)).count();
    // In an outline any line may have others under it. In YAML only a long string's does.
    let strays = pairs().filter(|(line, next)| next.indent > line.indent && !line.opens(next));
    let is_outline =
        strays.clone().any(|(line, next)| line.is_item && line.entry.is_none() && next.is_item)
            || strays.count() > opened;
    let is_flat_map = lines.len() > 1 && lines.iter().all(|line| line.entry.is_some());
    let is_case = brackets::label(input.body()).is_some_and(brackets::introduces_tree);
    let has_list = |line: &YamlLine| line.entry.is_some_and(|(_, value)| value.starts_with('['));
    let is_prose = |line: &YamlLine| line.indent == 0 && !line.is_item && line.entry.is_none();
    if is_case || is_outline || lines.iter().any(is_prose) {
        None
    } else if opened > 0 {
        Some(Evidence::Mark)
    } else {
        let is_children = |line: &YamlLine| line.entry.is_some_and(|(key, _)| key == "children");
        let lists = lines.iter().filter(|line| has_list(line));
        let holds_nodes = lists.clone().any(is_children) || lists.count() > 1;
        (is_flat_map && holds_nodes).then_some(Evidence::Mark)
    }
}

/// Markdown's headings, which would otherwise pass for comments.
pub(super) fn claim_headings<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let lines = input.sample()?;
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
    let is_document = match is_nested {
        true => is_sectioned || has_bullets || input.body().is_empty(),
        false => is_sectioned && has_bullets && levels.count() > 1,
    };
    if input.options.format.is_some() || !(is_document || is_nested) {
        return Ok(None);
    }
    let cure =
        format!("they are not read, so make an outline of the headings alone with: {HEADINGS}");
    let evidence = match is_document {
        true if has_bullets || Links::of(input)? != Links::Most => Evidence::Mark,
        _ => Evidence::Trace,
    };
    let is_numbers = input.body().starts_with(|c: char| c.is_ascii_digit()) && !has_bullets;
    Ok((!is_numbers).then(|| Claim::new(evidence, "Markdown headings", cure)))
}
