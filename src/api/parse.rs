//! `ParseTree`.

use super::Limits;
use crate::{
    error::{Error, Reason},
    meter::Meter,
    proto::ParseTreeResponse,
};

pub(super) fn parse_tree(_: &[u8], _: &Limits, _: &dyn Meter) -> Result<ParseTreeResponse, Error> {
    Err(Error::new(Reason::Unsupported, "", "this build has no readers for ParseTree"))
}
