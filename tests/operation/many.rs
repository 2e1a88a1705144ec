//! `AnalyzeMany` is a stream in one call, under the same limits.

use tonic_types::StatusExt;

use crate::{support::server::post, *};

type Item = v1::BatchAnalyzeRequest;

fn request(items: &[Item]) -> Vec<u8> {
    let mut request = Vec::new();
    prost::encoding::message::encode_repeated(1, items, &mut request);
    request
}

async fn many(
    server: &Server,
    headers: &[(&str, &str)],
    request: &[u8],
) -> Result<Vec<v1::BatchAnalyzeResponse>, Status> {
    let frame = match headers == GZIP {
        true => raw::frame_bytes(1, &raw::gzip(request)),
        false => raw::frame_bytes(0, request),
    };
    let answer = server.raw().await.unary("AnalyzeMany", headers, frame).await?;
    assert!(answer.len() <= 4 << 20);
    Ok(v1::AnalyzeManyResponse::decode(answer).unwrap().responses)
}

fn answered(status: &Status) -> usize {
    assert_exhausted(status, "ANSWER_TOO_LARGE", "--max-answer-size");
    status.get_details_error_info().unwrap().metadata["answered"].parse().unwrap()
}

#[tokio::test]
async fn it_answers_as_a_stream_does() {
    let server = start("");
    let rng = &mut fastrand::Rng::with_seed(1);
    let items = Vec::from_iter((0..1000).map(|index| {
        let item = match rng.u8(..20) {
            0 => item(level_order("[1,1]"), 1),
            1 => Item::default(),
            2 => item(path(rng.i64(2..10_000)), 2),
            3..10 => item(None, rng.i64(0..20)),
            _ => item(path(rng.i64(2..100)), rng.i64(0..20)),
        };
        Item { id: index.to_string(), ..item }
    }));
    let expected = batch(&mut server.client().await, items.clone()).await.unwrap();
    for headers in [&[], GZIP] {
        assert_eq!(many(&server, headers, &request(&items)).await.unwrap(), expected);
    }
    assert_eq!(many(&server, &[], &[]).await.unwrap(), []);
    assert_eq!(server.metric("batch_items_total"), 3000.0);
}

#[tokio::test]
async fn answers_too_large_together_say_how_many_fit() {
    let server = start("--max-answer-size 1KiB");
    let items = vec![item(level_order(ELEVEN), 3); 100];
    let fit = answered(&many(&server, &[], &request(&items)).await.unwrap_err());
    assert_eq!(many(&server, &[], &request(&items[..fit])).await.unwrap().len(), fit);
    assert_eq!(answered(&many(&server, &[], &request(&items[..=fit])).await.unwrap_err()), fit);

    // Whatever its size, a first item fits or gets an error that does.
    let mut verdicts = std::collections::BTreeSet::new();
    for padding in 0..200 {
        let listing = v1::RespondRequest { max_moves: 85, ..respond(path(100), 1) };
        let item = Item { id: "x".repeat(padding), ..asking(Question::Respond(listing)) };
        let answers = many(&server, &[], &request(&[item])).await.unwrap();
        assert!(prost::encoding::message::encoded_len(1, &answers[0]) <= 1024);
        verdicts.insert(verdict(&answers[0]).map_err(String::from));
    }
    assert_eq!(Vec::from_iter(verdicts), [Ok((2, 99, 1)), Err("ANSWER_TOO_LARGE".into())]);
}

#[tokio::test]
async fn an_undecodable_item_fails_the_call() {
    let (server, good) = (start(""), request(&[item(level_order(ELEVEN), 3)]));
    for bad in [&[0x0a, 1, 0xff][..], &[0x0a, 9]] {
        let status = many(&server, &[], &[&good, bad].concat()).await.unwrap_err();
        assert_eq!(reason(&status), "MALFORMED_MESSAGE");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn millions_of_tiny_items_stay_in_the_budget() {
    let server = start("--memory-budget 64MiB --max-answer-size 256KiB");
    for item in [Item::default(), item(level_order("[1]"), 1)] {
        let request = request(&[item]);
        let status = many(&server, &[], &request.repeat((11 << 20) / request.len())).await;
        assert!(answered(&status.unwrap_err()) > 1000);
    }
    let json = format!(r#"{{"requests":[{}{{}}]}}"#, "{},".repeat(1_000_000));
    assert!(post(&server.address, "AnalyzeMany", &json).1.contains("ANSWER_TOO_LARGE"));
    until_budget_is_free(&server).await;
    assert!(server.memory("VmHWM") < (64 + 32) << 20);
}

#[tokio::test]
async fn a_long_call_takes_turns_and_stops_at_its_deadline() {
    let server = start("");
    let slow = asking(Question::Evaluate(evaluate(None, &[1, 999_999])));
    let hours = [request(&[item(path(1_000_000), 1)]), request(&[slow]).repeat(100_000)].concat();
    let late = many(&server, &[("grpc-timeout", "1S")], &hours).await;
    assert_eq!(late.unwrap_err().code(), Code::DeadlineExceeded);
    // Work holds its lease until it ends.
    until_budget_is_free(&server).await;

    let cores = std::thread::available_parallelism().unwrap().get();
    let long = futures_util::future::join_all((0..cores).map(|_| many(&server, &[], &hours)));
    let others = async {
        for _ in 0..5 {
            server.client().await.open(open(path(200_000))).await.unwrap();
        }
    };
    tokio::select! {
        _ = long => panic!("the long calls ended first"),
        () = others => {}
    }
}
