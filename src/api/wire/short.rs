//! Writes a batch's commonest answers in one pass: short ones to `Respond` and `Open`.
//!
//! prost measures a nested message again at each level, which on a small tree takes as long as
//! building the tree. In a short answer every length is one byte, and can be filled in afterwards.

use crate::v1::{
    BatchAnalyzeResponse, Branch, Move, OpenResponse, RespondResponse,
    batch_analyze_response::Answer,
};

/// Room for a short answer.
pub(crate) type Buffer = [u8; 128];

/// The bytes that prost would write, or `None` for any other answer.
///
/// Each message is taken apart with no `..`, so a new field cannot be forgotten here.
pub(crate) fn encode<'a>(
    response: &BatchAnalyzeResponse,
    buffer: &'a mut Buffer,
) -> Option<&'a [u8]> {
    let BatchAnalyzeResponse { id, answer, index } = response;
    let (field, can_win, best, branches, moves, outcome, best_reply) = match answer.as_ref()? {
        Answer::Respond(RespondResponse { can_win, best, branches, moves, outcome }) => {
            (2, can_win, best, branches, moves, outcome, &None)
        }
        Answer::Open(OpenResponse {
            can_win,
            best,
            branches,
            moves,
            outcome,
            best_reply,
            table: None,
        }) => (3, can_win, best, branches, moves, outcome, best_reply),
        _ => return None,
    };
    if !moves.is_empty() {
        return None;
    }

    let mut out = Writer { buffer, len: 0 };
    out.text(1, id)?;
    let answer = out.begin(field)?;
    out.number(1, can_win.map(i64::from))?;
    if let &Some(Move { node, outcome, score, opponent_score }) = best {
        let best = out.begin(2)?;
        out.number(1, node)?;
        out.case(2, outcome)?;
        out.number(3, score)?;
        out.number(4, opponent_score)?;
        out.end(best);
    }
    for &Branch { neighbor, direction, weight } in branches {
        let branch = out.begin(3)?;
        out.number(1, neighbor)?;
        out.case(2, direction)?;
        out.number(3, weight)?;
        out.end(branch);
    }
    out.case(5, *outcome)?;
    out.number(6, *best_reply)?;
    out.end(answer);
    out.number(6, index.map(u64::cast_signed))?;
    Some(&out.buffer[..out.len])
}

/// Each method returns `None` where the buffer is full.
struct Writer<'a> {
    buffer: &'a mut Buffer,
    len: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Option<()> {
        self.buffer.get_mut(self.len..self.len + bytes.len())?.copy_from_slice(bytes);
        self.len += bytes.len();
        Some(())
    }

    #[inline(always)]
    fn number(&mut self, field: u8, number: Option<i64>) -> Option<()> {
        let Some(mut rest) = number.map(i64::cast_unsigned) else { return Some(()) };
        self.put(&[field << 3])?;
        while rest >= 0x80 {
            self.put(&[rest as u8 | 0x80])?;
            rest >>= 7;
        }
        self.put(&[rest as u8])
    }

    /// An enum, whose first case is left out.
    #[inline(always)]
    fn case(&mut self, field: u8, case: i32) -> Option<()> {
        self.number(field, (case != 0).then_some(case.into()))
    }

    #[inline(always)]
    fn text(&mut self, field: u8, text: &str) -> Option<()> {
        if !text.is_empty() {
            let start = self.begin(field)?;
            self.put(text.as_bytes())?;
            self.end(start);
        }
        Some(())
    }

    /// Opens a field that has a length, and returns where its content starts.
    #[inline(always)]
    fn begin(&mut self, field: u8) -> Option<usize> {
        self.put(&[field << 3 | 2, 0]).map(|()| self.len)
    }

    #[inline(always)]
    fn end(&mut self, start: usize) {
        self.buffer[start - 1] = (self.len - start) as u8;
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use prost::Message;

    use super::*;

    #[test]
    fn it_writes_what_prost_does_whenever_that_fits() {
        let rng = &mut Rng::with_seed(1);
        let number = |rng: &mut Rng| {
            let bits = rng.u8(..64);
            (rng.u8(..8) > 0).then(|| (rng.u64(..) >> bits).cast_signed())
        };
        let mut short = 0;
        for _ in 0..20_000 {
            let [node, score, opponent_score, best_reply, index] = [(); 5].map(|()| number(rng));
            let (can_win, outcome) = (node.map(|it| it % 2 == 0), rng.i32(0..4));
            let best = rng.bool().then_some(Move { node, outcome, score, opponent_score });
            let moves = Vec::from_iter(best.filter(|_| rng.u8(..8) == 0));
            let lists_moves = !moves.is_empty();
            let branches = Vec::from_iter((0..rng.u8(..8)).map(|_| Branch {
                neighbor: number(rng),
                direction: rng.i32(0..5),
                weight: number(rng),
            }));
            let answer = Some(if rng.bool() {
                Answer::Respond(RespondResponse { can_win, best, branches, moves, outcome })
            } else {
                Answer::Open(OpenResponse {
                    can_win,
                    best,
                    branches,
                    moves,
                    outcome,
                    best_reply,
                    table: None,
                })
            });
            let (id, index) = ("é".repeat(rng.usize(..8).pow(2)), index.map(i64::cast_unsigned));
            let response = BatchAnalyzeResponse { id, answer, index };

            let expected = response.encode_to_vec();
            let is_short = expected.len() <= size_of::<Buffer>() && !lists_moves;
            assert_eq!(encode(&response, &mut [0; _]), is_short.then_some(&*expected));
            short += usize::from(is_short);
        }
        assert!((5_000..15_000).contains(&short), "{short} were short");
    }
}
