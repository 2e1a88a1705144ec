//! A LeetCode case as `check` and `generate` write it: `{"root":[1,2,3],"n":3,"x":1}`.

use serde_json::value::RawValue;

use super::{keys::Keys, malformed};
use crate::{
    api::json::{self, integer},
    error::{Error, Reason, quote},
    v1::{OpenRequest, RespondRequest, Tree, batch_analyze_request::Question},
};

/// Asks for the reply to `x`, or without one for the opening.
pub(super) fn read(case: &Keys, own_keys: &[String], line: usize) -> Result<Question, Error> {
    let is_known =
        |key: &str| matches!(key, "root" | "n" | "x" | "id") || own_keys.iter().any(|it| it == key);
    if let Some((key, _)) = case.iter().find(|&(key, value)| !is_known(key) && value != "null") {
        return Err(malformed(format!(
            "line {line}: a case has root, n, x and id, but no {}; name a key of your own in --keep",
            quote(key)
        )));
    }
    let number = |key| {
        let refusal = || malformed(format!("line {line}: {key} must be an integer"));
        case.get(key).map(|value| integer::from_json(value).ok_or_else(refusal)).transpose()
    };
    let Some(level_order) = case.get("root").and_then(level_order) else {
        return Err(malformed(format!("line {line}: root must be a list such as [1,2,3]")));
    };
    if let Some(n) = number("n")? {
        let entries = level_order.as_bytes().split(|&byte| byte == b',');
        let nodes = entries.filter(|entry| entry.iter().any(u8::is_ascii_digit)).count();
        if n != nodes as i64 {
            let message = format!("line {line}: n is {n}, but the tree has {nodes} nodes");
            return Err(Error::new(Reason::UnreadableTree, "", message));
        }
    }
    Ok(question(level_order, number("x")?))
}

pub(super) fn question(level_order: String, x: Option<i64>) -> Question {
    let tree = Some(Tree { level_order, ..Tree::default() });
    match x {
        None => Question::Open(OpenRequest { tree, ..OpenRequest::default() }),
        opponent_move => {
            Question::Respond(RespondRequest { tree, opponent_move, ..RespondRequest::default() })
        }
    }
}

/// A list is in LeetCode's notation already, unless it has entries such as `5.0` or `"5"`.
fn level_order(root: &str) -> Option<String> {
    if !root.starts_with('[') {
        return json::text(root).map(String::from);
    }
    // A fold with no early exit compiles to vector instructions.
    if !root.bytes().fold(false, |found, byte| found | matches!(byte, b'.' | b'e' | b'E' | b'"')) {
        return Some(root.into());
    }
    let plain = |entry: &RawValue| match integer::from_json(entry.get()) {
        Some(id) => id.to_string(),
        None => entry.get().into(),
    };
    let entries: Vec<&RawValue> = serde_json::from_str(root).ok()?;
    Some(format!("[{}]", Vec::from_iter(entries.into_iter().map(plain)).join(",")))
}
