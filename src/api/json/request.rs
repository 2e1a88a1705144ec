//! A request in ProtoJSON, written as protobuf while it is read.
//!
//! The generated reader refuses some of what ProtoJSON allows: null for a list, `3.0` or `"1e2"` for
//! an integer, and a key twice, of which the last wins. It would also make a struct of hundreds of
//! bytes of each `{}`. This builds nothing but the bytes, and asks for memory as they grow.

use std::{borrow::Cow, collections::BTreeMap, fmt, ops::Range};

use base64::{
    Engine,
    engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};
use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::value::RawValue;

use super::{
    integer,
    schema::{self, Field, Kind, MAX_FIELDS},
};
use crate::{
    error::{Error, quote},
    meter::{Meter, make_room},
};

#[derive(Debug)]
pub(crate) enum Fault {
    Json(serde_json::Error),
    /// The meter said no.
    Refused(Error),
}

#[derive(Clone, Copy)]
pub(crate) enum Dialect<'a> {
    ProtoJson,
    /// A line of a batch file, whose `id` and `own_keys` are left to the caller. Any unknown field may
    /// be null, as pandas writes each column of a frame on each line.
    BatchLine {
        own_keys: &'a [String],
    },
}

/// The protobuf form of `json`, which is the request of this `name`.
pub(crate) fn to_protobuf(
    name: &str,
    json: &[u8],
    dialect: Dialect,
    meter: &dyn Meter,
) -> Result<Vec<u8>, Fault> {
    let may_have_floats = may_have_floats(json);
    let mut writer = Writer { bytes: Vec::new(), dialect, may_have_floats, meter, refusal: None };
    meter.spend(json.len() / 2).map_err(Fault::Refused)?;
    // serde_json copies a long number, or a string with escapes, into a buffer that doubles.
    meter.reserve(3 * json.len()).map_err(Fault::Refused)?;
    make_room(&mut writer.bytes, json.len().min(256), meter).map_err(Fault::Refused)?;
    let mut reader = serde_json::Deserializer::from_slice(json);
    let whole = Slot { kind: schema::request(name), field: None, writer: &mut writer };
    let read = whole.deserialize(&mut reader).and_then(|_| reader.end());
    match writer.refusal {
        Some(refusal) => Err(Fault::Refused(refusal)),
        None => read.map(|()| writer.bytes).map_err(Fault::Json),
    }
}

/// Whether a point or an exponent follows any digit.
fn may_have_floats(json: &[u8]) -> bool {
    let pairs = json.iter().zip(json.get(1..).unwrap_or_default());
    // A fold with no early exit compiles to vector instructions.
    pairs.fold(false, |found, (digit, next)| {
        found | (digit.is_ascii_digit() & matches!(next, b'.' | b'e' | b'E'))
    })
}

const VARINT: u32 = 0;
const SIZED: u32 = 2;
const MAX_VARINT_LEN: usize = 10;

struct Writer<'a> {
    bytes: Vec<u8>,
    dialect: Dialect<'a>,
    may_have_floats: bool,
    meter: &'a dyn Meter,
    /// serde's errors carry only text, so the meter's waits here.
    refusal: Option<Error>,
}

