//! The only protobuf written by hand: requests are decoded here, and `short` encodes a few answers.
//!
//! prost would make a 64-byte struct of every node, even of an empty one of two bytes, and could not
//! be stopped on the way. This counts first, asks for the memory, and fills columns. It accepts and
//! refuses the same bytes as prost, which `tests/agreement.rs` checks.

mod field;
mod nodes;
mod reader;
pub(crate) mod short;

use self::{
    field::{columns, edges, evaluate, item, many, open, respond, review, tree},
    nodes::MOST_TINY_NODES,
    reader::{Key, Reader, SIZED},
};
use super::{
    Limits,
    question::{Description, Kind, Question},
};
use crate::{
    error::Error,
    meter::{Meter, Unmetered, make_room},
};

/// The fields of a `BatchAnalyzeRequest` but for its question, which can be read with no memory.
#[derive(Debug, Default)]
pub(super) struct Envelope<'a> {
    pub(super) id: &'a str,
    pub(super) reuse_tree: bool,
}

impl<'a> Envelope<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Result<Self, Error> {
        let (mut envelope, mut reader) = (Self::default(), Reader::new(bytes));
        while let Some(key) = reader.key()? {
            match key.field {
                item::ID => envelope.id = reader.text(key)?,
                item::REUSE_TREE => envelope.reuse_tree = reader.number(key)? != 0,
                _ => reader.skip(key)?,
            }
        }
        Ok(envelope)
    }
}

/// The id of a `BatchAnalyzeRequest`, and which question it asks.
pub(crate) fn id_and_kind(bytes: &[u8]) -> Result<(&str, Option<Kind>), Error> {
    let (mut kind, mut reader) = (None, Reader::new(bytes));
    while let Some(key) = reader.key()? {
        kind = kind_of(key).or(kind);
        reader.skip(key)?;
    }
    Ok((Envelope::of(bytes)?.id, kind))
}

/// The question that this field of a `BatchAnalyzeRequest` holds, if any.
fn kind_of(key: Key) -> Option<Kind> {
    match key.field {
        item::RESPOND => Some(Kind::Respond),
        item::OPEN => Some(Kind::Open),
        item::EVALUATE => Some(Kind::Evaluate),
        item::REVIEW => Some(Kind::Review),
        _ => None,
    }
}

/// The item of an `AnalyzeManyRequest` that is next from `at` on, as a range of `bytes`.
pub(crate) fn next_item(bytes: &[u8], at: usize) -> Result<Option<std::ops::Range<usize>>, Error> {
    let mut reader = Reader::new(bytes).from(at);
    while let Some(key) = reader.key()? {
        if key.field == many::REQUESTS {
            return reader.nested(key).map(|item| Some(item.at..item.end));
        }
        reader.skip(key)?;
    }
    Ok(None)
}

pub(super) struct Decoder<'a> {
    pub(super) limits: &'a Limits,
    pub(super) meter: &'a dyn Meter,
}

