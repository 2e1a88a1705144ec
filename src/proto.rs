//! The messages and stubs of the schema as it was first released. [`v1`](crate::v1) has today's.
#![allow(missing_docs, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/released/treegame.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/released/treegame.v1.serde.rs"));
