//! Reads an e-mail message: its body as a mail program shows it, then its attachments.

use foldhash::HashSet;
use mail_parser::{MessageParser, MessagePart, MimeHeaders, PartType};

use super::builder::Builder;
use super::{html, refusal};
use crate::error::Result;
use crate::model::Properties;

/// Parts that carry no writing.
const SIGNATURES: [&str; 4] = ["pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "pgp-keys"];
const ENCRYPTED: [&str; 3] = ["encrypted", "pkcs7-mime", "x-pkcs7-mime"];

pub fn read(bytes: &[u8]) -> Result<Builder> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    let message = MessageParser::default().parse(bytes).ok_or_else(|| refusal::corrupt("it is no message"))?;
    if message.parts.first().is_some_and(|root| ENCRYPTED.contains(&subtype(root))) {
        return Err(refusal::locked());
    }
    let mut out = Builder::default();
    for part in message.html_bodies() {
        match &part.body {
            PartType::Html(page) => out.append(html::parse(page), None),
            PartType::Text(text) => out.append(Builder::unchanged(text.replace("\r\n", "\n")), None),
            _ => {}
        }
    }
    // Some programs show the plain version, which need not say the same.
    let shown: HashSet<String> = words(out.text()).collect();
    for part in message.text_bodies() {
        if let PartType::Text(text) = &part.body
            && 2 * words(text).filter(|word| shown.contains(word)).count() < words(text).count()
        {
            out.append(Builder::unchanged(text.replace("\r\n", "\n")), None);
        }
    }
    let is_binary = |part: &&MessagePart| matches!(part.body, PartType::Binary(_) | PartType::InlineBinary(_));
    for (id, part) in (0..).zip(&message.parts) {
        let is_body = message.html_body.contains(&id) || message.text_body.contains(&id);
        let is_attached = is_binary(&part) || !is_body && !part.is_multipart();
        if is_attached && !SIGNATURES.contains(&subtype(part)) {
            let unnamed = match part.body {
                PartType::Message(_) => "attachment.eml",
                PartType::Html(_) => "attachment.html",
                _ => "attachment",
            };
            out.enclose(part.attachment_name().unwrap_or(unnamed), part.contents().to_vec());
        }
    }
    if message.parts.iter().any(|part| part.is_encoding_problem) {
        out.part_not_read("a part of the message", &refusal::corrupt("its encoding is broken"));
    }
    let sender = message.from().and_then(|from| from.first()).and_then(|from| from.name().or(from.address()));
    out.properties = Properties {
        title: message.subject().unwrap_or_default().to_owned(),
        author: sender.unwrap_or_default().to_owned(),
        created: message.date().filter(|date| date.is_valid()).map(|date| date.to_timestamp()),
        ..Properties::default()
    };
    Ok(out)
}

/// Those long enough to tell one text from another.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 4).map(str::to_lowercase)
}

fn subtype<'a>(part: &'a MessagePart) -> &'a str {
    part.content_type().and_then(|kind| kind.subtype()).unwrap_or_default()
}
