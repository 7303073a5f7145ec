//! Reads an e-mail message: its body as a mail program shows it, then its attachments.

use foldhash::HashSet;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Encoding, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use super::builder::Builder;
use super::{encoding, html, refusal};
use crate::error::Result;
use crate::model::Properties;

/// Parts that carry no writing.
const SIGNATURES: [&str; 4] = ["pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "pgp-keys"];
const ENCRYPTED: [&str; 3] = ["encrypted", "pkcs7-mime", "x-pkcs7-mime"];

pub fn read_mailbox(bytes: &[u8]) -> Result<Builder> {
    let mut out = Builder::default();
    for (number, message) in (1..).zip(MessageIterator::new(bytes)) {
        match message.map_err(refusal::corrupt).and_then(|message| read(message.contents())) {
            Ok(message) => out.append(message, None),
            Err(error) => out.part_not_read(&format!("message {number}"), &error),
        }
    }
    Ok(out)
}

pub fn read(bytes: &[u8]) -> Result<Builder> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    let message = MessageParser::default().parse(bytes).ok_or_else(|| refusal::corrupt("it is no message"))?;
    if message.parts.first().is_some_and(|root| ENCRYPTED.contains(&subtype(root))) {
        return Err(refusal::locked());
    }
    let mut out = Builder::default();
    for part in message.html_bodies() {
        match &part.body {
            PartType::Html(page) => out.append(html::parse(&body(&message, part, page)), None),
            PartType::Text(text) => out.append(Builder::unchanged(body(&message, part, text)), None),
            _ => {}
        }
    }
    // Some programs show the plain version, which need not say the same.
    let shown: HashSet<String> = words(out.text()).collect();
    for part in message.text_bodies() {
        if let PartType::Text(text) = &part.body
            && let text = body(&message, part, text)
            && 2 * words(&text).filter(|word| shown.contains(word)).count() < words(&text).count()
        {
            out.append(Builder::unchanged(text), None);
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
            out.enclose(part.attachment_name().unwrap_or(unnamed), as_sent(&message, part));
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

/// The parser decodes text by its label, which is often missing or wrong.
fn as_sent(message: &Message, part: &MessagePart) -> Vec<u8> {
    let raw = message.raw_message.get(part.offset_body as usize..part.offset_end as usize);
    let sent = raw.filter(|_| part.is_text()).and_then(|raw| match part.encoding {
        Encoding::None => Some(raw.to_vec()),
        Encoding::QuotedPrintable => quoted_printable_decode(raw),
        Encoding::Base64 => base64_decode(raw),
    });
    sent.unwrap_or_else(|| part.contents().to_vec())
}

/// `parsed` is the parser's reading, which stands for encodings such as ISO-2022-JP that use only ASCII's bytes.
fn body(message: &Message, part: &MessagePart, parsed: &str) -> String {
    let label = part.content_type().and_then(|kind| kind.attribute("charset"));
    let declared = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
    let sent = Some(as_sent(message, part)).filter(|sent| !sent.is_ascii());
    let read = sent.and_then(|sent| encoding::decode_with(&sent, declared).ok());
    read.as_deref().unwrap_or(parsed).replace("\r\n", "\n")
}

/// Those long enough to tell one text from another.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 4).map(str::to_lowercase)
}

fn subtype<'a>(part: &'a MessagePart) -> &'a str {
    part.content_type().and_then(|kind| kind.subtype()).unwrap_or_default()
}
