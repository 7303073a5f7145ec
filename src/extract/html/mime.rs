//! Takes the page out of a web archive (MHTML), which some programs save under a Word file's name.

use crate::extract::encoding::from_base64;

/// The headers and the decoded body of the first HTML part.
pub fn html_part(archive: &str) -> Option<(String, Vec<u8>)> {
    let archive = archive.replace("\r\n", "\n").replace('\r', "\n");
    let marker = archive.to_ascii_lowercase().find("boundary=")? + "boundary=".len();
    let boundary = archive[marker..].trim_start_matches('"').split(['"', '\n', ';']).next()?;
    archive.split(&format!("--{boundary}")).skip(1).find_map(|part| {
        let (headers, body) = part.split_once("\n\n")?;
        let headers = Some(headers.to_ascii_lowercase()).filter(|headers| headers.contains("text/html"))?;
        let body = if headers.contains("quoted-printable") {
            quoted_printable(body)
        } else if headers.contains("base64") {
            from_base64(body)?
        } else {
            body.into()
        };
        Some((headers, body))
    })
}

fn quoted_printable(body: &str) -> Vec<u8> {
    let body = body.replace("=\n", "");
    let mut pieces = body.split('=');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escape = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.unwrap_or((b'=', piece));
        bytes.push(byte);
        bytes.extend(rest.as_bytes());
    }
    bytes
}
