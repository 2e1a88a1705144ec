//! How a command reaches its servers.

mod codec;
mod setback;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use tokio::runtime::{Builder, Runtime};
use tonic::{
    client::Grpc,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};

pub(super) use self::{
    codec::EncodedRequests,
    setback::{Setback, all_of},
};

/// The client's side of TLS.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct Connection {
    /// Ask this server, such as http://127.0.0.1:50051 or https://trees.example.com. Of several, with commas, the next takes over from one that is gone or overloaded
    #[arg(long, env = "TREEGAME_SERVER", value_name = "URLS")]
    server: Option<String>,
    /// Trust these PEM authorities instead of the system's
    #[arg(long, env = "TREEGAME_CA_CERT", value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// PEM certificate chain, for a server that asks for one
    #[arg(long, env = "TREEGAME_CLIENT_CERT", value_name = "FILE", requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// Its PEM private key
    #[arg(long, env = "TREEGAME_CLIENT_KEY", value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
}

/// What a connection runs on. It has a thread of its own, to answer pings while the caller is busy.
pub(super) fn runtime() -> Result<Runtime> {
    Ok(Builder::new_multi_thread().worker_threads(1).enable_all().build()?)
}

pub(super) struct Server {
    /// As the user wrote it.
    pub(super) url: String,
    endpoint: Endpoint,
}

impl Server {
    pub(super) async fn connect(&self) -> Result<Channel> {
        self.endpoint.connect().await.map_err(|error| {
            anyhow!("cannot connect to {}: {}", self.url, anyhow::Error::new(error).root_cause())
        })
    }

    /// A client that is ready for a call.
    pub(super) async fn client(&self) -> Result<Grpc<Channel>, Setback> {
        let channel = self.connect().await.map_err(Setback::Broken)?;
        // The server has its own limit on the size of an answer.
        let mut client = Grpc::new(channel).max_decoding_message_size(usize::MAX);
        client.ready().await.map_err(|error| Setback::Broken(error.into()))?;
        Ok(client)
    }
}

impl Connection {
    /// In the order to try them. There are none where `--server` is absent or empty.
    pub(super) fn servers(&self) -> Result<Vec<Server>> {
        let list = self.server.as_deref().unwrap_or_default().trim();
        let urls = Vec::from_iter(list.split([',', ' ', '\n']).filter(|url| !url.is_empty()));
        ensure!(
            list.is_empty() || !urls.is_empty(),
            "--server needs a URL, such as http://127.0.0.1:50051"
        );
        urls.into_iter().map(|url| self.server_at(url)).collect()
    }

    /// A `url` with no scheme uses TLS if any certificate is given.
    pub(super) fn server_at(&self, url: &str) -> Result<Server> {
        let has_certificates = self.ca_cert.is_some() || self.client_cert.is_some();
        let scheme = if has_certificates { "https" } else { "http" };
        let whole = if url.contains("://") { url.into() } else { format!("{scheme}://{url}") };
        let mut endpoint = Endpoint::from_shared(whole)
            .map_err(|_| anyhow!("--server {url} is not a URL"))?
            .connect_timeout(Duration::from_secs(10))
            .http2_keep_alive_interval(Duration::from_secs(30))
            // hyper may count a connection as idle while its one stream waits for an answer.
            .keep_alive_while_idle(true);
        if endpoint.uri().scheme_str() == Some("https") {
            endpoint = endpoint.tls_config(self.tls()?).context("cannot set up TLS")?;
        } else {
            let is_http = endpoint.uri().scheme_str() == Some("http");
            ensure!(is_http, "--server must start with http:// or, for TLS, with https://");
            ensure!(!has_certificates, "certificates need a --server that starts with https://");
        }
        Ok(Server { url: url.into(), endpoint })
    }

    fn tls(&self) -> Result<ClientTlsConfig> {
        let read = |path: &PathBuf| {
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let tls = match &self.ca_cert {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        Ok(match (&self.client_cert, &self.client_key) {
            (Some(cert), Some(key)) => tls.identity(Identity::from_pem(read(cert)?, read(key)?)),
            _ => tls,
        })
    }
}
