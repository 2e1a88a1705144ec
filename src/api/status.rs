//! Errors as gRPC carries them.

use std::{collections::HashMap, time::Duration};

use prost::Message;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{
    error::{Error, Reason},
    v1::AnalysisError,
};

impl Reason {
    pub(crate) fn code(self) -> Code {
        match self {
            Self::MessageTooLarge
            | Self::TooManyNodes
            | Self::AnswerTooLarge
            | Self::TooMuchWork
            | Self::ExceedsMemoryBudget
            | Self::Overloaded
            | Self::SlowSender => Code::ResourceExhausted,
            Self::TooManyConnections | Self::Idle | Self::ShuttingDown => Code::Unavailable,
            Self::DeadlineExceeded => Code::DeadlineExceeded,
            Self::Cancelled => Code::Cancelled,
            Self::OriginNotAllowed => Code::PermissionDenied,
            Self::Unsupported => Code::Unimplemented,
            Self::Internal => Code::Internal,
            _ => Code::InvalidArgument,
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut details = ErrorDetails::new();
        let metadata = error.metadata().map(|(key, value)| (key.to_owned(), value));
        details.set_error_info(error.reason(), "treegame", metadata.collect::<HashMap<_, _>>());
        if !error.field().is_empty() {
            details.add_bad_request_violation(error.field(), error.message());
        }
        if error.kind() == Reason::Overloaded {
            details.set_retry_info(Some(Duration::from_secs(1)));
        }
        let status = Self::with_error_details(error.kind().code(), error.message(), details);
        let Some(readings) = error.readings_message() else { return status };
        // `ErrorDetails` holds only Google's own messages.
        let mut details = tonic_types::Status::decode(status.details()).unwrap_or_default();
        details.details.push(prost_types::Any {
            type_url: "type.googleapis.com/treegame.v1.Readings".into(),
            value: readings.encode_to_vec(),
        });
        Self::with_details(status.code(), status.message(), details.encode_to_vec().into())
    }
}

impl Error {
    /// The faulty move that a server has refused, if `status` is about one.
    pub(crate) fn from_status(status: &Status) -> Option<Self> {
        let details = status.get_error_details();
        let info = details.error_info()?;
        let reason = *Reason::ALL.iter().find(|reason| reason.name() == info.reason)?;
        let field = details.bad_request()?.field_violations.first()?.field.clone();
        let node = info.metadata.get("node")?.parse().ok()?;
        Some(Self::of_move(reason, field, node, info.metadata.get("fault")?))
    }
}

impl From<Error> for AnalysisError {
    fn from(error: Error) -> Self {
        Self {
            code: error.kind().code().into(),
            message: error.to_string(),
            reason: error.reason().into(),
            field: error.field().into(),
            node: error.node(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_lists_every_reason_with_its_code_and_no_other() {
        let (mut code, mut listed) = ("", Vec::new());
        for line in include_str!("../../docs/errors.md").lines() {
            code = line.strip_prefix("## ").unwrap_or(code);
            if let Some((name, _)) = line.strip_prefix("| `").and_then(|row| row.split_once('`')) {
                listed.push((name, code.replace('_', "")));
            }
        }
        let name_and_code = |it: &Reason| (it.name(), format!("{:?}", it.code()).to_uppercase());
        let mut actual: Vec<_> = Reason::ALL.iter().map(name_and_code).collect();
        listed.sort();
        actual.sort();
        assert_eq!(listed, actual);
    }
}
