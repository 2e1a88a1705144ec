//! Takes questions to `api`, on whichever thread and with whatever memory each needs.

mod batch;
mod items;
mod job;
mod unary;
mod workers;

pub(super) use self::{
    batch::{Answers, batch},
    unary::{Format, many, one},
    workers::{Turns, Workers},
};
