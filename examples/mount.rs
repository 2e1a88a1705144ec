//! The game in a tonic server of your own: beside another service, behind a token, under a layer.
//!
//! `TOKEN=secret cargo run --example mount`

use std::error::Error;

use tokio::net::TcpListener;
use tonic::{
    Request, Status, body::Body, service::InterceptorLayer, transport::server::TcpIncoming,
};
use tower::{Layer, util::MapResponseLayer};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("listening on {}", listener.local_addr()?);
    serve(listener, std::env::var("TOKEN").map_err(|_| "set TOKEN")?).await
}

/// Serves the game to those who have the token, and health to all.
pub async fn serve(
    listener: TcpListener,
    token: String,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let game = treegame::Server::new(["--memory-budget", "256MiB"])?;
    let (_, health) = tonic_health::server::health_reporter();

    let bearer = format!("Bearer {token}");
    let check_token = move |request: Request<()>| match request.metadata().get("authorization") {
        Some(given) if given == &bearer => Ok(request),
        _ => Err(Status::unauthenticated("the token is missing or wrong")),
    };
    let sign = |mut response: http::Response<Body>| {
        response.headers_mut().insert("server", http::HeaderValue::from_static("arcade"));
        response
    };

    game.builder()
        .layer(MapResponseLayer::new(sign))
        .add_service(health)
        .add_service(InterceptorLayer::new(check_token).layer(game.service()))
        .serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true)))
        .await?;
    Ok(())
}
