//! The items of one `BatchAnalyze` stream, and the tree that it remembers between them.

use std::sync::Arc;

use prost::Message;

use super::{
    Limits,
    wire::{Decoder, Envelope},
};
use crate::{
    error::{Error, Reason},
    game::Analyzer,
    meter::{Meter, Unmetered},
    tree::Tree,
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

/// Clones share the tree, so that several threads can answer questions about it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Session {
    remembered: Option<Arc<Analyzer>>,
}

impl Session {
    /// Whether `request` reuses the remembered tree. Any other request replaces or clears that tree,
    /// so its answer does not depend on the requests before it.
    pub(crate) fn keeps_tree(request: &[u8]) -> bool {
        let mut item = None;
        Envelope::of(request).is_ok_and(|envelope| envelope.reuse_tree)
            && Decoder::UNLIMITED.item(request, &mut item).is_ok()
            && item.is_none_or(|(tree, _)| tree.is_empty())
    }

    /// A new session as it would be after `request`. The tree is built, but nothing is answered.
    pub(crate) fn after(request: &[u8]) -> Self {
        let tree = || {
            if Envelope::of(request).ok()?.reuse_tree {
                return None;
            }
            let mut item = None;
            Decoder::UNLIMITED.item(request, &mut item).ok()?;
            item?.0.build(&Limits::NONE, &Unmetered).ok()
        };
        Self { remembered: tree().map(|tree| Analyzer::unprepared(tree).into()) }
    }

    /// Answers one `BatchAnalyzeRequest`, under a meter that never interrupts.
    pub(crate) fn answer(
        &mut self,
        request: &[u8],
        index: u64,
        limits: &Limits,
        meter: &dyn Meter,
    ) -> BatchAnalyzeResponse {
        self.try_answer(request, index, limits, meter).expect("the meter does not interrupt")
    }

    /// Fails only if the meter interrupts it. The same request can then be put again.
    ///
    /// On a new session, an item either fails with NO_TREE_TO_REUSE or has the answer that it would
    /// have after any earlier items. So the server can work on several parts of a stream at once.
    pub(crate) fn try_answer(
        &mut self,
        request: &[u8],
        index: u64,
        limits: &Limits,
        meter: &dyn Meter,
    ) -> Result<BatchAnalyzeResponse, Error> {
        let envelope = Envelope::of(request);
        let id = envelope.as_ref().map_or("", |it| it.id);
        let reuses_tree = envelope.as_ref().is_ok_and(|it| it.reuse_tree);
        // An answer is large. Passing it on inside `solved` costs a stream of small trees 1 to 3%.
        let mut answer = None;
        let solved = envelope.and_then(|it| {
            answer = Some(self.solve(request, it.reuse_tree, limits, meter)?);
            Ok(())
        });
        if solved.as_ref().is_err_and(Error::is_interruption) {
            // The item will build its own tree again, and need not hold it while it waits.
            if !reuses_tree {
                self.remembered = None;
            }
            return Err(Error::interruption());
        }
        let is_malformed = solved.as_ref().is_err_and(|it| it.kind() == Reason::MalformedMessage);
        if is_malformed {
            self.remembered = None;
        }
        let can_echo = !is_malformed && id.len() <= limits.max_answer_size / 2;
        let id = if can_echo { id.into() } else { String::new() };

        let mut response = BatchAnalyzeResponse { id, answer, index: Some(index) };
        let checked = solved.and_then(|()| match &response.answer {
            _ if !can_echo => Err(limits.answer_too_large()),
            // With no moves listed, these fit in the half of the limit that the id leaves.
            Some(Answer::Respond(it)) if it.moves.is_empty() => Ok(()),
            Some(Answer::Open(it)) if it.moves.is_empty() && it.table.is_none() => Ok(()),
            _ => limits.check_answer(response.encoded_len()),
        });
        if let Err(error) = checked {
            response.answer = Some(Answer::Error(error.into()));
        }
        Ok(response)
    }

    /// The bytes held for the remembered tree.
    pub(crate) fn footprint(&self) -> usize {
        self.remembered.as_ref().map_or(0, |analyzer| {
            let tree = analyzer.tree();
            tree.footprint() + tree.len() * Analyzer::BYTES_PER_NODE - self.yet_to_build()
        })
    }

    /// The bytes of the index and the sums that are built only when the tree is first reused.
    fn yet_to_build(&self) -> usize {
        self.remembered.as_ref().map_or(0, |analyzer| {
            let index = if analyzer.tree().is_indexed() { 0 } else { Tree::INDEX_BYTES_PER_NODE };
            let prepared = if analyzer.is_prepared() { 0 } else { Analyzer::BYTES_PER_NODE };
            analyzer.tree().len() * (index + prepared)
        })
    }

    fn solve(
        &mut self,
        request: &[u8],
        reuse_tree: bool,
        limits: &Limits,
        meter: &dyn Meter,
    ) -> Result<Answer, Error> {
        if !reuse_tree {
            meter.release(self.footprint());
            self.remembered = None;
        }
        let mut item = None;
        let decoded = Decoder { limits, meter }.item(request, &mut item);
        let forgets = match &decoded {
            Ok(()) => item.as_ref().is_some_and(|(tree, _)| !tree.is_empty()),
            // The item will run again, and must find the tree.
            Err(error) if error.is_interruption() => false,
            Err(_) => true,
        };
        if forgets {
            self.remembered = None;
        }
        decoded?;
        if reuse_tree && forgets {
            let message = "reuse_tree is set and the question has a tree: leave one of them out";
            return Err(Error::new(Reason::ConflictingOptions, "reuse_tree", message));
        } else if reuse_tree && self.remembered.is_none() {
            let message = "there is no tree to reuse, as none was sent or the last one was refused: \
                           send the tree with this question";
            return Err(Error::new(Reason::NoTreeToReuse, "reuse_tree", message));
        }
        let (tree, question) = item.as_mut().ok_or_else(|| {
            let message = "the request has no question: set respond, open, evaluate or review";
            Error::new(Reason::MissingQuestion, "question", message)
        })?;
        if reuse_tree {
            // With this, a question needs the same memory whether or not an earlier one has built
            // these. Otherwise EXCEEDS_MEMORY_BUDGET would not be final.
            meter.reserve(self.yet_to_build())?;
        }
        let analyzer = match &self.remembered {
            Some(analyzer) => analyzer,
            None => self.remembered.insert(Analyzer::unprepared(tree.build(limits, meter)?).into()),
        };
        if reuse_tree && !analyzer.is_prepared() {
            meter.pass(analyzer.tree().len(), size_of::<i64>())?;
            analyzer.prepare();
            meter.release(analyzer.tree().len() * size_of::<i64>());
        }
        question.answer(analyzer, limits, meter)
    }
}
