//! Recognises messages and shortcuts by how they open.  A `head` is the start of a file in lower case.

/// Headers that a program writes, where a person who types a memo writes only "From", "To" and "Date".
const MACHINE_HEADERS: [&str; 6] =
    ["mime-version", "content-type", "message-id", "received", "return-path", "delivered-to"];
const SHORTCUT_EXTENSIONS: [&str; 11] =
    ["gdoc", "gsheet", "gslides", "gdraw", "gform", "glink", "url", "webloc", "website", "lnk", "desktop"];
/// A shortcut holds an address and little else.
const SHORTCUT_BYTES: usize = 2048;

/// The headers of a message, in lower case. Mail servers add many thousands of bytes to them.
pub fn mail_headers(file: &[u8]) -> Option<String> {
    let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start();
    let name = |line: &[u8]| {
        let end = line.iter().position(|&byte| byte == b':' || !byte.is_ascii_graphic())?;
        (end > 0 && line[end] == b':').then(|| line[..end].to_ascii_lowercase())
    };
    let is_header = |line: &&[u8]| name(line).is_some() || matches!(line, [b' ' | b'\t', ..]);
    let lines: Vec<&[u8]> = file.split_inclusive(|&byte| byte == b'\n').take_while(is_header).collect();
    let names: Vec<Vec<u8>> = lines.iter().filter_map(|line| name(line)).collect();
    let head = String::from_utf8_lossy(&lines.concat()).to_ascii_lowercase();
    let is_machines = |name: &Vec<u8>| MACHINE_HEADERS.iter().any(|known| known.as_bytes() == name);
    (names.iter().any(is_machines) && (names.len() > 1 || head.contains("boundary="))).then_some(head)
}

/// Each message of a mailbox follows a line that starts with "From ".
pub fn is_mailbox(file: &[u8]) -> bool {
    let first = file.strip_prefix(b"From ").and_then(|rest| rest.splitn(2, |&byte| byte == b'\n').nth(1));
    first.and_then(mail_headers).is_some()
}

/// A saved page has the form of a message, with no recipient.
pub fn is_saved_page(head: &str) -> bool {
    let kind = head.split_once("multipart/").map(|(_, kind)| kind);
    kind.is_some_and(|kind| kind.starts_with("related")) && !head.lines().any(|line| line.starts_with("to:"))
}

pub fn is_shortcut(extension: &str, head: &str, bytes: usize) -> bool {
    let has_address = head.contains("[internetshortcut]")
        || head.starts_with('{') && (head.contains("\"doc_id\"") || head.contains("\"resource_id\""))
        || head.contains("<plist") && head.contains("<key>url</key>");
    let is_bare_address = head.starts_with("http") && head.contains("://") && head.split_whitespace().count() == 1;
    bytes <= SHORTCUT_BYTES && (has_address || is_bare_address)
        || SHORTCUT_EXTENSIONS.contains(&extension) && (bytes <= SHORTCUT_BYTES || head.is_empty())
}
