//! Messages as they come and go, with their leases.

use std::sync::Arc;

use bytes::Bytes;

use super::{
    gzip::{Gzip, Message},
    state::Call,
};
use crate::server::scheduler::Lease;

/// A unary call's request, by whichever protocol it came.
pub(crate) struct Received {
    pub(crate) call: Arc<Call>,
    pub(crate) message: Message,
    pub(crate) lease: Lease,
    pub(crate) gzip: Gzip,
    pub(crate) is_json: bool,
}

/// Bytes, and the lease that covers them.
pub(crate) struct Leased {
    pub(crate) bytes: Bytes,
    pub(crate) lease: Lease,
}
