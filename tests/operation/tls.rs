//! TLS and client certificates.

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::{
    support::{authority::Authority, server::until},
    *,
};

/// Whether a call gets through, trusting `trusted` and showing a certificate from `issuer`.
async fn gets_through(server: &Server, trusted: &Authority, issuer: Option<&Authority>) -> bool {
    let read = |authority: &Authority, name| std::fs::read(authority.file(name)).unwrap();
    let mut tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(trusted, "ca")));
    if let Some(issuer) = issuer {
        tls = tls.identity(Identity::from_pem(read(issuer, "cert"), read(issuer, "key")));
    }
    let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
    let mut client = Client::new(endpoint.tls_config(tls).unwrap().connect_lazy());
    client.open(open(level_order(ELEVEN))).await.is_ok()
}

#[tokio::test]
async fn only_the_right_certificates_get_anywhere() {
    let (ours, theirs) = (Authority::new(), Authority::new());
    let server = start(&ours.server_flags());
    assert!(gets_through(&server, &ours, None).await);
    assert!(!gets_through(&server, &theirs, None).await);
    assert!(server.client().await.open(open(level_order(ELEVEN))).await.is_err());

    let flags = format!("--tls-client-ca {} --admin-listen 127.0.0.1:0", ours.file("ca"));
    let server = start(&format!("{} {flags}", ours.server_flags()));
    assert!(!gets_through(&server, &ours, None).await);
    assert!(!gets_through(&server, &ours, Some(&theirs)).await);
    assert_eq!(server.metric_so_far("calls_total{method=\"Open\""), None);
    assert!(gets_through(&server, &ours, Some(&ours)).await);
    until("the caller is named", || server.logs().contains(r#"client="loopback""#)).await;
}

#[tokio::test]
async fn a_hangup_reloads_the_files_unless_they_are_bad() {
    let (files, old, new) = (Authority::new(), Authority::new(), Authority::new());
    let copy = |from: &Authority, name| std::fs::copy(from.file(name), files.file(name)).unwrap();
    _ = ["cert", "key"].map(|name| copy(&old, name));
    let server = start(&files.server_flags());

    let past = Authority::valid_until(2020);
    _ = ["cert", "key"].map(|name| copy(&past, name));
    server.signal("HUP");
    until("it warns", || server.logs().contains("expired at")).await;

    copy(&new, "cert");
    server.signal("HUP");
    until("it warns", || server.logs().contains("--tls-key does not go with")).await;
    assert!(server.logs().contains("WARN") && gets_through(&server, &old, None).await);

    copy(&new, "key");
    server.signal("HUP");
    until("it reloads", || server.logs().contains("reloaded")).await;
    assert!(gets_through(&server, &new, None).await && !gets_through(&server, &old, None).await);

    let plain = start("");
    plain.signal("HUP");
    until("it has heard", || plain.logs().contains("no TLS files")).await;
    ask(&plain).await.unwrap();
}

#[tokio::test]
async fn a_wrong_file_stops_the_start_and_is_named() {
    let (ours, theirs, past) = (Authority::new(), Authority::new(), Authority::valid_until(2020));
    for (cert, key, flag) in [
        (ours.file("missing"), ours.file("key"), "--tls-cert"),
        (ours.file("key"), ours.file("key"), "--tls-cert"),
        (ours.file("cert"), ours.file("cert"), "--tls-key"),
        (ours.file("cert"), theirs.file("key"), "--tls-key"),
        (past.file("cert"), past.file("key"), "expired at 2020-01-01"),
    ] {
        let flags = ["--listen", "127.0.0.1:0", "--tls-cert", &cert, "--tls-key", &key];
        let errors = refusal_to_start(&flags).await;
        assert!(errors.contains(flag), "{errors}");
    }
}
