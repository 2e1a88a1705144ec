//! `Server::service()`, in the tonic server of `examples/mount.rs`.

use tonic::transport::Endpoint;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::*;

#[path = "../../examples/mount.rs"]
#[allow(dead_code, reason = "the example's main")]
mod example;

const TOKEN: (&str, &str) = ("authorization", "Bearer secret");

async fn start() -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(example::serve(listener, "secret".into()));
    address
}

#[tokio::test]
async fn it_answers_beside_another_service_behind_a_token_and_under_a_layer() {
    let channel =
        Endpoint::from_shared(format!("http://{}", start().await)).unwrap().connect_lazy();
    HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await.unwrap();

    let (mut client, question) = (Client::new(channel), respond(level_order(ELEVEN), 3));
    assert_eq!(client.respond(question.clone()).await.unwrap_err().code(), Code::Unauthenticated);
    let mut request = tonic::Request::new(question);
    request.metadata_mut().insert(TOKEN.0, TOKEN.1.parse().unwrap());
    let answer = client.respond(request).await.unwrap();
    assert_eq!(answer.metadata().get("server").unwrap(), "arcade");
    assert_eq!(rating(&answer.get_ref().best.unwrap()), (1, 8, 3));
}

#[tokio::test]
async fn it_has_its_own_limits_and_reasons_in_place_of_tonics() {
    let connection = Connection::open(&start().await).await;
    let large = respond(path(1_000_000), 1).encode_to_vec();
    assert!(large.len() > 4 << 20);
    for frame in [raw::frame_bytes(0, &large), raw::frame_bytes(1, &raw::gzip(&large))] {
        let answer = connection.unary("Respond", &[TOKEN, GZIP[0]], frame).await;
        assert_eq!(best(answer.unwrap()), (2, 999_999, 1));
    }

    let small = raw::frame(&respond(level_order(ELEVEN), 3));
    for (method, header, body, expected) in [
        ("Respond", GZIP[0], raw::prefix(0, 300 << 20), "MESSAGE_TOO_LARGE"),
        ("Respond", GZIP[0], raw::prefix(0, 250 << 20), "EXCEEDS_MEMORY_BUDGET"),
        ("Respond", GZIP[0], small.slice(..9), "MALFORMED_MESSAGE"),
        ("Respond", GZIP[0], small.repeat(2).into(), "MALFORMED_MESSAGE"),
        ("Respond", GZIP[0], Bytes::new(), "MALFORMED_MESSAGE"),
        ("Respond", GZIP[0], raw::frame_bytes(7, &[]), "MALFORMED_MESSAGE"),
        ("Respond", GZIP[0], raw::frame(&respond(level_order(ELEVEN), 12)), "UNKNOWN_MOVE"),
        ("Respond", ("grpc-encoding", "br"), small.clone(), "UNSUPPORTED"),
        ("Invented", GZIP[0], small.clone(), "UNSUPPORTED"),
    ] {
        let status = connection.unary(method, &[TOKEN, header], body).await.unwrap_err();
        assert_eq!(reason(&status), expected, "{status}");
    }

    let headers = [TOKEN, ("grpc-timeout", "500m")];
    let (_sender, mut receiver) = connection.call("BatchAnalyze", &headers).await;
    assert_eq!(reason(&receiver.next().await.unwrap_err()), "DEADLINE_EXCEEDED");
}

#[tokio::test]
async fn a_long_stream_of_tiny_questions_flushed_one_by_one_is_answered() {
    let connection = Connection::open(&start().await).await;
    faults::flush_behind_a_slow_tree(connection.call("BatchAnalyze", &[TOKEN]).await, 100_000)
        .await;
}
