//! How a method's definition decides its form over plain HTTP.

use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A message for a message.
    Unary,
    /// It takes a stream of bytes, which is the request's body.
    Upload,
    /// It gives a stream of bytes, which is the answer's body.
    Download,
    /// It gives a stream of messages, which the caller polls for.
    Operation,
}

impl Shape {
    pub fn of(method: &MethodDescriptor) -> Self {
        match (method.is_client_streaming(), method.is_server_streaming()) {
            (true, _) => Self::Upload,
            (false, false) => Self::Unary,
            (false, true) if method.output().fields().all(|field| field.kind() == Kind::Bytes) => Self::Download,
            (false, true) => Self::Operation,
        }
    }
}

pub fn methods(api: &DescriptorPool) -> Vec<MethodDescriptor> {
    api.services().flat_map(|service| service.methods().collect::<Vec<_>>()).collect()
}

pub fn path(method: &MethodDescriptor) -> String {
    format!("/{}/{}", method.parent_service().full_name(), method.name())
}

pub fn is_file(field: &FieldDescriptor) -> bool {
    field.kind().as_message().is_some_and(|message| message.full_name() == "corpusd.v1.File")
}

/// The message in a field, unless JSON writes it as one string, as it does a timestamp.
pub fn nested(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    field.kind().as_message().filter(|message| message.package_name() != "google.protobuf").cloned()
}
