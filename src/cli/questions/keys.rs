//! The keys of a JSON object, with their values as they were written.

use std::{borrow::Cow, fmt};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::api::json;

#[derive(Default)]
pub(super) struct Keys<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Keys<'a> {
    pub(super) fn of(object: &'a str) -> serde_json::Result<Self> {
        let mut reader = serde_json::Deserializer::from_str(object);
        let keys = reader.deserialize_map(Self::default())?;
        reader.end()?;
        Ok(keys)
    }

    /// The last value of `key`, unless that is null.
    pub(super) fn get(&self, key: &str) -> Option<&'a str> {
        self.written(key).filter(|&value| value != "null")
    }

    pub(super) fn written(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|&(_, value)| value)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(name, value)| (&**name, *value))
    }
}

impl<'a> Visitor<'a> for Keys<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = object.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((json::text(name.get()).unwrap_or(name.get().into()), value.get()));
        }
        Ok(self)
    }
}
