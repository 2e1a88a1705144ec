//! The fields of each request, read once from the schema's descriptors.

use std::{collections::BTreeMap, sync::LazyLock};

use prost::Message;
use prost_types::{
    DescriptorProto, FieldDescriptorProto, FileDescriptorSet,
    field_descriptor_proto::{Label, Type},
};

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) json_name: String,
    pub(crate) number: u32,
    pub(crate) oneof: Option<i32>,
    pub(crate) kind: Kind,
}

/// The types that requests use. None holds itself, so the schema bounds the depth of a request.
pub(crate) enum Kind {
    Int64,
    /// Only ever in a list.
    Sfixed64,
    Uint32,
    Bool,
    String,
    Bytes,
    Message(Vec<Field>),
    List(Box<Kind>),
    /// From int64 to int64.
    Map,
}

/// The most fields that a message may have.
pub(crate) const MAX_FIELDS: usize = 24;

/// The request of this name, such as `OpenRequest`.
pub(crate) fn request(name: &str) -> &'static Kind {
    static REQUESTS: LazyLock<BTreeMap<String, Kind>> = LazyLock::new(|| {
        let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
        let schema = FileDescriptorSet::decode(&descriptors[..]).expect("build.rs wrote it");
        let messages = Vec::from_iter(schema.file.into_iter().flat_map(|file| file.message_type));
        let requests = messages.iter().filter(|it| it.name().ends_with("Request"));
        requests.map(|it| (it.name().into(), message(it, &messages))).collect()
    });
    &REQUESTS[name]
}

fn message(descriptor: &DescriptorProto, messages: &[DescriptorProto]) -> Kind {
    assert!(descriptor.field.len() <= MAX_FIELDS, "raise MAX_FIELDS for {}", descriptor.name());
    let field = |field: &FieldDescriptorProto| Field {
        name: field.name().into(),
        json_name: field.json_name().into(),
        number: field.number() as u32,
        oneof: field.oneof_index,
        kind: kind(field, messages),
    };
    Kind::Message(descriptor.field.iter().map(field).collect())
}

fn kind(field: &FieldDescriptorProto, messages: &[DescriptorProto]) -> Kind {
    let single = match (field.r#type(), field.type_name().trim_start_matches(".treegame.v1.")) {
        (Type::Int64, _) => Kind::Int64,
        (Type::Sfixed64, _) if field.label() == Label::Repeated => Kind::Sfixed64,
        (Type::Uint32, _) => Kind::Uint32,
        (Type::Bool, _) => Kind::Bool,
        (Type::String, _) => Kind::String,
        (Type::Bytes, _) => Kind::Bytes,
        (Type::Message, "Tree.WeightsEntry") => return Kind::Map,
        (Type::Message, name) if let Some(found) = messages.iter().find(|it| it.name() == name) => {
            message(found, messages)
        }
        _ => unimplemented!("the type of {} has no JSON reader", field.name()),
    };
    if field.label() == Label::Repeated { Kind::List(single.into()) } else { single }
}
