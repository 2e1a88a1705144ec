//! The messages and stubs of `proto/treegame/v1/treegame.proto`, with serde for their JSON form.
//!
//! ```no_run
//! use treegame::v1::{ReviewRequest, Tree, tree_game_service_client::TreeGameServiceClient};
//!
//! # async fn review() -> Result<(), Box<dyn std::error::Error>> {
//! let mut tree = Tree::default();
//! tree.level_order = "[1,2,3,4,5,6,7,8,9,10,11]".into();
//! let mut request = ReviewRequest::default();
//! request.tree = Some(tree);
//! request.history = vec![3, 1, 6];
//!
//! let mut client = TreeGameServiceClient::connect("http://127.0.0.1:50051").await?;
//! for turn in client.review(request).await?.into_inner().turns {
//!     println!("move {}: {:?}", turn.index(), turn.grade());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! No addition to the schema breaks a program that uses this module:
//!
//! - A message starts from `default()`, and a `match` on an enum or a oneof ends with `_`.
//! - Every method of the service's trait has a default, which answers `UNIMPLEMENTED`.
//! - Messages are `Clone` and `PartialEq`. [`Node`], [`Move`] and [`Branch`] are `Copy`, and stay so.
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

include!(concat!(env!("OUT_DIR"), "/current/treegame.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/current/requests/treegame.v1.serde.rs"));
include!(concat!(env!("OUT_DIR"), "/current/answers/treegame.v1.serde.rs"));
