//! What every call has, by gRPC or from the web. It knows nothing of RPCs' methods or of sockets.

mod body;
mod gzip;
mod log;
mod message;
pub(super) mod refusals;
mod route;
mod state;

pub(crate) use self::{
    body::{Body, HEAD},
    gzip::{Gzip, Message, is_gzip},
    log::{REQUEST_ID, code_name},
    message::{Leased, Received},
    route::{Route, SERVICE, is_grpc, media_type, role},
    state::{Call, Shared, timeout},
};
