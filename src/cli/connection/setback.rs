//! Why a server's answer did not come, and whether asking again could help.

use std::error::Error;

use anyhow::anyhow;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::{error::Reason, printable::printable};

pub(crate) enum Setback {
    /// The connection could not be made, or broke.
    Broken(anyhow::Error),
    /// The server has ended a stream on which nothing moved.
    Idle(anyhow::Error),
    /// The server has ended the stream, or takes no more for now.
    Postponed(anyhow::Error),
    Overloaded(anyhow::Error),
    Final(anyhow::Error),
}

impl Setback {
    /// The kind of setback that a server's refusal is, if asking again may get past it.
    pub(crate) fn passing(code: Code, reason: &str) -> Option<fn(anyhow::Error) -> Self> {
        if reason == Reason::Overloaded.name() {
            Some(Self::Overloaded)
        } else if reason == Reason::Idle.name() {
            Some(Self::Idle)
        } else if code == Code::Unavailable || reason == Reason::SlowSender.name() {
            Some(Self::Postponed)
        } else {
            None
        }
    }

    pub(crate) fn into_error(self) -> anyhow::Error {
        let (Self::Broken(error)
        | Self::Idle(error)
        | Self::Postponed(error)
        | Self::Overloaded(error)
        | Self::Final(error)) = self;
        error
    }
}

impl From<Status> for Setback {
    fn from(status: Status) -> Self {
        let setback = match (status.get_details_error_info(), status.code()) {
            (Some(info), code) => Self::passing(code, &info.reason).unwrap_or(Self::Final),
            // What tonic makes of a connection that breaks depends on where it does.
            (None, Code::Unavailable | Code::Cancelled | Code::Unknown | Code::Internal) => {
                Self::Broken
            }
            (None, _) if status.source().is_some() => Self::Broken,
            (None, _) => Self::Final,
        };
        setback(describe(status))
    }
}

/// One error that says what became of each server.
pub(crate) fn all_of(errors: &[anyhow::Error]) -> anyhow::Error {
    anyhow!(Vec::from_iter(errors.iter().map(|error| format!("{error:#}"))).join("; "))
}

/// A refusal speaks for itself. A failure of the transport hides its cause at the end of a chain.
fn describe(status: Status) -> anyhow::Error {
    if let Some(faulty_move) = crate::Error::from_status(&status) {
        return faulty_move.into();
    }
    let causes = std::iter::successors(status.source(), |&cause| cause.source());
    match causes.last() {
        Some(cause) => anyhow!("the connection to the server failed: {cause}"),
        None if status.message().is_empty() => anyhow!("the server failed: {}", status.code()),
        None => anyhow!("{}", printable(status.message())),
    }
}
