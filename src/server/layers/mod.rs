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

use std::sync::Arc;

use tower::Layer;

pub(super) use self::{
    admission::failure,
    call::CallLayer,
    handover::{Arrival, Arrivals, Chunk, Handover, unary},
};
use self::{
    admission::{Admission, AdmissionLayer},
    call::Calls,
};
use super::call::Shared;

pub(super) fn around<S>(server: S, shared: &Arc<Shared>) -> Calls<Admission<S>> {
    (CallLayer::new(shared, failure), AdmissionLayer).layer(server)
}
