//! Picks the branch of OOXML's `AlternateContent` that Office shows.

use super::xml::Node;

/// The prefixes of Office's own extensions, without the years that end them.
const UNDERSTOOD: [&str; 17] =
    ["w", "wp", "wps", "wpg", "wpc", "wpi", "a", "p", "x", "c", "cx", "v", "o", "m", "am", "aink", "asvg"];

/// The first choice that needs only known extensions and holds something, or else the fallback.
pub fn shown_branch(alternatives: Node) -> Option<Node> {
    let is_known = |prefix: &str| prefix.split(char::is_numeric).next().is_some_and(|name| UNDERSTOOD.contains(&name));
    let is_shown = |choice: &Node| {
        choice.name() == "Choice"
            && choice.attribute("Requires").unwrap_or_default().split_whitespace().all(is_known)
            && (!choice.text().trim().is_empty() || choice.find("blip").is_some() || choice.find("graphic").is_some())
    };
    alternatives.children().find(is_shown).or(alternatives.child("Fallback"))
}
