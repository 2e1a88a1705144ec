//! `treegame serve`.

mod resources;

use std::{io::Write, net::SocketAddr};

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpSocket};

use super::logs;
use crate::server::{Config, Server};

pub(super) const DEFAULT_LISTEN: &str = "127.0.0.1:50051";

#[derive(clap::Args)]
pub(super) struct Serve {
    /// How to write logs to standard error; RUST_LOG says which
    #[arg(long, env = "TREEGAME_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: logs::Format,
    /// Address to listen on; port 0 picks a free port
    #[arg(long, env = "TREEGAME_LISTEN", value_name = "ADDR", default_value = DEFAULT_LISTEN, value_parser = address)]
    listen: SocketAddr,
    /// Move /metrics to a plaintext port of its own, which also answers health checks
    #[arg(long, env = "TREEGAME_ADMIN_LISTEN", value_name = "ADDR", value_parser = address)]
    admin_listen: Option<SocketAddr>,
    #[command(flatten)]
    config: Config,
}

impl Serve {
    pub(super) fn run(self) -> Result<()> {
        let _logs = logs::start(self.log_format);
        let runtime = tokio::runtime::Runtime::new()?;
        let result = runtime.block_on(serve(self));
        runtime.shutdown_background();
        result
    }
}

async fn serve(Serve { listen, admin_listen, config, .. }: Serve) -> Result<()> {
    let server = Server::with_config(config.clone())?;
    resources::tune_memory(server.budget());
    #[cfg(unix)]
    resources::allow_connections(server.most_connections());
    let listener = bind(listen, "--listen")?;
    let admin = admin_listen.map(|address| bind(address, "--admin-listen")).transpose()?;
    // Caught from here on, so that whoever reads the address can rely on a clean stop.
    let mut signals = Signals::new()?;

    let (address, secure) = (listener.local_addr()?, config.tls.is_some());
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
        loop {
            match signals.next().await {
                Signal::Reload => server.reload(),
                Signal::Stop if stop.is_cancelled() => break,
                Signal::Stop => stop.cancel(),
            }
        }
    };
    tokio::select! {
        () = server.serve(listener, admin, stop.cancelled()) => Ok(()),
        () = hurry => anyhow::bail!("stopped by a second signal, without draining"),
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok();
    let first = found.and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    first.ok_or_else(|| "expected a host and a port, such as 127.0.0.1:50051 or [::]:50051".into())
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

enum Signal {
    Stop,
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no such signal"))]
    Reload,
}

#[cfg(unix)]
struct Signals {
    interrupt: tokio::signal::unix::Signal,
    terminate: tokio::signal::unix::Signal,
    hangup: tokio::signal::unix::Signal,
}

#[cfg(unix)]
impl Signals {
    fn new() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: signal(SignalKind::hangup())?,
        })
    }

    async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.interrupt.recv() => Signal::Stop,
            _ = self.terminate.recv() => Signal::Stop,
            _ = self.hangup.recv() => Signal::Reload,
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

    async fn next(&mut self) -> Signal {
        self.0.recv().await;
        Signal::Stop
    }
}
