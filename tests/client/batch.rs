//! `BatchAnalyze`.

use fastrand::Rng;
use treegame::v1::{self, batch_analyze_request::Question};

use crate::{
    Target,
    support::{trees::Shape, *},
};

#[tokio::test]
async fn answers_keep_their_order_however_long_each_takes() {
    let (target, rng) = (Target::new(), &mut Rng::with_seed(3));
    let mut client = target.client().await;
    assert_eq!(batch(&mut client, Vec::new()).await.unwrap(), []);

    let (mut items, mut expected, mut nodes) = (Vec::new(), Vec::new(), 0);
    for index in 0..3000 {
        let tree = (index == 0 || rng.bool()).then(|| {
            nodes = if rng.u8(..50) == 0 { rng.i64(5000..50_000) } else { rng.i64(10..100) };
            Shape::path(nodes as usize).edges(rng)
        });
        let opponent = rng.i64(1..5);
        items.push(v1::BatchAnalyzeRequest { id: format!("#{index}"), ..item(tree, opponent) });
        expected.push((opponent + 1, nodes - opponent, opponent));
    }
    let answers = batch(&mut client, items).await.unwrap();
    assert_eq!(answers.len(), expected.len());
    for ((index, answer), expected) in (0..).zip(&answers).zip(expected) {
        assert_eq!((answer.index, &answer.id), (Some(index), &format!("#{index}")));
        assert_eq!(verdict(answer), Ok(expected));
    }
}

#[tokio::test]
async fn a_caller_may_wait_for_each_answer_and_a_bad_item_fails_alone() {
    let target = Target::new();
    let (mut sender, mut receiver) = target.raw().await.call("BatchAnalyze", &[]).await;
    let with_tree = |text, opponent| raw::frame(&item(level_order(text), opponent));
    let reuse = raw::frame(&item(None, 3));
    let both = v1::BatchAnalyzeRequest { reuse_tree: true, ..item(level_order(ELEVEN), 3) };
    let neither = Some(Question::Open(open(None)));
    let neither = v1::BatchAnalyzeRequest { question: neither, ..Default::default() };
    let steps = [
        (reuse.clone(), Err("NO_TREE_TO_REUSE")),
        (with_tree(ELEVEN, 3), Ok((1, 8, 3))),
        (reuse.clone(), Ok((1, 8, 3))),
        // A valid tree is remembered even if its question fails.
        (with_tree("[1,2,3]", 9), Err("UNKNOWN_MOVE")),
        (reuse.clone(), Ok((1, 2, 1))),
        (raw::frame(&item(None, 9)), Err("UNKNOWN_MOVE")),
        (reuse.clone(), Ok((1, 2, 1))),
    ];
    // After each of these, no answer may be about the tree before it.
    let forgetting = [
        (with_tree("[1,1]", 1), "DUPLICATE_ID"),
        (raw::frame_bytes(0, &[0xff; 3]), "MALFORMED_MESSAGE"),
        (raw::frame_bytes(0, &[]), "MISSING_QUESTION"),
        (raw::frame(&both), "CONFLICTING_OPTIONS"),
        (raw::frame(&neither), "MISSING_TREE"),
    ];
    let forgetting = forgetting.into_iter().flat_map(|(bad, reason)| {
        let after = (reuse.clone(), Err("NO_TREE_TO_REUSE"));
        [(with_tree(ELEVEN, 3), Ok((1, 8, 3))), (bad, Err(reason)), after]
    });
    for (index, (frame, expected)) in (0..).zip(steps.into_iter().chain(forgetting)) {
        sender.queue(frame);
        let answer = receiver.answer().await.unwrap().unwrap();
        assert_eq!((answer.index, verdict(&answer)), (Some(index), expected));
    }
    sender.finish(Default::default());
    assert_eq!(receiver.answer().await.unwrap(), None);
}

#[tokio::test]
async fn a_stream_cut_inside_a_message_answers_the_rest_and_does_not_end_ok() {
    let target = Target::new();
    let (mut sender, mut receiver) = target.raw().await.call("BatchAnalyze", &[]).await;
    let frame = raw::frame(&item(level_order(ELEVEN), 3));
    sender.finish([&frame[..], &frame[..9]].concat().into());
    assert_eq!(verdict(&receiver.answer().await.unwrap().unwrap()), Ok((1, 8, 3)));
    assert_eq!(reason(&receiver.answer().await.unwrap_err()), "MALFORMED_MESSAGE");
}
