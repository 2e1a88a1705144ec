//! `Server::service()`, in the tonic server of `examples/mount.rs`.

use http_body_util::{BodyExt, StreamBody};
use tokio::net::TcpListener;
use tonic::{
    body::Body,
    transport::{Endpoint, server::TcpIncoming},
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::*;

#[path = "../../examples/mount.rs"]
#[allow(dead_code, reason = "the example's main")]
mod example;

const TOKEN: (&str, &str) = ("authorization", "Bearer secret");

/// Serves on a runtime of its own, whose end at the time limit closes every connection.
fn host<F: Future>(serve: impl FnOnce(TcpListener) -> F + Send + 'static) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            _ = tokio::time::timeout(TIME_LIMIT, serve(listener.try_into().unwrap())).await;
        });
    });
    address
}

fn mount() -> String {
    host(|listener| example::serve(listener, "secret".into()))
}

#[tokio::test]
async fn it_answers_beside_another_service_behind_a_token_and_under_a_layer() {
    let channel = Endpoint::from_shared(format!("http://{}", mount())).unwrap().connect_lazy();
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
    let connection = Connection::open(&mount()).await;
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
    let connection = Connection::open(&mount()).await;
    faults::flush_behind_a_slow_tree(connection.call("BatchAnalyze", &[TOKEN]).await, 50_000).await;
}

#[tokio::test]
async fn a_layer_may_collect_a_long_answer() {
    use tower::ServiceExt;
    let listing = v1::RespondRequest { max_moves: 20_000, ..respond(path(20_000), 1) };
    let request = http::Request::post("/treegame.v1.TreeGameService/Respond")
        .header("content-type", "application/grpc")
        .body(Body::new(http_body_util::Full::new(raw::frame(&listing))));
    let game = treegame::Server::new(["--idle-timeout", "1m"]).unwrap();
    let Ok(response) = game.service().oneshot(request.unwrap()).await;
    let answer = response.into_body().collect().await.unwrap().to_bytes().slice(5..);
    assert_eq!(v1::RespondResponse::decode(answer).unwrap().moves.len(), 19_999);
}

#[tokio::test]
async fn an_error_that_a_layer_puts_in_a_request_reaches_the_caller_as_it_is() {
    use futures_util::{StreamExt, stream};
    let quota = tower::util::MapRequestLayer::new(|request: http::Request<Body>| {
        let refusal = stream::iter([Err(Status::permission_denied("over quota"))]);
        request.map(|body| Body::new(StreamBody::new(body.into_stream().take(1).chain(refusal))))
    });
    let address = host(async |listener| {
        let game = treegame::Server::new(["--memory-budget", "16MiB"]).unwrap();
        let server = game.builder().layer(quota).add_service(game.service());
        server.serve_with_incoming(TcpIncoming::from(listener)).await
    });
    let connection = Connection::open(&address).await;
    for (method, expected) in [("Respond", 0), ("BatchAnalyze", 1)] {
        let (mut sender, mut receiver) = connection.call(method, &[]).await;
        sender.queue(raw::frame(&item(level_order(ELEVEN), 3)));
        let (answers, end) = receiver.drain().await;
        let status = end.unwrap_err();
        assert_eq!(
            (answers, status.code(), status.message()),
            (expected, Code::PermissionDenied, "over quota")
        );
    }
}
