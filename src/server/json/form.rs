//! Reads a request from a multipart form, so that a file needs no Base64.
//!
//! A part's name is the path of a field, such as `check.orderId`. Each part is encoded as a request of its own, since
//! protobuf reads messages that follow each other as one.

use axum::body::Bytes;
use prost::Message;
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

use super::{shape, wire};
use crate::api;
use crate::error::{Error, Result};

/// Deeper than any field of the API lies.
const DEEPEST_PATH: usize = 16;
/// Room for a batch's files and every option. Each part costs a look at all before it.
const MAX_PARTS: usize = 2000;

pub async fn encode(kind: MessageDescriptor, content_type: &str, body: Bytes) -> Result<Vec<u8>> {
    let broken = |cause| Error::invalid(format!("the form cannot be read: {cause}; let the HTTP client build it"));
    let body = tokio_stream::once(Ok::<_, std::convert::Infallible>(body));
    let mut parts = multer::Multipart::new(body, multer::parse_boundary(content_type).map_err(broken)?);
    let (mut request, mut filled) = (Vec::new(), Vec::new());
    while let Some(part) = parts.next_field().await.map_err(broken)? {
        let (name, file_name) = (part.name().unwrap_or_default().to_owned(), part.file_name().map(str::to_owned));
        let content = part.bytes().await.map_err(broken)?;
        let encoded = fields(&kind, &name).and_then(|path| {
            claim(&path, &mut filled)?;
            encode_part(&path, file_name, content)
        });
        request.extend(encoded.map_err(|error| error.about(format_args!("the form's part {name:?}")))?);
    }
    Ok(request)
}

/// The fields from the request down to the one that a part names.
fn fields(kind: &MessageDescriptor, name: &str) -> Result<Vec<FieldDescriptor>> {
    let (mut path, mut within) = (Vec::new(), Some(kind.clone()));
    for step in name.splitn(DEEPEST_PATH, '.') {
        let field = within.and_then(|message| message.get_field_by_json_name(step).or(message.get_field_by_name(step)));
        let unknown = || Error::invalid(format!("{} has no such field; /openapi.json lists them", kind.name()));
        let field = field.ok_or_else(unknown)?;
        within = shape::nested(&field);
        path.push(field);
    }
    Ok(path)
}

/// A second value would replace the first, and one of two files would pass as checked.
fn claim(path: &[FieldDescriptor], filled: &mut Vec<Vec<FieldDescriptor>>) -> Result<()> {
    let rivals = |a: &FieldDescriptor, b: &FieldDescriptor| {
        a.containing_oneof().is_some() && a.containing_oneof() == b.containing_oneof()
    };
    let clashes = |earlier: &Vec<FieldDescriptor>| {
        // Each part below a list adds an entry of its own.
        let parting = earlier.iter().zip(path).find(|(a, b)| a != b || a.is_list());
        parting.is_none_or(|(a, b)| a != b && rivals(a, b))
    };
    if filled.len() == MAX_PARTS {
        return Err(Error::invalid(format!("a form has {MAX_PARTS} parts at most; send fewer at a time")));
    }
    if filled.iter().any(clashes) {
        return Err(Error::invalid("an earlier part has set this field, or one that excludes it; send one of them"));
    }
    filled.push(path.to_vec());
    Ok(())
}

fn encode_part(path: &[FieldDescriptor], file_name: Option<String>, content: Bytes) -> Result<Vec<u8>> {
    let Some((field, above)) = path.split_last() else { return Ok(Vec::new()) };
    let own = if shape::is_file(field) {
        // A path that was sent without curl's "@" must not be checked in the file's place.
        let name = file_name.ok_or_else(|| Error::invalid("this must be a file, as curl sends with -F NAME=@PATH"))?;
        enclose(field, api::File { name, content: content.into(), ..Default::default() }.encode_to_vec())
    } else {
        let text = str::from_utf8(&content).map_err(|_| Error::invalid("it is not UTF-8; send it as a file"))?;
        // JSON takes numbers, enums and times as strings too.
        let literal = shape::nested(field).is_some() || field.kind() == Kind::Bool;
        let value = literal.then(|| serde_json::from_str(text).ok()).flatten().unwrap_or_else(|| Value::from(text));
        let value = if field.is_list() && !value.is_array() { json!([value]) } else { value };
        wire::encode(field.parent_message().clone(), json!({field.json_name(): value}).to_string().as_bytes())?
    };
    Ok(above.iter().rev().fold(own, |inner, field| enclose(field, inner)))
}

/// A message that holds nothing but `inner`, in this field.
fn enclose(field: &FieldDescriptor, inner: Vec<u8>) -> Vec<u8> {
    let mut outer = Vec::new();
    prost::encoding::bytes::encode(field.number(), &inner, &mut outer);
    outer
}
