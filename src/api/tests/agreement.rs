//! Checks the hand-written decoder against prost, for a property test and for the fuzzer.

use std::collections::BTreeMap;

use prost::Message;

use crate::{
    api::{
        Limits,
        question::{Description, Kind, Question},
        wire::{Decoder, Envelope},
    },
    meter::Unmetered,
    tree::Columns,
    v1::{self, batch_analyze_request::Question as Asked},
};

/// Panics unless both decoders make the same of `bytes`, as each kind of request.
/// Returns whether they are a valid batch item with a question.
pub(crate) fn check(bytes: &[u8]) -> bool {
    let decoder = Decoder { limits: &Limits::NONE, meter: &Unmetered };
    for (kind, expected) in [
        (Kind::Respond, Message::decode(bytes).map(Asked::Respond)),
        (Kind::Open, Message::decode(bytes).map(Asked::Open)),
        (Kind::Evaluate, Message::decode(bytes).map(Asked::Evaluate)),
        (Kind::Review, Message::decode(bytes).map(Asked::Review)),
    ] {
        let actual = decoder.request(kind, bytes).ok().map(as_map);
        assert_eq!(actual, expected.as_ref().ok().map(columns), "{kind:?} of {bytes:?}");
    }

    let mut item = None;
    let actual = Envelope::of(bytes).ok().zip(decoder.item(bytes, &mut item).ok().map(|()| item));
    let actual = actual.map(|(it, question)| (it.id, it.reuse_tree, question.map(as_map)));
    let expected = v1::BatchAnalyzeRequest::decode(bytes).ok();
    let expected =
        expected.as_ref().map(|it| (&*it.id, it.reuse_tree, it.question.as_ref().map(columns)));
    assert_eq!(actual, expected, "item of {bytes:?}");
    actual.is_some_and(|(.., question)| question.is_some())
}

fn as_map((mut tree, question): (Description, Question)) -> (Description, Question) {
    let mut weights = BTreeMap::new();
    weights.extend(tree.weights);
    tree.weights = weights.into_iter().collect();
    (tree, question)
}

