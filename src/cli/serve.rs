//! `treegame serve`.

use std::{io::Write, net::SocketAddr};

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpSocket};

use super::logs;
use crate::server::{Config, Server};

#[derive(clap::Args)]
pub(super) struct Serve {
    /// How to write logs to standard error; RUST_LOG says which
    #[arg(long, env = "TREEGAME_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: logs::Format,
    #[command(flatten)]
    config: Config,
}

impl Serve {
    pub(super) fn run(self) -> Result<()> {
        let _logs = logs::start(self.log_format);
        let runtime = tokio::runtime::Runtime::new()?;
        let result = runtime.block_on(serve(self.config));
        runtime.shutdown_background();
        result
    }
}

async fn serve(config: Config) -> Result<()> {
    let server = Server::new(config.clone())?;
    let listener = bind(config.listen, "--listen")?;
    let admin = config.admin_listen.map(|address| bind(address, "--admin-listen")).transpose()?;
    // Caught from here on, so that whoever reads the address can rely on a clean stop.
    let mut signals = Signals::new()?;

    let (address, secure) = (listener.local_addr()?, config.tls_cert.is_some());
    if !secure && !address.ip().is_loopback() {
        tracing::warn!(%address, "listening beyond loopback without TLS: see --tls-cert");
    }
    let mut greeting = format!("treegame is listening on {address}\n");
    if let Some(admin) = &admin {
        greeting += &format!("health and metrics are on {}\n", admin.local_addr()?);
    }
    let reachable = match address.ip().is_unspecified() {
        true => format!("localhost:{}", address.port()),
        false => address.to_string(),
    };
    if !config.no_playground {
        let scheme = if secure { "https" } else { "http" };
        greeting += &format!("the playground is at {scheme}://{reachable}/\n");
    }
    greeting += &example(&reachable, secure);
    _ = std::io::stdout().write_all(greeting.as_bytes());

    let stop = tokio_util::sync::CancellationToken::new();
    let hurry = async {
        signals.next().await;
        stop.cancel();
        signals.next().await;
    };
    tokio::select! {
        () = server.run(listener, admin, stop.cancelled()) => Ok(()),
        () = hurry => anyhow::bail!("stopped by a second signal, without draining"),
    }
}

fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(1024)
    };
    listen().with_context(|| format!("cannot listen on {address} (choose another with {flag})"))
}

fn example(address: &str, secure: bool) -> String {
    let request = r#"{"tree":{"level_order":"[1,2,3,4,5,6,7,8,9,10,11]"},"opponent_move":3}"#;
    let plaintext = if secure { "" } else { " -plaintext" };
    format!(
        "try: grpcurl{plaintext} -d '{request}' {address} treegame.v1.TreeGameService/Respond\n"
    )
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> Result<Self> {
        Ok(Self(tokio::signal::windows::ctrl_c()?))
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
