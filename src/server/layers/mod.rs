//! The tower layers around each generated server.
//!
//! ```text
//! call        the deadline, the metrics and the line in the log
//! admission   sizes, leases and gzip: `inbox` feeds tonic, and `handover` tells the handler the rest
//! ```

mod admission;
mod call;
pub(crate) mod frames;
mod handover;
mod inbox;

pub(super) use self::{
    admission::{admission_layer, failure},
    call::{CallService, call_layer},
    handover::{Arrival, Arrivals, Chunk, Handover, unary},
};
