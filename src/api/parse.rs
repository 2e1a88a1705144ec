//! `ParseTree`: the readers, in the schema's terms.

#[cfg(any(test, fuzzing))]
pub(crate) mod soundness;

use prost::Message;

use super::Limits;
use crate::{
    Node,
    error::{Error, Reason},
    formats::{self, Content, Options, Parsed},
    meter::Meter,
    v1::{self, ParseOptions, ParseTreeRequest, ParseTreeResponse, parse_tree_request},
};

/// A map's entry: in the list that is sorted, in the sort's buffer, and in the B-tree.
const BYTES_PER_ENTRY: usize = 3 * size_of::<(i64, String)>();

pub(super) fn parse_tree(
    request: &[u8],
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<ParseTreeResponse, Error> {
    // The request holds only text, so it cannot swell. prost may copy it twice.
    meter.pass(request.len(), 2)?;
    let request = ParseTreeRequest::decode(request).map_err(|error| {
        Error::new(
            Reason::MalformedMessage,
            "",
            format!("the request is not valid protobuf: {error}"),
        )
    })?;
    let content = match &request.content {
        Some(parse_tree_request::Content::Text(text)) => Content::Text(text),
        Some(parse_tree_request::Content::Data(data)) => Content::Data(data),
        None => {
            return Err(Error::new(Reason::MissingTree, "text", "set text or data to the tree"));
        }
    };
    let parsed = read_tree(content, &request.options.unwrap_or_default(), limits, meter)?;
    if parsed.encoded_len() > limits.max_answer_size {
        let message = format!(
            "the tree would be over the {} bytes that this server sends (--max-answer-size): \
             read it with the command line, which has no such limit",
            limits.max_answer_size
        );
        return Err(Error::new(Reason::AnswerTooLarge, "", message));
    }
    Ok(parsed)
}

/// The command line enters here, to spare a large file two copies.
pub(crate) fn read_tree(
    content: Content,
    options: &ParseOptions,
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<ParseTreeResponse, Error> {
    let options = Options {
        format: Some(&options.format)
            .filter(|name| !name.is_empty())
            .map(|name| name.parse())
            .transpose()?,
        header: options.header,
        null: &options.null,
        id_column: &options.id_column,
        parent_column: &options.parent_column,
        left_column: &options.left_column,
        right_column: &options.right_column,
        children_column: &options.children_column,
        weight_column: &options.weight_column,
        lines_before: 0,
    };
    let parsed = formats::parse(content, options, limits.max_nodes, meter)?;
    meter.pass(parsed.nodes.len(), size_of::<v1::Node>())?;
    meter.pass(parsed.weights.len() + parsed.labels.len(), BYTES_PER_ENTRY)?;
    Ok(parsed.into())
}

impl From<Parsed> for ParseTreeResponse {
    fn from(parsed: Parsed) -> Self {
        let node =
            |Node { id, parent, left, right }| v1::Node { id: Some(id), parent, left, right };
        let tree = v1::Tree {
            nodes: parsed.nodes.into_iter().map(node).collect(),
            weights: parsed.weights.into_iter().collect(),
            blocked: parsed.blocked,
            ..v1::Tree::default()
        };
        Self {
            tree: Some(tree),
            labels: parsed.labels.into_iter().collect(),
            format: parsed.format.name().into(),
            opponent_move: parsed.opponent_move,
            notes: parsed.notes,
            ..Self::default()
        }
    }
}
