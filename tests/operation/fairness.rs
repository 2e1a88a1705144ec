//! No call is held up for long by another, or by itself.

use futures_util::future::join_all;

use crate::{
    faults::{SLOW_QUESTIONS, start_long_work},
    support::server::until,
    *,
};

#[tokio::test]
async fn long_batches_take_turns_with_other_callers() {
    let (server, mut streams) = (start("--memory-budget 64GiB"), Vec::new());
    for _ in 0..std::thread::available_parallelism().unwrap().get() {
        let (sender, mut receiver) = start_long_work(&server, &[]).await;
        receiver.answer().await.unwrap();
        receiver.answer().await.unwrap();
        streams.push((sender, receiver));
    }
    server.client().await.open(open(path(50_000))).await.unwrap();
    assert!(server.metric("batch_items") < (streams.len() * SLOW_QUESTIONS / 4) as f64);
}

#[tokio::test]
async fn two_searches_for_each_core_keep_no_other_from_beginning() {
    let server = start(&format!("--max-work {}", u64::MAX));
    let (connection, mut searches) = (server.raw().await, Vec::new());
    let hours = raw::frame(&work::spider(10_000, false));
    for _ in 0..2 * std::thread::available_parallelism().unwrap().get() {
        let (mut sender, receiver) = connection.call("Evaluate", &[]).await;
        sender.finish(hours.clone());
        searches.push((sender, receiver));
    }
    let turns = || server.metric(r#"wait_seconds_count{on="worker"}"#) as usize;
    until("each has been read and has begun to search", || turns() == 2 * searches.len()).await;
    let (mut sender, _receiver) = connection.call("Evaluate", &[]).await;
    sender.finish(hours);
    until("one more has begun to search", || turns() == 2 * searches.len() + 2).await;
}

#[tokio::test]
async fn a_stream_never_waits_for_memory_that_it_holds_itself() {
    let server = start("--memory-budget 16MiB --max-wait 1d");
    let sizes = [LARGE, 30_000, 30_000, LARGE, LARGE, 30_000, 30_000, LARGE];
    let items = sizes.map(|nodes| item(path(nodes), 1));
    let answers = batch(&mut server.client().await, items.into()).await.unwrap();
    assert_eq!(Vec::from_iter(answers.iter().map(verdict)), sizes.map(|it| Ok((2, it - 1, 1))));
}

/// Messages may take 2.8 MiB together. Each upload holds 1 MB when both find that they need 2 MB.
#[tokio::test]
async fn two_uploads_that_grow_do_not_wait_for_each_other() {
    let padded = |len| level_order(&format!("{ELEVEN}{}", " ".repeat(len)));
    let run = async |method, headers, first: Bytes, rest: Bytes| {
        let (server, mut calls) = (start("--memory-budget 16MiB --max-wait 1d"), Vec::new());
        for _ in 0..2 {
            let (mut sender, receiver) = server.raw().await.call(method, headers).await;
            sender.queue(first.clone());
            calls.push((sender, receiver));
        }
        until("both hold room", || server.metric("memory_used_bytes") > 1.9e6).await;
        calls.iter_mut().for_each(|(sender, _)| sender.finish(rest.clone()));
        let ended = format!("calls_total{{method=\"{method}\",code=\"OK");
        until("both are answered", || server.metric_so_far(&ended) == Some(2.0)).await;
    };
    let [short, long] = [1_000_000, 2_000_000].map(|len| raw::frame(&item(padded(len), 3)));
    run("BatchAnalyze", &[], short, long).await;
    // By Connect, with no content-length.
    let mut body = Bytes::from(respond(padded(2_000_000), 3).encode_to_vec());
    run("Respond", &[("content-type", "application/proto")], body.split_to(1_000_000), body).await;
}

/// Messages may take 90 MiB together, and a call that waits may keep 75.
#[tokio::test]
async fn an_upload_that_holds_too_much_to_wait_is_put_off_at_once() {
    let server = start("--memory-budget 512MiB --max-wait 1d");
    let _other = stall(&server.raw().await, 10 << 20, 0).await;
    until("it has its lease", || server.metric("memory_used_bytes") > 1e7).await;
    let mut padded = item(level_order(ELEVEN), 3).encode_to_vec();
    prost::encoding::bytes::encode(99, &vec![0; 76 << 20], &mut padded);
    let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
    sender.queue(raw::frame_bytes(0, &padded));
    sender.queue(raw::prefix(0, 85 << 20));
    let (answers, end) = receiver.drain().await;
    assert_eq!((answers, &*reason(&end.unwrap_err())), (1, "OVERLOADED"));
}

#[tokio::test]
async fn small_calls_pass_a_large_one_that_waits_and_it_gets_its_turn() {
    let server = start("--memory-budget 16MiB --max-wait 1d");
    let hog = hog(&server).await;
    let large = waiting_call(&server).await;

    let mut client = server.client().await;
    client.respond(respond(path(2000), 1)).await.unwrap();
    let answers = batch(&mut client, vec![item(level_order(ELEVEN), 3); 1000]).await.unwrap();
    assert!(answers.len() == 1000 && answers.iter().all(|it| verdict(it) == Ok((1, 8, 3))));
    assert_eq!(server.metric(WAITING), 1.0);
    drop(hog);
    large.await.unwrap();
}

#[tokio::test]
async fn uploads_that_wait_hold_up_no_other_call_on_their_connection() {
    let server = start("--memory-budget 256MiB --max-wait 1d");
    let (connection, frame) = (server.raw().await, raw::frame(&respond(path(20_000), 1)));
    let _uploads = join_all((0..9).map(|_| stall(&connection, 40 << 20, 2 << 20))).await;
    until("all but one wait", || server.metric(WAITING) == 8.0).await;
    for answer in join_all((0..50).map(|_| connection.unary("Respond", &[], frame.clone()))).await {
        assert_eq!(best(answer.unwrap()), (2, 19_999, 1));
    }
}
