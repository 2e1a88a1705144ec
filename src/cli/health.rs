//! `treegame health`.

use std::{
    io::{self, Write},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::{
    connection::{Connection, Server, all_of},
    serve::DEFAULT_LISTEN,
};

#[derive(clap::Args)]
#[command(after_help = "Without --server, it asks the server that TREEGAME_ADMIN_LISTEN or \
                        TREEGAME_LISTEN would start, or else 127.0.0.1:50051. Of several, one that serves is enough.")]
pub(super) struct Health {
    /// How long to wait for a server's answer
    #[arg(long, env = "TREEGAME_TIMEOUT", value_name = "TIME", default_value = "3s", value_parser = humantime::parse_duration)]
    timeout: Duration,
    #[command(flatten)]
    connection: Connection,
}

impl Health {
    #[tokio::main(flavor = "current_thread")]
    pub(super) async fn run(self) -> Result<()> {
        let mut servers = self.connection.servers()?;
        if servers.is_empty() {
            servers.push(self.connection.server_at(&local_address())?);
        }
        let mut errors = Vec::new();
        for server in &servers {
            match self.check(server).await {
                Ok(()) => return Ok(writeln!(io::stdout(), "SERVING")?),
                Err(error) => errors.push(error),
            }
        }
        Err(all_of(&errors))
    }

    async fn check(&self, server: &Server) -> Result<()> {
        let url = &server.url;
        let check = async {
            let mut client = HealthClient::new(server.connect().await?);
            client.check(HealthCheckRequest::default()).await.map_err(|status| {
                // Only a status that the client made up, for a broken connection, has a source.
                let is_broken = std::error::Error::source(&status).is_some();
                let hint = "; if it uses TLS, give --ca-cert and any --client-cert that it wants";
                let hint = if is_broken { hint } else { "" };
                anyhow!("{url} failed the check: {}{hint}", status.message())
            })
        };
        let answer = tokio::time::timeout(self.timeout, check).await;
        let status = answer.with_context(|| format!("no answer from {url}"))??.get_ref().status();
        ensure!(status == ServingStatus::Serving, "{url} is {}", status.as_str_name());
        Ok(())
    }
}

fn local_address() -> String {
    let variable = |name| std::env::var(name).ok();
    let address = variable("TREEGAME_ADMIN_LISTEN").or_else(|| variable("TREEGAME_LISTEN"));
    address
        .unwrap_or(DEFAULT_LISTEN.into())
        .replace("0.0.0.0:", "127.0.0.1:")
        .replace("[::]", "[::1]")
}
