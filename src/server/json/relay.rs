//! Hands one admitted HTTP request to its gRPC handler, and the handler's answer back.

use std::io::Read;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use prost::Message;
use prost::bytes::Buf;
use prost_reflect::MethodDescriptor;
use tokio_stream::StreamExt;
use tonic::codec::{DecodeBuf, Decoder};
use tonic::{Status, Streaming};
use tower::ServiceExt;

use super::form;
use super::operations;
use super::shape::{self, Shape};
use super::wire::{self, BYTES, FORM, JSON, PROTO};
use crate::api;
use crate::error::{Error, Reason, Result};
use crate::server::grpc::{Call, status};

#[derive(Clone)]
pub struct Relay {
    pub method: MethodDescriptor,
    pub handlers: Router,
}

pub async fn call(State(relay): State<Relay>, Extension(call): Extension<Call>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let accepted: &[&str] = if Shape::of(&relay.method) == Shape::Upload { &[BYTES] } else { &[JSON, PROTO, FORM] };
    let stated = header(&head.headers, CONTENT_TYPE).split(';').next().unwrap_or_default().trim();
    let Some(format) = accepted.iter().find(|format| format.eq_ignore_ascii_case(stated)) else {
        let error = Error::invalid(format!("send the header Content-Type, as {}", accepted.join(" or ")));
        return (StatusCode::UNSUPPORTED_MEDIA_TYPE, wire::failure(error)).into_response();
    };
    if let Some(query) = head.uri.query().filter(|query| !query.is_empty()) {
        return wire::failure(Error::invalid("a call takes its fields in the body, not in the address").about(query));
    }
    relay.serve(call, format, &head.headers, body).await.unwrap_or_else(wire::failure)
}

impl Relay {
    async fn serve(&self, call: Call, format: &str, headers: &HeaderMap, body: Body) -> Result<Response> {
        let (shape, kind) = (Shape::of(&self.method), self.method.output());
        let packed = match header(headers, CONTENT_ENCODING) {
            "" | "identity" => false,
            "gzip" if shape != Shape::Upload => true,
            _ => return Err(Error::new(Reason::Unimplemented, "this call takes no such Content-Encoding; use none")),
        };
        let frames = if shape == Shape::Upload {
            let piece = |chunk: Bytes| frame(&api::UploadFileRequest { chunk: chunk.into() }.encode_to_vec());
            Body::from_stream(body.into_data_stream().map(move |chunk| chunk.map(piece)))
        } else {
            Body::from(frame(&self.request(&call, format, headers, read(&call, headers, body, packed).await?).await?))
        };
        let mut answers = self.send(&call, frames).await?;
        match shape {
            Shape::Unary | Shape::Upload => {
                let answer = answers.message().await?.unwrap_or_default();
                if format == PROTO {
                    return Ok(([(CONTENT_TYPE, PROTO)], answer).into_response());
                }
                // Without the call's deadline: a change that was made must not be reported as failed.
                let print = move |_: &_| Ok(wire::answer(&wire::decode(kind, &answer)?));
                call.permit.run_now(Default::default(), print).await
            }
            Shape::Download => {
                let chunk = |piece: Bytes| api::RenderReportResponse::decode(piece).map(|piece| piece.chunk);
                let file = answers.map(move |piece| Ok::<_, axum::BoxError>(chunk(piece?)?));
                Ok(([(CONTENT_TYPE, BYTES)], Body::from_stream(file)).into_response())
            }
            Shape::Operation => operations::start(&call, kind, answers).await,
        }
    }

    /// The request's binary form.
    async fn request(&self, call: &Call, format: &str, headers: &HeaderMap, body: Vec<u8>) -> Result<Vec<u8>> {
        let kind = self.method.input();
        match format {
            JSON => call.permit.run_now(call.task.clone(), move |_| wire::encode(kind, &body)).await,
            FORM => form::encode(kind, header(headers, CONTENT_TYPE), body.into()).await,
            _ => Ok(body),
        }
    }

    async fn send(&self, call: &Call, frames: Body) -> Result<Streaming<Bytes>> {
        let request = Request::post(shape::path(&self.method)).extension(call.clone()).body(frames);
        let request = request.map_err(|cause| Error::new(Reason::Internal, cause.to_string()))?;
        let Ok(response) = self.handlers.clone().oneshot(request).await;
        match Status::from_header_map(response.headers()) {
            Some(bare) if status::lacks_reason(&bare) => Err(status::explain(&bare, largest(call))),
            Some(failure) => Err(failure.into()),
            None => {
                Ok(Streaming::new_response(Undecoded, response.into_body(), StatusCode::OK, None, Some(usize::MAX)))
            }
        }
    }
}

/// The whole body, within the limit on a request both as it arrives and once it is unpacked.
async fn read(call: &Call, headers: &HeaderMap, body: Body, packed: bool) -> Result<Vec<u8>> {
    let largest = largest(call);
    let within = move |bytes: usize| if bytes > largest as usize { Err(status::too_large(largest)) } else { Ok(()) };
    within(header(headers, CONTENT_LENGTH).parse().unwrap_or(0))?;
    let (mut pieces, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(piece) = pieces.next().await {
        bytes.extend_from_slice(&piece.map_err(|cause| Status::from_error(cause.into()))?);
        within(bytes.len())?;
    }
    if !packed {
        return Ok(bytes);
    }
    let permit = call.permit.clone();
    let unpack = move |_: &_| {
        let mut unpacked = Vec::new();
        let read = flate2::read::MultiGzDecoder::new(&*bytes).take(u64::from(largest) + 1).read_to_end(&mut unpacked);
        within(read.map_err(|cause| Error::invalid(format!("the request is not gzip: {cause}")))?)?;
        permit.charge_up_to(unpacked.len()).map(|()| unpacked)
    };
    // In its turn, so that many small requests cannot all swell at once.
    call.permit.run(call.task.clone(), unpack).await
}

fn largest(call: &Call) -> u32 {
    call.service.corpus.config().server.max_message_bytes
}

fn header(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// A message as gRPC sends it: not compressed, and after its length.
fn frame(message: &[u8]) -> Bytes {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}

/// Leaves each message as its bytes.
struct Undecoded;

impl Decoder for Undecoded {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(message.copy_to_bytes(message.remaining())))
    }
}
