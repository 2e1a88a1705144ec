//! The errors that come from a call's transport rather than from its question.

use std::time::Duration;

use bytesize::ByteSize;

use crate::error::{Error, Reason};

pub(crate) fn malformed(fault: &str) -> Error {
    Error::new(Reason::MalformedMessage, "", format!("the request {fault}"))
}

pub(crate) fn unsupported(message: impl Into<String>) -> Error {
    Error::new(Reason::Unsupported, "", message)
}

pub(crate) fn check_size(size: usize, limit: usize) -> Result<(), Error> {
    if size <= limit {
        return Ok(());
    }
    let message = format!(
        "the request has {size} bytes or more, and this server takes {} (--max-message-size): \
         edges is the most compact form of a tree",
        ByteSize(limit as u64)
    );
    Err(Error::new(Reason::MessageTooLarge, "", message))
}

pub(crate) fn idle(time: Duration) -> Error {
    let message = format!(
        "nothing was sent or read on this call for {} (--idle-timeout): \
         send whatever has no answer again, and read answers while sending",
        humantime::format_duration(time)
    );
    Error::new(Reason::Idle, "", message)
}

pub(crate) fn made_way() -> Error {
    let message = "this call was idle while another waited for its memory (--memory-budget): \
                   send whatever has no answer again, and read answers while sending";
    Error::new(Reason::Idle, "", message)
}

pub(crate) fn too_slow() -> Error {
    let message = "the request was arriving too slowly while others waited for memory \
                   (--memory-budget): send it again, in one go";
    Error::new(Reason::SlowSender, "", message)
}

pub(crate) fn shutting_down() -> Error {
    let message = "the server is shutting down: send whatever has no answer again";
    Error::new(Reason::ShuttingDown, "", message)
}

pub(crate) fn gone() -> Error {
    Error::new(Reason::Cancelled, "", "the caller has gone")
}

pub(crate) fn too_many_calls(limit: usize) -> Error {
    let message = format!(
        "the server has all the {limit} calls in flight that its memory allows (--memory-budget): \
         try again in a second, and back off if it stays busy"
    );
    Error::new(Reason::Overloaded, "", message)
}

pub(crate) fn too_many_connections(limit: usize) -> Error {
    let message = format!(
        "the server has all of its {limit} connections in use (--max-connections): try again later"
    );
    Error::new(Reason::TooManyConnections, "", message)
}
