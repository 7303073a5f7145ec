//! The proto3 JSON form of every message, through serde.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, SerializeOptions};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// The API's definition, as a `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The same definition, decoded.
pub static DEFINITION: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).expect("the build compiled these descriptors"));

/// A message of any type in its JSON form, with the fields that are zero or false too.
pub struct Printed(pub DynamicMessage);

impl Serialize for Printed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_with_options(serializer, &SerializeOptions::new().skip_default_fields(false))
    }
}

fn kind(name: &str) -> MessageDescriptor {
    DEFINITION.get_message_by_name(name).expect("the build took the names from the descriptors")
}

/// Not generic, so that it is compiled once.
fn printed(name: &str, bytes: &[u8]) -> Result<Printed, prost::DecodeError> {
    DynamicMessage::decode(kind(name), bytes).map(Printed)
}

macro_rules! with_json {
    ($($name:ident)*) => {$(
        impl Serialize for crate::$name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let printed = printed(concat!("corpusd.v1.", stringify!($name)), &self.encode_to_vec());
                printed.map_err(ser::Error::custom)?.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for crate::$name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let message = DynamicMessage::deserialize(kind(concat!("corpusd.v1.", stringify!($name))), deserializer)?;
                message.transcode_to().map_err(de::Error::custom)
            }
        }
    )*};
}

include!(concat!(env!("OUT_DIR"), "/json.rs"));
