//! What the server shows of itself: metrics, logs and the admin port. Also gzip.

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    time::timeout,
};
use tonic::{codec::CompressionEncoding::Gzip, transport::Endpoint};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{
    support::server::{http, treegame, until},
    *,
};

#[tokio::test]
async fn metrics_count_calls_items_trees_and_refusals_under_bounded_labels() {
    let server = start("");
    let mut client = server.client().await;
    ask(&server).await.unwrap();
    client.open(open(level_order("[1,1]"))).await.unwrap_err();
    batch(&mut client, vec![item(path(500), 1), item(None, 2), item(None, 0)]).await.unwrap();
    for name in ["Invented1", "Invented2"] {
        server.raw().await.unary(name, &[], raw::prefix(0, 0)).await.unwrap_err();
        http(&server.address, &format!("GET /{name}"), &[], b"");
    }
    until_budget_is_free(&server).await;
    for (series, expected) in [
        (r#"calls_total{method="Respond",code="OK"}"#, 1.0),
        (r#"calls_total{method="Open",code="INVALID_ARGUMENT"}"#, 1.0),
        (r#"calls_total{method="BatchAnalyze",code="OK"}"#, 1.0),
        (r#"calls_total{method="unknown",code="UNIMPLEMENTED"}"#, 2.0),
        (r#"call_duration_seconds_count{method="Respond"}"#, 1.0),
        (r#"refusals_total{reason="DUPLICATE_ID"}"#, 1.0),
        (r#"refusals_total{reason="UNKNOWN_MOVE"}"#, 1.0),
        ("batch_items_total", 3.0),
        ("tree_nodes_count", 2.0),
        ("tree_nodes_sum", 511.0),
        (r#"tree_nodes_bucket{le="+Inf"}"#, 2.0),
    ] {
        assert_eq!(server.metric(series), expected, "{series}");
    }
    let (_, page) = http(&server.address, "GET /metrics", &[], b"");
    assert!(!page.contains("Invented"));
    for name in page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
        assert!(include_str!("../../docs/operations.md").contains(name), "{name} is undocumented");
    }
}

#[test]
fn every_flag_has_a_variable_and_a_line_in_the_manual() {
    let help = treegame().args(["serve", "--help"]).output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let flags = help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    assert!(flags.clone().count() > 15, "{help}");
    for flag in flags {
        assert!(help.contains(&format!("TREEGAME_{}=", flag.to_uppercase().replace('-', "_"))));
        assert!(
            include_str!("../../docs/operations.md").contains(&format!("`--{flag}`")),
            "{flag}"
        );
    }
}

#[tokio::test]
async fn the_admin_port_has_metrics_and_health_and_nothing_else() {
    let server = start("--admin-listen 127.0.0.1:0");
    let admin = server.admin.as_ref().unwrap();
    let status = |address, line| http(address, line, &[], b"").0;
    assert_eq!([status(admin, "GET /metrics"), status(admin, "GET /healthz")], [200; 2]);
    assert_eq!([status(&server.address, "GET /metrics"), status(admin, "GET /")], [404; 2]);
    let channel = Endpoint::from_shared(format!("http://{admin}")).unwrap().connect_lazy();
    HealthClient::new(channel.clone()).check(HealthCheckRequest::default()).await.unwrap();
    let refused = Client::new(channel).open(open(level_order(ELEVEN))).await.unwrap_err();
    assert_eq!(refused.code(), Code::Unimplemented);
}

#[tokio::test]
async fn logs_say_who_called_and_how_it_went_but_never_the_tree() {
    let flags = ["--listen", "127.0.0.1:0", "--log-format", "json"];
    let server = spawn(treegame().arg("serve").args(flags).env("RUST_LOG", "debug"));
    let mut client = server.client().await;
    client.open(open(level_order("[7654321987]"))).await.unwrap();
    client.open(open(level_order("[7654321987,7654321987]"))).await.unwrap_err();
    let calls = || server.log_events().into_iter().filter(|it| it["message"] == "call");
    until("both are logged", || calls().count() == 2).await;
    for (call, code) in calls().zip(["OK", "INVALID_ARGUMENT"]) {
        assert!(call["method"] == "Open" && call["code"] == code && call["duration_ms"].is_f64());
        assert!(call["peer"].as_str().unwrap().starts_with("127.0.0.1:"));
    }
    assert!(!server.logs().contains("7654321987") && !server.logs().contains("without TLS"));
}

#[tokio::test]
async fn a_failed_call_can_be_tied_to_its_caller_whose_text_stays_text() {
    const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
    let id = format!("a\" code=\"OK\\n\t{}", "x".repeat(1000));
    let parent = format!("00-{TRACE}-00f067aa0ba902b7-01");
    let headers = [("x-request-id", &*id), ("traceparent", &parent)];
    let frame = raw::frame(&respond(level_order(ELEVEN), 12));
    let [json, text] = ["json", "text"].map(|it| start(&format!("--log-format {it}")));
    for server in [&json, &text] {
        server.raw().await.unary("Respond", &headers, frame.clone()).await.unwrap_err();
        server.raw().await.unary("Open", &[("traceparent", "00-?")], frame.clone()).await.unwrap();
        until("both are logged", || server.logs().matches("duration_ms").count() == 2).await;
    }
    let events = json.log_events();
    let call = |method| events.iter().find(|it| it["method"] == method).unwrap();
    let (failed, plain) = (call("Respond"), call("Open"));
    assert!(failed["reason"] == "UNKNOWN_MOVE" && failed["nodes"] == 11, "{failed}");
    assert!(failed["request_id"] == id[..128] && failed["trace_id"] == TRACE, "{failed}");
    assert!(["reason", "request_id", "trace_id"].iter().all(|key| plain.get(key).is_none()));
    assert!(text.logs().contains(&format!("request_id={:?} trace_id=", &id[..128])));
}

#[tokio::test]
async fn metrics_show_calls_in_flight_and_waiting_and_the_process() {
    let server = start("--memory-budget 16MiB --max-wait 1d");
    let hog = hog(&server).await;
    let waiting = waiting_call(&server).await;
    assert_eq!(server.metric(r#"calls_in_flight{method="Respond"}"#), 1.0);
    drop(hog);
    waiting.await.unwrap();
    until("it has ended", || server.metric(r#"calls_in_flight{method="Respond"}"#) == 0.0).await;
    assert_eq!(server.metric("calls_waiting"), 0.0);
    assert!(server.metric(r#"wait_seconds_sum{on="memory"}"#) > 0.0);
    let version = format!(r#"build_info{{version="{}"}}"#, env!("CARGO_PKG_VERSION"));
    assert_eq!(server.metric(&version), 1.0);

    let (_, page) = http(&server.address, "GET /metrics", &[], b"");
    for name in ["cpu_seconds_total", "resident_memory_bytes", "open_fds", "start_time_seconds"] {
        let value = page.lines().find_map(|it| it.strip_prefix(&format!("process_{name} ")));
        assert!(value.unwrap().parse::<f64>().unwrap() > 0.0, "{name}");
    }
}

#[tokio::test]
async fn listening_beyond_loopback_without_tls_is_warned_of() {
    let server = spawn(treegame().args(["serve", "--listen", "0.0.0.0:0"]));
    until("it warns", || server.logs().contains("beyond loopback without TLS")).await;
}

#[tokio::test]
async fn a_caller_who_uses_another_compression_is_told_what_is_accepted() {
    let server = start("");
    let deflate = [("grpc-encoding", "deflate")];
    let status = server.raw().await.unary("Open", &deflate, raw::prefix(1, 0)).await.unwrap_err();
    assert_eq!(status.metadata().get("grpc-accept-encoding").unwrap(), "gzip,identity");
}

#[tokio::test]
async fn a_caller_who_uses_gzip_is_answered_in_gzip() {
    let server = start("");
    let plain = server.client().await.accept_compressed(Gzip);
    for (mut client, expected) in [(plain.clone().send_compressed(Gzip), true), (plain, false)] {
        let answer = client.respond(respond(path(50_000), 1)).await.unwrap();
        assert_eq!(answer.metadata().get("grpc-encoding").is_some(), expected);
        let answers = batch(&mut client, vec![item(path(50_000), 1), item(None, 1)]).await.unwrap();
        assert_eq!(verdict(&answers[1]), Ok(rating(&answer.get_ref().best.unwrap())));
    }
}

#[tokio::test]
async fn long_answers_are_marked_as_compressed_and_short_ones_are_not() {
    let server = start("");
    let mut client = server.client().await.accept_compressed(Gzip).send_compressed(Gzip);
    let listing = |max_moves| v1::RespondRequest { max_moves, ..respond(path(9000), 1) };
    assert_eq!(client.respond(listing(8000)).await.unwrap().get_ref().moves.len(), 8000);
    let items = [1, 8000, 2, 50, 50, 0].map(|moves| asking(Question::Respond(listing(moves))));
    let plain = batch(&mut server.client().await, items.to_vec()).await.unwrap();
    assert_eq!(batch(&mut client, items.to_vec()).await.unwrap(), plain);
}

#[test]
fn connect_reads_the_weights_of_accepted_encodings() {
    let server = start("");
    let (line, body) =
        ("POST /treegame.v1.TreeGameService/Open", br#"{"tree":{"levelOrder":"[1]"}}"#);
    for (accepted, expected) in
        [("gzip;q=1.0", true), ("br, GZIP ; q=0.5", true), ("gzip;q=0", false), ("br", false)]
    {
        let accepted = format!("accept-encoding: {accepted}");
        let headers = ["content-type: application/json", "content-encoding: gzip", &accepted];
        let (status, response) = http(&server.address, line, &headers, &raw::gzip(body));
        assert_eq!((status, response.contains("content-encoding: gzip")), (200, expected));
    }
}

#[tokio::test]
async fn there_is_a_worker_for_each_core_whatever_other_libraries_are_told() {
    let flags = ["serve", "--listen", "127.0.0.1:0"];
    let server = spawn(treegame().args(flags).env("RAYON_NUM_THREADS", "777"));
    until("it serves", || server.logs().contains("workers=")).await;
    let cores = std::thread::available_parallelism().unwrap();
    assert!(server.logs().contains(&format!("workers={cores}\n")), "{}", server.logs());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn more_connections_than_fit_in_memory_leave_the_least_budget_and_a_warning() {
    let server = start("--max-connections 100000000");
    assert_eq!(server.metric("memory_budget_bytes"), f64::from(16 << 20));
    until("it warns", || server.logs().contains("lower --max-connections")).await;
}

#[tokio::test]
async fn calls_go_on_while_nobody_reads_the_logs_and_each_is_logged_or_counted() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    let serve = r#"mkfifo "$1" && exec "$0" serve --listen 127.0.0.1:0 --log-format json 2<>"$1""#;
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let server = spawn(shell.args(["-c", serve]).arg(treegame().get_program()).arg(&pipe));
    let (connection, frame) = (server.raw().await, raw::frame(&respond(level_order(ELEVEN), 3)));
    for _ in 0..200 {
        let calls = (0..100).map(|_| connection.unary("Respond", &[], frame.clone()));
        futures_util::future::try_join_all(calls).await.unwrap();
    }

    let pipe = tokio::net::unix::pipe::OpenOptions::new().open_receiver(pipe).unwrap();
    let (mut lines, mut logged, mut dropped) = (BufReader::new(pipe).lines(), 0, 0);
    while logged + dropped < 20_000 {
        let line = timeout(Duration::from_secs(60), lines.next_line()).await.unwrap().unwrap();
        let event: serde_json::Value = serde_json::from_str(&line.unwrap()).unwrap();
        logged += u64::from(event["message"] == "call");
        dropped += event["lines"].as_u64().unwrap_or(0);
    }
    assert!(dropped > 0 && logged + dropped == 20_000, "{logged} and {dropped}");
}
