//! The messages and the client of `proto/treegame/v1/treegame.proto`, with serde for their JSON form.
//!
//! Every type is open to additions: start a message from `default()`, and end a `match` with `_`.
#![allow(missing_docs, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/treegame.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/treegame.v1.serde.rs"));