impl Decoder<'_> {
    pub(super) const UNLIMITED: Self = Self { limits: &Limits::NONE, meter: &Unmetered };

    pub(super) fn request<'a>(
        &self,
        kind: Kind,
        bytes: &'a [u8],
    ) -> Result<(Description<'a>, Question), Error> {
        let mut request = (Description::default(), Question { kind, ..Question::default() });
        self.question(Reader::new(bytes), &mut request)?;
        Ok(request)
    }

    /// Reads the question in a `BatchAnalyzeRequest` into `item`, which is too large to move cheaply.
    pub(super) fn item<'a>(
        &self,
        bytes: &'a [u8],
        item: &mut Option<(Description<'a>, Question)>,
    ) -> Result<(), Error> {
        let mut reader = Reader::new(bytes);
        while let Some(key) = reader.key()? {
            let Some(kind) = kind_of(key) else {
                reader.skip(key)?;
                continue;
            };
            // The same member of a oneof merges; another replaces it.
            if item.as_ref().is_some_and(|(_, question)| question.kind != kind) {
                *item = None;
            }
            let blank = || (Description::default(), Question { kind, ..Question::default() });
            self.question(reader.nested(key)?, item.get_or_insert_with(blank))?;
        }
        Ok(())
    }

    fn question<'a>(
        &self,
        mut reader: Reader<'a>,
        (tree, question): &mut (Description<'a>, Question),
    ) -> Result<(), Error> {
        use Kind::{Evaluate, Open, Respond, Review};
        while let Some(key) = reader.key()? {
            match (question.kind, key.field) {
                (Respond, respond::TREE)
                | (Open, open::TREE)
                | (Evaluate, evaluate::TREE)
                | (Review, review::TREE) => self.tree(reader.nested(key)?, tree)?,
                (Respond, respond::OPPONENT_MOVE) => {
                    question.opponent_move = Some(reader.number(key)? as i64)
                }
                (Respond, respond::MAX_MOVES)
                | (Open, open::MAX_MOVES)
                | (Evaluate, evaluate::MAX_MOVES)
                | (Review, review::MAX_MOVES) => question.max_moves = reader.number(key)? as u32,
                (Respond, respond::CANDIDATES)
                | (Open, open::CANDIDATES)
                | (Evaluate, evaluate::CANDIDATES) => {
                    self.list(&mut reader, key, &mut question.candidates)?
                }
                (Open, open::INCLUDE_TABLE) => question.include_table = reader.number(key)? != 0,
                (Evaluate, evaluate::HISTORY) | (Review, review::HISTORY) => {
                    self.list(&mut reader, key, &mut question.history)?
                }
                (Evaluate, evaluate::MAX_LINE) => question.max_line = reader.number(key)? as u32,
                (Evaluate, evaluate::PLAYERS) | (Review, review::PLAYERS) => {
                    question.players = Some(reader.number(key)? as u32)
                }
                (Evaluate, evaluate::INCLUDE_NODES) => {
                    question.include_nodes = reader.number(key)? != 0
                }
                (Review, review::ONLY_MISTAKES) => {
                    question.only_mistakes = reader.number(key)? != 0
                }
                (Review, review::FIRST_TURN) => question.first_turn = reader.number(key)? as u32,
                (Review, review::MAX_TURNS) => question.max_turns = reader.number(key)? as u32,
                _ => reader.skip(key)?,
            }
        }
        Ok(())
    }

    fn tree<'a>(&self, mut reader: Reader<'a>, tree: &mut Description<'a>) -> Result<(), Error> {
        let mut tiny = [[0; 4]; MOST_TINY_NODES];
        let tiny = reader.read_tiny_nodes(&mut tiny);
        let (mut counter, mut nodes) = (reader, tiny.len());
        loop {
            nodes += counter.usual_nodes(|_, _| Some(()));
            let Some(key) = counter.key()? else { break };
            counter.skip(key)?;
            nodes += usize::from(key.field == tree::NODES);
        }
        self.limits.check_nodes(tree.nodes.len() + nodes)?;
        self.meter.spend(nodes)?;
        tree.nodes.reserve(nodes, self.meter)?;
        tree.nodes.extend(tiny);

        let mut is_usual = nodes > tiny.len();
        loop {
            is_usual = is_usual && reader.read_usual_nodes(&mut tree.nodes);
            let Some(key) = reader.key()? else { return Ok(()) };
            match key.field {
                tree::NODES => tree.nodes.push(reader.nested(key)?.numbers()?),
                tree::LEVEL_ORDER => tree.level_order = reader.text(key)?,
                tree::EDGES => self.edges(reader.nested(key)?, tree)?,
                tree::COLUMNS => self.columns(reader.nested(key)?, tree)?,
                tree::WEIGHTS => {
                    let [id, weight] = reader.nested(key)?.numbers()?;
                    make_room(&mut tree.weights, 1, self.meter)?;
                    tree.weights.push((id.unwrap_or(0), weight.unwrap_or(0)));
                }
                tree::BLOCKED => self.list(&mut reader, key, &mut tree.blocked)?,
                _ => reader.skip(key)?,
            }
        }
    }

    fn edges(&self, mut reader: Reader, tree: &mut Description) -> Result<(), Error> {
        while let Some(key) = reader.key()? {
            let ends = match key.field {
                edges::SOURCES => &mut tree.sources,
                edges::TARGETS => &mut tree.targets,
                _ => {
                    reader.skip(key)?;
                    continue;
                }
            };
            self.limits.check_nodes(ends.len() + reader.count(key)? + 1)?;
            self.list(&mut reader, key, ends)?;
        }
        Ok(())
    }

    fn columns(&self, mut reader: Reader, tree: &mut Description) -> Result<(), Error> {
        while let Some(key) = reader.key()? {
            let column = match key.field {
                columns::IDS => &mut tree.columns.ids,
                columns::PARENTS => &mut tree.columns.parents,
                columns::WEIGHTS => &mut tree.columns.weights,
                _ => {
                    reader.skip(key)?;
                    continue;
                }
            };
            let numbers = reader.fixed(key)?;
            self.limits.check_nodes(column.len() + numbers.len())?;
            self.meter.spend(numbers.len())?;
            make_room(column, numbers.len(), self.meter)?;
            column.extend(numbers.iter().map(|&bytes| i64::from_le_bytes(bytes)));
        }
        Ok(())
    }

    /// A repeated int64, packed or not.
    fn list(&self, reader: &mut Reader, key: Key, list: &mut Vec<i64>) -> Result<(), Error> {
        make_room(list, reader.count(key)?, self.meter)?;
        if key.kind != SIZED {
            list.push(reader.number(key)? as i64);
            return Ok(());
        }
        let mut packed = reader.nested(key)?;
        while packed.at < packed.end {
            list.push(packed.varint()? as i64);
        }
        Ok(())
    }
}
