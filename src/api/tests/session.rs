//! What a stream remembers between its items.

use prost::Message;

use crate::{
    api::{Limits, Session},
    error::Error,
    meter::{Meter, Unmetered},
    v1::{BatchAnalyzeRequest, batch_analyze_response::Answer},
};

/// Stops work for lack of memory, as the server's meter does before it runs the work again.
struct Short;

impl Meter for Short {
    fn reserve(&self, _: usize) -> Result<(), Error> {
        Err(Error::interruption())
    }

    fn spend(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }
}

#[test]
fn a_question_that_must_wait_for_memory_finds_the_tree_again() {
    let mut session = Session::default();
    let mut is_answered = |json: &str, meter: &dyn Meter| {
        let item = serde_json::from_str::<BatchAnalyzeRequest>(json).unwrap().encode_to_vec();
        let response = session.try_answer(&item, 0, &Limits::NONE, meter);
        response.is_ok_and(|it| matches!(it.answer, Some(Answer::Open(_))))
    };
    let reuse = r#"{"reuseTree":true,"open":{"candidates":[1]}}"#;
    assert!(is_answered(r#"{"open":{"tree":{"levelOrder":"[1,2]"}}}"#, &Unmetered));
    assert!(!is_answered(reuse, &Short));
    assert!(is_answered(reuse, &Unmetered));
}