impl Writer<'_> {
    fn check<E: de::Error>(&mut self, metered: Result<(), Error>) -> Result<(), E> {
        metered.map_err(|refusal| E::custom(self.refusal.insert(refusal)))
    }

    fn make_room<E: de::Error>(&mut self, more: usize) -> Result<(), E> {
        let room = make_room(&mut self.bytes, more, self.meter);
        self.check(room)
    }

    fn varint<E: de::Error>(&mut self, mut value: u64) -> Result<(), E> {
        self.make_room(MAX_VARINT_LEN)?;
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8);
        Ok(())
    }

    fn number<E: de::Error>(&mut self, field: u32, value: i64) -> Result<(), E> {
        self.varint((field << 3 | VARINT).into())?;
        self.varint(value as u64)
    }

    /// Writes a field whose length is known only after its `body`.
    fn sized<E: de::Error>(
        &mut self,
        field: u32,
        body: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        self.varint((field << 3 | SIZED).into())?;
        let start = self.bytes.len();
        body(self)?;
        let end = self.bytes.len();
        self.varint((end - start) as u64)?;
        let length_len = self.bytes.len() - end;
        self.bytes[start..].rotate_right(length_len);
        Ok(())
    }

    fn message<'de, A: MapAccess<'de>>(
        &mut self,
        fields: &[Field],
        is_outermost: bool,
        mut object: A,
    ) -> Result<(), A::Error> {
        let mut written: [Range<usize>; MAX_FIELDS] = Default::default();
        let names = FieldName { fields, dialect: self.dialect, is_outermost };
        while let Some(key) = object.next_key_seed(names)? {
            let place = match key {
                Key::Field(place) => place,
                Key::Skipped => {
                    object.next_value::<IgnoredAny>()?;
                    continue;
                }
                Key::MustBeNull(name) => {
                    object.next_value::<()>().map_err(|_| names.unknown::<A::Error>(&name))?;
                    continue;
                }
            };
            let (field, earlier) = (&fields[place], written[place].clone());
            if !earlier.is_empty() {
                // A byte moves at most once for each field before it, so this stays linear.
                self.bytes.drain(earlier.clone());
                for later in written.iter_mut().filter(|it| it.start >= earlier.end) {
                    *later = later.start - earlier.len()..later.end - earlier.len();
                }
            }
            let start = self.bytes.len();
            let slot = Slot { kind: &field.kind, field: Some(field), writer: self };
            if let Read::Number(number) = object.next_value_seed(slot)? {
                self.number(field.number, number)?;
            }
            written[place] = start..self.bytes.len();
        }
        let given = fields.iter().zip(&written).filter(|(_, bytes)| !bytes.is_empty());
        let cases = given.map(|(field, _)| field).filter(|field| field.oneof.is_some());
        let mut pairs = cases.clone().zip(cases.skip(1));
        match pairs.find(|(one, other)| one.oneof == other.oneof) {
            Some((Field { name: one, .. }, Field { name: other, .. })) => {
                Err(de::Error::custom(format!("give `{one}` or `{other}`, not both")))
            }
            None => Ok(()),
        }
    }

    /// Numbers are packed: they have no keys of their own.
    fn list<'de, A: SeqAccess<'de>>(
        &mut self,
        kind: &Kind,
        field: &Field,
        mut array: A,
    ) -> Result<(), A::Error> {
        loop {
            self.check(self.meter.spend(1))?;
            match array.next_element_seed(Slot { kind, field: Some(field), writer: self })? {
                Some(Read::Number(number)) if matches!(kind, Kind::Sfixed64) => {
                    self.make_room(size_of::<i64>())?;
                    self.bytes.extend(number.to_le_bytes());
                }
                Some(Read::Number(number)) => self.varint(number as u64)?,
                Some(Read::Written) => {}
                Some(Read::Null) => {
                    return Err(de::Error::custom(format!("`{}` cannot list null", field.name)));
                }
                None => return Ok(()),
            }
        }
    }

    fn map<'de, A: MapAccess<'de>>(
        &mut self,
        field: &Field,
        mut object: A,
    ) -> Result<(), A::Error> {
        /// The nodes of a `BTreeMap` may be under half full, and have links.
        const BYTES_PER_ENTRY: usize = 3 * size_of::<(i64, i64)>();
        let (kind, mut entries) = (&Kind::Int64, BTreeMap::new());
        while let Some(Read::Number(key)) =
            object.next_key_seed(Slot { kind, field: Some(field), writer: self })?
        {
            self.check(self.meter.pass(1, BYTES_PER_ENTRY))?;
            match object.next_value_seed(Slot { kind, field: Some(field), writer: self })? {
                Read::Number(value) => entries.insert(key, value),
                _ => entries.remove(&key),
            };
        }
        entries.into_iter().try_for_each(|(key, value)| {
            self.sized(field.number, |entry| {
                entry.number(1, key)?;
                entry.number(2, value)
            })
        })
    }

    /// In either alphabet, with or without padding, and in lines as `base64` prints it.
    fn base64<E: de::Error>(&mut self, text: &str) -> Result<(), E> {
        let engine = if text.contains(['-', '_']) { URL_SAFE_NO_PAD } else { STANDARD_NO_PAD };
        let mut text = Cow::Borrowed(text.as_bytes());
        if memchr::memchr2(b'\r', b'\n', &text).is_some() {
            self.check(self.meter.reserve(text.len()))?;
            text.to_mut().retain(|byte| !matches!(byte, b'\r' | b'\n'));
        }
        let unpadded = text.iter().rposition(|&byte| byte != b'=').map_or(0, |last| last + 1);
        self.make_room(base64::decoded_len_estimate(unpadded))?;
        let decoded = engine.decode_vec(&text[..unpadded], &mut self.bytes);
        decoded.map_err(|fault| E::custom(format!("expected base64: {fault}")))
    }
}

/// Where a JSON value goes.
struct Slot<'a, 'm> {
    kind: &'a Kind,
    /// Absent for the whole request.
    field: Option<&'a Field>,
    writer: &'a mut Writer<'m>,
}

/// What became of a JSON value.
enum Read {
    Null,
    /// Left to the message, list or map around it, which each write it differently.
    Number(i64),
    Written,
}

impl Slot<'_, '_> {
    fn unexpected<E: de::Error>(&self, found: impl fmt::Display) -> E {
        let place = self.field.map_or(String::new(), |field| format!(" for `{}`", field.name));
        E::custom(format!("expected {}{place}, not {found}", self as &dyn de::Expected))
    }

    fn integer<E: de::Error>(&self, value: i64) -> Result<Read, E> {
        match self.kind {
            Kind::Int64 | Kind::Sfixed64 => Ok(Read::Number(value)),
            Kind::Uint32 if u32::try_from(value).is_ok() => Ok(Read::Number(value)),
            _ => Err(self.unexpected(value)),
        }
    }

