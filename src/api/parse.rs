//! `ParseTree`: the readers, in the schema's terms.

use prost::Message;

use super::Limits;
use crate::{
    Node,
    error::{Error, Reading, Reason},
    formats::{self, Content, Format, Labels, Options, Parsed, Roots},
    meter::Meter,
    v1::{self, ParseOptions, ParseTreeRequest, ParseTreeResponse, parse_tree_request},
};

/// A map's entry: in the list that is sorted, in the sort's buffer, and in the B-tree,
/// with as much again for its string's allocation.
const BYTES_PER_ENTRY: usize = 4 * size_of::<(i64, String)>();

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
    let options = request.options.unwrap_or_default();
    let mut options = Options::try_from(&options)?;
    options.max_answer_size = Some(limits.max_answer_size);
    let parsed = formats::parse(content, options, limits.max_nodes, meter)
        .map_err(|error| with_given_flags(error, options))?;
    let (labels, names) = (&parsed.labels, &parsed.names);
    meter.pass(parsed.len(), size_of::<v1::Node>())?;
    meter.pass(parsed.weights.len() + labels.len() + names.len(), BYTES_PER_ENTRY)?;
    meter.reserve(labels.bytes() + names.bytes())?;
    let found = ParseOptions::from(options.with(&parsed.flags));
    let answer = ParseTreeResponse { options: Some(found), ..parsed.into() };
    options.check_answer_size(answer.encoded_len())?;
    Ok(answer)
}

/// A caller sends a reading's options as they are, so they include the caller's own.
fn with_given_flags(error: Error, given: Options) -> Error {
    let whole = |Reading { flags, summary }: &Reading| Reading {
        flags: given.with(flags).flags(),
        summary: summary.clone(),
    };
    let readings = error.readings().iter().map(whole).collect();
    error.with_readings(readings)
}

impl Error {
    /// The ways in which a text that `ParseTree` refused can be read, if there are any.
    pub(crate) fn readings_message(&self) -> Option<v1::Readings> {
        // Clients take 8 KiB of trailers, which hold these in base64, and the message three times.
        const MAX_BYTES: usize = 2500;
        let reading = |Reading { flags, summary }: &Reading| v1::Reading {
            options: Some(Options::default().with(flags).into()),
            summary: summary.clone(),
        };
        let mut message = v1::Readings { readings: self.readings().iter().map(reading).collect() };
        while message.encoded_len() > MAX_BYTES {
            message.readings.pop();
        }
        Some(message).filter(|message| !message.readings.is_empty())
    }
}

impl From<Options<'_>> for ParseOptions {
    fn from(options: Options) -> Self {
        Self {
            format: options.format.map_or("", Format::name).into(),
            header: options.header,
            null: options.null.into(),
            id_column: options.id_column.into(),
            parent_column: options.parent_column.into(),
            left_column: options.left_column.into(),
            right_column: options.right_column.into(),
            children_column: options.children_column.into(),
            weight_column: options.weight_column.into(),
            rolled_up: options.rolled_up,
            name_column: options.name_column.into(),
            roots: options.roots.map_or("", Roots::name).into(),
            tree_number: options.tree_number,
            level_columns: options.level_columns.into(),
            path_separator: options.path_separator.into(),
            decimal_mark: options.decimal_mark.into(),
            encoding: options.encoding.into(),
        }
    }
}

impl<'a> TryFrom<&'a ParseOptions> for Options<'a> {
    type Error = Error;

    fn try_from(options: &'a ParseOptions) -> Result<Self, Error> {
        let given = |word: &'a str| Some(word).filter(|word| !word.is_empty());
        Ok(Self {
            format: given(&options.format).map(str::parse).transpose()?,
            header: options.header,
            null: &options.null,
            id_column: &options.id_column,
            parent_column: &options.parent_column,
            left_column: &options.left_column,
            right_column: &options.right_column,
            children_column: &options.children_column,
            weight_column: &options.weight_column,
            rolled_up: options.rolled_up,
            name_column: &options.name_column,
            roots: given(&options.roots).map(str::parse).transpose()?,
            tree_number: options.tree_number,
            level_columns: &options.level_columns,
            path_separator: &options.path_separator,
            decimal_mark: &options.decimal_mark,
            encoding: &options.encoding,
            ..Self::default()
        })
    }
}

impl Parsed {
    /// The tree in the `nodes` form.
    pub(crate) fn message(&self) -> v1::Tree {
        let node =
            |Node { id, parent, left, right }| v1::Node { id: Some(id), parent, left, right };
        v1::Tree {
            nodes: self.nodes().map(node).collect(),
            weights: self.weights.iter().copied().collect(),
            blocked: self.blocked.clone(),
            ..v1::Tree::default()
        }
    }
}

impl From<Parsed> for ParseTreeResponse {
    fn from(parsed: Parsed) -> Self {
        let map = |labels: &Labels| labels.iter().map(|(id, label)| (id, label.into())).collect();
        Self {
            summary: parsed.summary(),
            tree: Some(parsed.message()),
            labels: map(&parsed.labels),
            format: parsed.format.name().into(),
            opponent_move: parsed.opponent_move,
            notes: parsed.notes,
            names: map(&parsed.names),
            weight_decimals: Some(parsed.weight_decimals).filter(|&decimals| decimals > 0),
            columns: parsed.columns,
            added_root: parsed.added_root,
            options: None,
        }
    }
}
