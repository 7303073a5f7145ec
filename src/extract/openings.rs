//! Recognises messages and shortcuts by how they open. Each function takes the start of a file in lower case.

/// Headers that a program writes, where a person who types a memo writes only "From", "To" and "Date".
const MACHINE_HEADERS: [&str; 6] =
    ["mime-version", "content-type", "message-id", "received", "return-path", "delivered-to"];
const SHORTCUT_EXTENSIONS: [&str; 11] =
    ["gdoc", "gsheet", "gslides", "gdraw", "gform", "glink", "url", "webloc", "website", "lnk", "desktop"];
/// A shortcut holds an address and little else.
const SHORTCUT_BYTES: usize = 2048;

pub fn has_mail_headers(head: &str) -> bool {
    let lines = head.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with([' ', '\t']));
    let is_name = |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
    let names: Vec<&str> = lines.map_while(|line| Some(line.split_once(':')?.0).filter(is_name)).collect();
    names.iter().any(|name| MACHINE_HEADERS.contains(name)) && (names.len() > 1 || head.contains("boundary="))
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
