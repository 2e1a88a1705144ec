//! The messages and stubs of the schema's first release, for the programs that were written against it.
//!
//! It never changes, so a program may name every field and match every case. It works with today's
//! server, whose additions it does not see: its answers ignore them, in JSON too. New programs
//! should use [`v1`](crate::v1).
#![allow(missing_docs, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/released/treegame.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/released/requests/treegame.v1.serde.rs"));
include!(concat!(env!("OUT_DIR"), "/released/answers/treegame.v1.serde.rs"));
