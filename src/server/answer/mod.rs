//! Takes questions to `api`, on whichever thread and with whatever memory each needs.

mod batch;
mod items;
mod outbox;
mod unary;

pub(super) use self::{
    batch::Batch,
    outbox::{Answers, Outbox, stream},
    unary::{many, one},
};