fn columns(asked: &Asked) -> (Description<'_>, Question) {
    let mut question = Question::default();
    let tree = match asked {
        Asked::Respond(it) => {
            (question.max_moves, question.candidates) = (it.max_moves, it.candidates.clone());
            question.opponent_move = it.opponent_move;
            &it.tree
        }
        Asked::Open(it) => {
            (question.max_moves, question.candidates) = (it.max_moves, it.candidates.clone());
            (question.kind, question.include_table) = (Kind::Open, it.include_table);
            &it.tree
        }
        Asked::Evaluate(it) => {
            (question.max_moves, question.max_line) = (it.max_moves, it.max_line);
            (question.history, question.players) = (it.history.clone(), it.players);
            (question.kind, question.include_nodes) = (Kind::Evaluate, it.include_nodes);
            question.candidates = it.candidates.clone();
            &it.tree
        }
        Asked::Review(it) => {
            (question.max_moves, question.only_mistakes) = (it.max_moves, it.only_mistakes);
            (question.history, question.players) = (it.history.clone(), it.players);
            (question.first_turn, question.max_turns) = (it.first_turn, it.max_turns);
            question.kind = Kind::Review;
            &it.tree
        }
    };
    let mut description = Description::default();
    if let Some(tree) = tree {
        for node in &tree.nodes {
            description.nodes.push([node.id, node.parent, node.left, node.right]);
        }
        let edges = tree.edges.clone().unwrap_or_default();
        (description.sources, description.targets) = (edges.sources, edges.targets);
        let v1::Columns { ids, parents, weights } = tree.columns.clone().unwrap_or_default();
        description.columns = Columns { ids, parents, weights };
        description.level_order = &tree.level_order;
        description.weights = tree.weights.clone().into_iter().collect();
        description.blocked = tree.blocked.clone();
    }
    (description, question)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use prost::encoding::encode_varint;

    use super::check;

    /// What each field of a message holds, from field 1 on.
    #[derive(Clone, Copy)]
    enum Field {
        Number,
        List,
        FixedList,
        Text,
        Message(&'static [Field]),
    }
    use Field::{FixedList, List, Message, Number, Text};

    const NODE: Field = Message(&[Number; 4]);
    const COLUMNS: Field = Message(&[FixedList; 3]);
    const TREE: Field =
        Message(&[NODE, Text, Message(&[List; 2]), Message(&[Number; 2]), List, COLUMNS]);
    const RESPOND: &[Field] = &[TREE, Number, Number, List];
    const OPEN: &[Field] = &[TREE, Number, List, Number];
    const EVALUATE: &[Field] = &[TREE, List, Number, Number, Number, Number, List];
    const REVIEW: &[Field] = &[TREE, List, Number, Number, Number, Number, Number];
    const ITEM: &[Field] =
        &[Text, Message(RESPOND), Message(OPEN), Message(EVALUATE), Number, Message(REVIEW)];

    /// A number of any size, now and then padded to more bytes than it needs.
    fn number(rng: &mut Rng, value: u64, out: &mut Vec<u8>) {
        encode_varint(value, out);
        while rng.u8(..40) == 0 {
            *out.last_mut().unwrap() |= 0x80;
            out.push(0);
        }
    }

    fn any_number(rng: &mut Rng, out: &mut Vec<u8>) {
        let value = if rng.bool() { rng.u64(..6) } else { rng.u64(..) >> rng.u8(..64) };
        number(rng, value, out);
    }

    /// Fields in any order and any number of times, some of them unknown.
    fn message(rng: &mut Rng, fields: &[Field]) -> Vec<u8> {
        let mut out = Vec::new();
        let in_order = rng.bool();
        for turn in 0..rng.usize(..8) {
            let place = if in_order { turn } else { rng.usize(..=fields.len()) };
            let mut body = Vec::new();
            let kind = match fields.get(place) {
                _ if in_order && rng.u8(..4) == 0 => continue,
                Some(Number) => 0,
                Some(List) if rng.bool() => 0,
                Some(List) => {
                    (0..rng.u8(..5)).for_each(|_| any_number(rng, &mut body));
                    2
                }
                Some(FixedList) if rng.bool() => 1,
                Some(FixedList) => {
                    (0..rng.u8(..4)).for_each(|_| body.extend(rng.u64(..).to_le_bytes()));
                    2
                }
                Some(Text) => {
                    body.extend(["", "[1,2]", "é"][rng.usize(..3)].bytes());
                    2
                }
                Some(Message(fields)) => {
                    body = message(rng, fields);
                    2
                }
                None if in_order => break,
                None => [0, 1, 2, 3, 5][rng.usize(..5)],
            };
            let key = (place as u64 + 1) << 3;
            number(rng, key | kind, &mut out);
            match kind {
                0 => any_number(rng, &mut out),
                2 => number(rng, body.len() as u64, &mut out),
                3 => body = [message(rng, &[Number]), vec![key as u8 | 4]].concat(),
                _ => body = vec![rng.u8(..); if kind == 1 { 8 } else { 4 }],
            }
            out.extend(body);
        }
        out
    }

    #[test]
    fn agrees_with_prost_on_valid_damaged_and_truncated_bytes() {
        let mut rng = Rng::with_seed(1);
        let mut valid = 0;
        for round in 0..20_000 {
            let mut bytes = message(&mut rng, [ITEM, RESPOND, OPEN, EVALUATE, REVIEW][round % 5]);
            valid += usize::from(check(&bytes));
            if !bytes.is_empty() {
                check(&bytes[..rng.usize(..bytes.len())]);
                let at = rng.usize(..bytes.len());
                bytes[at] = rng.u8(..);
                check(&bytes);
            }
        }
        assert!(valid > 2_000, "only {valid} items were valid");
    }

    /// Runs of nodes as encoders write them take a quicker way, which one changed byte may leave.
    #[test]
    fn agrees_with_prost_on_lists_of_nodes_with_numbers_of_every_length() {
        use crate::v1::{Node, RespondRequest, Tree};
        let mut rng = Rng::with_seed(2);
        for _ in 0..10_000 {
            let bits = [2, 14, 28, 29, 63, 64][rng.usize(..6)];
            let mut link =
                || (rng.u8(..4) > 0).then(|| (rng.u64(..) >> rng.u8(64 - bits..64)) as i64);
            let node = |_| Node { id: link(), parent: link(), left: link(), right: link() };
            let tree = Some(Tree { nodes: (0..5).map(node).collect(), ..Default::default() });
            let request = RespondRequest { tree, opponent_move: link(), ..Default::default() };
            let mut bytes = prost::Message::encode_to_vec(&request);
            check(&bytes);
            let at = rng.usize(..bytes.len());
            bytes[at] ^= 1 << rng.u8(..8);
            check(&bytes);
        }
    }

    #[test]
    fn agrees_with_prost_on_how_deep_groups_may_nest() {
        for depth in (95..105).chain([100_000]) {
            for core in [&[][..], &[0x08, 0x01]] {
                let groups = [&vec![0x7b; depth][..], core, &vec![0x7c; depth]].concat();
                let mut nested = vec![0x0a];
                encode_varint(groups.len() as u64, &mut nested);
                nested.extend(&groups);
                check(&groups);
                check(&nested);
            }
        }
    }
}
