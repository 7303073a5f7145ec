//! Messages and errors as the Connect protocol writes them.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor};
use serde::Serialize;
use serde_json::{Value, json};
use tonic::Status;

use crate::api::Printed;
use crate::error::status::{DOMAIN, REASON_TRAILER};
use crate::error::{Class, Error, Reason, Result};

pub const JSON: &str = "application/json";
pub const PROTO: &str = "application/proto";
pub const FORM: &str = "multipart/form-data";
pub const BYTES: &str = "application/octet-stream";

pub fn decode(kind: MessageDescriptor, bytes: &[u8]) -> Result<Printed> {
    let unreadable = |cause| Error::new(Reason::Internal, format!("the answer cannot be decoded: {cause}"));
    DynamicMessage::decode(kind, bytes).map(Printed).map_err(unreadable)
}

/// The binary form of a request. An unknown field is refused, since a misspelt option would change a result in silence.
pub fn encode(kind: MessageDescriptor, json: &[u8]) -> Result<Vec<u8>> {
    let name = kind.name().to_owned();
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut parser = serde_json::Deserializer::from_slice(if json.is_empty() { b"{}" } else { json });
    let message = DynamicMessage::deserialize(kind, &mut parser).and_then(|message| parser.end().map(|()| message));
    let wrong = |cause| Error::invalid(format!("this is no {name}: {cause}; /openapi.json describes its fields"));
    Ok(message.map_err(wrong)?.encode_to_vec())
}

pub fn answer(message: &impl Serialize) -> Response {
    match serde_json::to_vec(message) {
        Ok(json) => ([(CONTENT_TYPE, JSON)], json).into_response(),
        Err(cause) => failure(Error::new(Reason::Internal, format!("the answer has no JSON form: {cause}"))),
    }
}

/// Connect's name and HTTP status for each class of error.
pub fn code(class: Class) -> (&'static str, u16) {
    match class {
        Class::Input | Class::Request => ("invalid_argument", 400),
        Class::Precondition => ("failed_precondition", 400),
        Class::Unauthenticated => ("unauthenticated", 401),
        Class::Denied => ("permission_denied", 403),
        Class::NotFound => ("not_found", 404),
        Class::Exhausted => ("resource_exhausted", 429),
        Class::Cancelled => ("canceled", 499),
        Class::Internal => ("internal", 500),
        Class::Unimplemented => ("unimplemented", 501),
        Class::Unavailable => ("unavailable", 503),
        Class::Deadline => ("deadline_exceeded", 504),
    }
}

/// The reason stands twice: plainly, and in the details, where a Connect client looks for it.
pub fn error_body(error: Error) -> Value {
    let (code, reason) = (code(error.reason.class()).0, error.reason.code());
    let info = tonic_types::pb::ErrorInfo { reason: reason.into(), domain: DOMAIN.into(), ..Default::default() };
    let detail = json!({"type": "google.rpc.ErrorInfo", "value": BASE64_STANDARD_NO_PAD.encode(info.encode_to_vec())});
    json!({"code": code, "reason": reason, "message": Status::from(error).message(), "details": [detail]})
}

pub fn failure(error: Error) -> Response {
    let reason = error.reason;
    let status = StatusCode::from_u16(code(reason.class()).1).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let headers = [("content-type", JSON), (REASON_TRAILER, reason.code())];
    let mut response = (status, headers, error_body(error).to_string()).into_response();
    let advice = match reason {
        Reason::Unauthenticated => Some((WWW_AUTHENTICATE, "Bearer")),
        Reason::Overloaded => Some((RETRY_AFTER, "1")),
        _ => None,
    };
    response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
