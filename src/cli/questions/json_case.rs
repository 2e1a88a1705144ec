//! A LeetCode case as `check` and `generate` write it: `{"root":[1,2,3],"n":3,"x":1}`.

use serde_json::{Map, Value};

use super::malformed;
use crate::{
    api::json::integer,
    error::{Error, Reason, quote},
    v1::{OpenRequest, RespondRequest, Tree, batch_analyze_request::Question},
};

/// Asks for the reply to `x`, or without one for the opening.
pub(super) fn read(case: &Map<String, Value>, line: usize) -> Result<Question, Error> {
    let is_known = |key: &str| matches!(key, "root" | "n" | "x" | "id");
    if let Some((key, _)) = case.iter().find(|(key, value)| !is_known(key) && !value.is_null()) {
        let key = quote(key);
        return Err(malformed(format!("line {line}: a case has root, n, x and id, but no {key}")));
    }
    if case.get("id").is_some_and(|id| !id.is_string() && !id.is_null()) {
        return Err(malformed(format!("line {line}: id must be a string")));
    }
    let number = |key| {
        let refusal = || malformed(format!("line {line}: {key} must be an integer"));
        let given = case.get(key).filter(|value| !value.is_null());
        given.map(|value| whole(value).ok_or_else(refusal)).transpose()
    };
    let level_order = match &case["root"] {
        Value::Array(entries) => {
            let plain = |entry: &Value| whole(entry).map_or_else(|| entry.clone(), Value::from);
            Value::from_iter(entries.iter().map(plain)).to_string()
        }
        Value::String(text) => text.clone(),
        _ => return Err(malformed(format!("line {line}: root must be a list such as [1,2,3]"))),
    };
    let nodes = level_order.split(',').filter(|it| it.contains(char::is_numeric)).count();
    if let Some(n) = number("n")?.filter(|&n| n != nodes as i64) {
        let message = format!("line {line}: n is {n}, but the tree has {nodes} nodes");
        return Err(Error::new(Reason::UnreadableTree, "", message));
    }
    let tree = Some(Tree { level_order, ..Tree::default() });
    Ok(match number("x")? {
        None => Question::Open(OpenRequest { tree, ..OpenRequest::default() }),
        opponent_move => {
            Question::Respond(RespondRequest { tree, opponent_move, ..RespondRequest::default() })
        }
    })
}

fn whole(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => integer::from_text(text),
        _ => value.as_i64().or_else(|| integer::from_float(value.as_f64()?)),
    }
}
