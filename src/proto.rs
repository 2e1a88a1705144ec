//! The messages and stubs of `proto/treegame/v1/treegame.proto`, with serde for their JSON form.
#![allow(missing_docs, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/treegame.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/treegame.v1.serde.rs"));