    fn integer_as_written<E: de::Error>(&self, json: &str) -> Result<Read, E> {
        match integer::from_json(json) {
            Some(value) => self.integer(value),
            _ if json == "null" => Ok(Read::Null),
            _ if json.starts_with('[') => Err(self.unexpected("a list")),
            _ if json.starts_with('{') => Err(self.unexpected("an object")),
            _ => match super::text(json) {
                Some(text) => Err(self.unexpected(quote(&text))),
                None => Err(self.unexpected(format_args!("{json:.40}"))),
            },
        }
    }
}

impl<'de> DeserializeSeed<'de> for Slot<'_, '_> {
    type Value = Read;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Read, D::Error> {
        match self.kind {
            // serde_json would round a float. Going by the text is slower, so only where it might.
            Kind::Int64 | Kind::Sfixed64 | Kind::Uint32 if self.writer.may_have_floats => {
                self.integer_as_written(<&RawValue>::deserialize(reader)?.get())
            }
            _ => reader.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Slot<'_, '_> {
    type Value = Read;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self.kind {
            Kind::Int64 | Kind::Sfixed64 => "an integer of 64 bits",
            Kind::Uint32 => "an integer from 0 to 4294967295",
            Kind::Bool => "true or false",
            Kind::String => "a string",
            Kind::Bytes => "a string of base64",
            Kind::Message(_) | Kind::Map => "an object",
            Kind::List(_) => "a list",
        })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Read, E> {
        self.field.map(|_| Read::Null).ok_or_else(|| self.unexpected("null"))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Read, E> {
        match self.kind {
            Kind::Bool => Ok(Read::Number(value.into())),
            _ => Err(self.unexpected(value)),
        }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Read, E> {
        self.integer(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Read, E> {
        self.integer(value.try_into().map_err(|_| self.unexpected::<E>(value))?)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Read, E> {
        // An integer comes here only as `-0`, or where it is too large.
        if value == 0.0 { self.integer(0) } else { Err(self.unexpected(format_args!("{value:?}"))) }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Read, E> {
        match (self.kind, self.field) {
            (Kind::String, Some(field)) => self.writer.sized(field.number, |writer| {
                writer.make_room(text.len() + MAX_VARINT_LEN)?;
                writer.bytes.extend_from_slice(text.as_bytes());
                Ok(())
            }),
            (Kind::Bytes, Some(field)) => self.writer.sized(field.number, |it| it.base64(text)),
            (Kind::Int64 | Kind::Sfixed64 | Kind::Uint32, _) if let Ok(value) = text.parse() => {
                return self.integer(value);
            }
            _ => Err(self.unexpected(quote(text))),
        }?;
        Ok(Read::Written)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, array: A) -> Result<Read, A::Error> {
        let (Kind::List(kind), Some(field)) = (self.kind, self.field) else {
            return Err(self.unexpected("a list"));
        };
        match **kind {
            Kind::Int64 | Kind::Sfixed64 | Kind::Uint32 | Kind::Bool => {
                self.writer.sized(field.number, |writer| writer.list(kind, field, array))
            }
            _ => self.writer.list(kind, field, array),
        }?;
        Ok(Read::Written)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Read, A::Error> {
        match (self.kind, self.field) {
            (Kind::Message(fields), None) => self.writer.message(fields, true, object),
            (Kind::Message(fields), Some(field)) => {
                self.writer.sized(field.number, |writer| writer.message(fields, false, object))
            }
            (Kind::Map, Some(field)) => self.writer.map(field, object),
            _ => Err(self.unexpected("an object")),
        }?;
        Ok(Read::Written)
    }
}

/// Reads the keys of a message.
#[derive(Clone, Copy)]
struct FieldName<'a> {
    fields: &'a [Field],
    dialect: Dialect<'a>,
    is_outermost: bool,
}

enum Key {
    /// By its place in the message.
    Field(usize),
    Skipped,
    MustBeNull(String),
}

impl FieldName<'_> {
    fn unknown<E: de::Error>(&self, name: &str) -> E {
        let name = name[..name.floor_char_boundary(100)].escape_debug();
        let known = Vec::from_iter(self.fields.iter().map(|it| &*it.json_name)).join(", ");
        let hint = match self.dialect {
            Dialect::BatchLine { .. } if self.is_outermost => "; name a key of your own in --keep",
            _ => "",
        };
        E::custom(format!("unknown field `{name}`, expected one of {known}{hint}"))
    }
}

impl<'de> DeserializeSeed<'de> for FieldName<'_> {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Key, D::Error> {
        reader.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FieldName<'_> {
    type Value = Key;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the name of a field")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Key, E> {
        let place = self.fields.iter().position(|it| it.json_name == name || it.name == name);
        let Dialect::BatchLine { own_keys } = self.dialect else {
            return place.map(Key::Field).ok_or_else(|| self.unknown(name));
        };
        Ok(match place {
            Some(_) if self.is_outermost && name == "id" => Key::Skipped,
            Some(place) => Key::Field(place),
            None if self.is_outermost && own_keys.iter().any(|key| key == name) => Key::Skipped,
            None => Key::MustBeNull(name.into()),
        })
    }
}
