//! A client that checks every RPC and every error of the contract, end to end.
//!
//! It starts the server itself. To check one that is already running:
//!
//! ```sh
//! TREEGAME_SERVER=127.0.0.1:50051 cargo test --test client
//! ```

mod answers;
mod batch;
mod errors;
mod review;
#[path = "../support/mod.rs"]
mod support;

use support::{Client, raw, server::Server};
use tonic::transport::{Channel, Endpoint};

struct Target {
    address: String,
    _started: Option<Server>,
}

impl Target {
    fn new() -> Self {
        match std::env::var("TREEGAME_SERVER") {
            Ok(url) => Self { address: url.trim_start_matches("http://").into(), _started: None },
            Err(_) => {
                let server = Server::start("");
                Self { address: server.address.clone(), _started: Some(server) }
            }
        }
    }

    async fn channel(&self) -> Channel {
        Endpoint::from_shared(format!("http://{}", self.address)).unwrap().connect().await.unwrap()
    }

    async fn client(&self) -> Client {
        Client::new(self.channel().await)
    }

    async fn raw(&self) -> raw::Connection {
        raw::Connection::open(&self.address).await
    }
}
