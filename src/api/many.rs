//! `AnalyzeMany`: the items of a stream, in one message.

use prost::Message;

use super::{Limits, Session, wire};
use crate::{
    error::{Error, Reason},
    meter::{Meter, make_room},
};

pub(super) fn answer(request: &[u8], limits: &Limits, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    let (mut session, mut answers) = (Session::default(), Vec::new());
    let (mut at, mut index) = (0, 0);
    while let Some(item) = wire::next_item(request, at)? {
        at = item.end;
        meter.spend(1)?;
        let response = session.answer(&request[item], index, limits, meter);
        let len = prost::encoding::message::encoded_len(1, &response);
        if index > 0 && answers.len() + len > limits.max_answer_size {
            let message = format!(
                "the answers together would be over the {} bytes that this server sends \
                 (--max-answer-size): the first {index} fit, so ask the rest in another call",
                limits.max_answer_size
            );
            return Err(Error::new(Reason::AnswerTooLarge, "", message).with_answered(index));
        }
        make_room(&mut answers, len, meter)?;
        answers.push(0x0a);
        response.encode_length_delimited(&mut answers).expect("a Vec grows");
        index += 1;
    }
    Ok(answers)
}
