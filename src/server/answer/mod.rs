//! Takes questions to `api`, on whichever thread and with whatever memory each needs.

mod batch;
mod chunk;
mod items;
mod job;
mod unary;

pub(super) use self::{
    batch::{Answers, batch},
    unary::{Format, many, one},
};
