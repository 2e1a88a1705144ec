//! Starting and stopping.

use tonic_health::pb::{HealthCheckRequest, health_check_response, health_client::HealthClient};

use crate::{
    support::server::{http, treegame, until},
    *,
};

#[tokio::test]
async fn no_arguments_serve_and_variables_stand_for_flags() {
    let variables = [("TREEGAME_LISTEN", "127.0.0.1:0"), ("TREEGAME_MEMORY_BUDGET", "32MiB")];
    let mut server = spawn(treegame().envs(variables));
    assert!(server.greeting.contains(&format!("{} treegame.v1.", server.address)));
    assert_eq!(server.metric("memory_budget_bytes"), f64::from(32 << 20));
    ask(&server).await.unwrap();
    server.signal("INT");
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn a_port_in_use_is_one_clear_line() {
    let server = start("");
    let errors = refusal_to_start(&["--listen", &server.address]).await;
    assert_eq!(errors.lines().count(), 1, "{errors}");
    assert!([&server.address, "in use", "--listen"].iter().all(|words| errors.contains(words)));
}

#[tokio::test]
async fn health_turns_first_and_calls_are_served_through_the_delay() {
    use health_check_response::ServingStatus::{NotServing, Serving};
    let mut server = start("--drain-delay 1d");
    let mut health = HealthClient::new(server.channel().await);
    let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), Serving);
    server.signal("TERM");
    assert_eq!(watch.message().await.unwrap().unwrap().status(), NotServing);
    assert_eq!(http(&server.address, "GET /healthz", &[], b"").0, 503);
    ask(&server).await.unwrap();

    server.signal("TERM");
    assert!(!server.exit().await.success(), "a second signal cuts the drain short");
}

#[tokio::test]
async fn accepted_work_is_answered_and_open_streams_end_unavailable() {
    let mut server = start("--drain-timeout 1d");
    let mut health = HealthClient::new(server.channel().await);
    let _watch = health.watch(HealthCheckRequest::default()).await.unwrap();
    let connection = server.raw().await;
    let _reflection = connection.call_path(REFLECTION, &[]).await;
    let mut frame = raw::frame(&respond(path(100_000), 1));
    let (mut unary, mut unary_answer) = connection.call("Respond", &[]).await;
    unary.queue(frame.split_to(1000));
    let (mut stream, mut answers) = connection.call("BatchAnalyze", &[]).await;
    stream.queue(raw::frame(&item(level_order(ELEVEN), 3)));
    answers.answer().await.unwrap();

    server.signal("TERM");
    let status = answers.answer().await.unwrap_err();
    assert_eq!((status.code(), &*reason(&status)), (Code::Unavailable, "SHUTTING_DOWN"));
    assert!(std::net::TcpStream::connect(&server.address).is_err());
    unary.finish(frame);
    assert_eq!(best(unary_answer.next().await.unwrap().unwrap()), (2, 99_999, 1));
    assert!(server.exit().await.success());
}

/// Each stream has far more to answer than its caller has read when the signal comes.
#[tokio::test]
async fn no_stream_ends_ok_with_an_answer_missing() {
    const ITEMS: usize = 100_000;
    let mut server = start("--drain-timeout 1d");
    let slow = asking(Question::Evaluate(evaluate(None, &[1, 200])));
    let slow = v1::BatchAnalyzeRequest { id: "x".repeat(100), ..slow };
    let items = Bytes::from(raw::frame(&slow).repeat(ITEMS));
    let mut streams = Vec::new();
    for _ in 0..4 {
        let (mut sender, mut receiver) = server.raw().await.call("BatchAnalyze", &[]).await;
        sender.queue(raw::frame(&item(path(200), 1)));
        sender.finish(items.clone());
        receiver.next().await.unwrap();
        streams.push(receiver);
    }
    // Until they are read again, the streams cannot get further than their windows.
    server.signal("TERM");
    until("it stops listening", || std::net::TcpStream::connect(&server.address).is_err()).await;
    for mut stream in streams {
        let mut index = 0;
        let status = loop {
            index += 1;
            match stream.answer().await {
                Ok(answer) => assert_eq!(answer.expect("it must not end OK").index, Some(index)),
                Err(status) => break status,
            }
        };
        assert_eq!(reason(&status), "SHUTTING_DOWN");
    }
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn a_stalled_caller_holds_the_exit_no_longer_than_the_timeout() {
    let mut server = start("--drain-timeout 100ms");
    let (_sender, mut receiver) = stall(&server.raw().await, 100_000, 10).await;
    until("the call is accepted", || server.metric("memory_used_bytes") > 0.0).await;
    server.signal("TERM");
    assert!(server.exit().await.success());
    assert_eq!(receiver.next().await.unwrap_err().code(), Code::Unavailable);
}

/// A proxy for one connection, which carries the server's bytes at 1 MB a second.
async fn slow_link(server: &Server) -> String {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut far = tokio::net::TcpStream::connect(&server.address).await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        let (mut near, _) = listener.accept().await.unwrap();
        let ((mut asked, mut told), (mut answered, mut heard)) = (near.split(), far.split());
        let slowly = async {
            let mut bytes = vec![0; 25_000];
            while let len @ 1.. = answered.read(&mut bytes).await? {
                tokio::time::sleep(Duration::from_micros(len as u64)).await;
                told.write_all(&bytes[..len]).await?;
            }
            told.shutdown().await
        };
        _ = tokio::try_join!(tokio::io::copy(&mut asked, &mut heard), slowly);
    });
    address
}

#[tokio::test]
async fn an_answer_that_is_crossing_a_slow_link_arrives() {
    let mut server = start("");
    let endpoint =
        tonic::transport::Endpoint::from_shared(format!("http://{}", slow_link(&server).await));
    let mut client = Client::new(endpoint.unwrap().connect().await.unwrap());
    let listing = v1::RespondRequest { max_moves: 200_000, ..respond(path(200_000), 1) };
    let stop = async {
        until("it is answered", || server.metric("tree_nodes_count") == 1.0).await;
        server.signal("TERM");
    };
    let (answer, ()) = tokio::join!(client.respond(listing), stop);
    assert_eq!(answer.unwrap().get_ref().moves.len(), 199_999);
    drop(client);
    assert!(server.exit().await.success());
}
