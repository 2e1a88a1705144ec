//! The messages and stubs of `proto/treegame/v1/treegame.proto`, with serde for their JSON form.
//!
//! ```no_run
//! use treegame::v1::{ReviewRequest, Tree, tree_game_service_client::TreeGameServiceClient};
//!
//! # async fn review() -> Result<(), Box<dyn std::error::Error>> {
//! let tree = Tree { level_order: "[1,2,3,4,5,6,7,8,9,10,11]".into(), ..Default::default() };
//! let request = ReviewRequest { tree: Some(tree), history: vec![3, 1, 6], ..Default::default() };
//!
//! let mut client = TreeGameServiceClient::connect("http://127.0.0.1:50051").await?;
//! for turn in client.review(request).await?.into_inner().turns {
//!     println!("move {}: {:?}", turn.index(), turn.grade());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! The schema only gains members, so write a program that leaves room for them:
//!
//! - End a message's fields with `..Default::default()`, and a `match` on an enum or a oneof with `_`.
//! - Every method of the service's trait has a default, which answers `UNIMPLEMENTED`.
//! - In JSON an answer ignores the fields that it does not know, and takes an unknown enum value
//!   for `UNSPECIFIED`. A request, or a [`Tree`] anywhere, refuses them as misspelled.
//!
//! ```
//! use treegame::v1::{Move, Outcome};
//!
//! let rated: Move = serde_json::from_str(r#"{"node": "3", "outcome": "NEW", "new": 1}"#)?;
//! assert_eq!((rated.node(), rated.outcome()), (3, Outcome::Unspecified));
//! # Ok::<(), serde_json::Error>(())
//! ```
#![allow(missing_docs, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/treegame.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/requests/treegame.v1.serde.rs"));
include!(concat!(env!("OUT_DIR"), "/answers/treegame.v1.serde.rs"));
