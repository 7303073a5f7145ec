//! Tells a document's role from the names of its file and folders.
//!
//! The mistakes are not equal. Taking a reading for a draft, or anything for a template, hides copying. So a name that
//! points two ways gives no role, and a template needs a name that says nothing else.

use crate::api::Role;
use crate::config::IngestSettings;

const DELIVERABLE: &[&str] =
    &["final", "draft", "revision", "revised", "deliverable", "delivery", "delivered", "submission"];
const MATERIAL: &[&str] = &[
    "reading",
    "source",
    "material",
    "attachment",
    "attached",
    "lecture",
    "handout",
    "article",
    "textbook",
    "customer file",
    "client file",
    "customer upload",
    "client upload",
    "from customer",
    "from client",
];
/// With one of these, a file may be the writer's own work about a material.
const ABOUT: &[&str] = &["review", "analysi", "essay", "response", "critique", "summary", "reflection", "report"];
const TEMPLATE: &[&str] = &["instruction", "brief", "template", "rubric", "guideline", "requirement", "prompt"];
/// These leave the meaning of a name as it is.
const FILLER: &[&str] = &[
    "order",
    "assignment",
    "task",
    "essay",
    "paper",
    "marking",
    "grading",
    "writer",
    "file",
    "doc",
    "document",
    "the",
    "and",
    "for",
    "of",
    "my",
    "new",
    "old",
    "copy",
    "v",
    "version",
    "updated",
    "additional",
    "extra",
    "course",
    "customer",
    "client",
];

/// Lower case, singular, split at anything but letters and at a capital after a small letter.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(|word| word.strip_suffix('s').unwrap_or(word).to_owned()).collect()
}

fn holds_any(words: &[String], phrases: &[&str]) -> bool {
    let spaced = format!(" {} ", words.join(" "));
    phrases.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

/// The names of a path below its order's own folder, the file's last. An archive such as "1042 final.zip" is a
/// delivery, and not that folder.
fn names_below<'a>(path: &'a str, order: &str) -> Vec<&'a str> {
    let mut names: Vec<&str> = path.split('/').collect();
    let own = names[..names.len() - 1].iter().position(|folder| !order.is_empty() && folder.contains(order));
    let is_delivery = |name: &str| archive_stem(name).is_some() && holds_any(&words(name), DELIVERABLE);
    names.split_off(own.map_or(0, |at| at + usize::from(!is_delivery(names[at]))))
}

/// Whether the writer may have chosen a file's name. The outermost folder or archive that says whose it is decides, and
/// an archive that says nothing may be a delivery.
pub(super) fn in_delivery(path: &str, order: &str, own: &IngestSettings) -> bool {
    let is_writers = |folder: &&str| match named(folder, true, own) {
        Some(Role::Material | Role::Template) => Some(false),
        Some(_) => Some(true),
        None => archive_stem(folder).map(|_| true),
    };
    names_below(path, order).split_last().and_then(|(_, folders)| folders.iter().find_map(is_writers)).unwrap_or(false)
}

pub(super) fn may_be_material(path: &str, order: &str) -> bool {
    names_below(path, order).iter().any(|name| holds_any(&words(name), MATERIAL))
}

/// The role of one name. `Unspecified` if it points two ways, and nothing if it points nowhere.
fn named(name: &str, is_folder: bool, own: &IngestSettings) -> Option<Role> {
    let found = words(
        name.rsplit_once('.').filter(|(_, end)| end.len() <= 5 && !end.contains(' ')).map_or(name, |(stem, _)| stem),
    );
    let holds = |phrase: &[String]| !phrase.is_empty() && found.windows(phrase.len()).any(|part| part == phrase);
    let rules = [
        (&own.material_names, Role::Material),
        (&own.template_names, Role::Template),
        (&own.deliverable_names, Role::Deliverable),
    ];
    if let Some((_, role)) = rules.iter().find(|(phrases, _)| phrases.iter().any(|phrase| holds(&words(phrase)))) {
        return Some(*role);
    }
    let has = |phrases: &[&str]| holds_any(&found, phrases);
    let only = |own: &[&str]| found.iter().all(|word| own.contains(&word.as_str()) || FILLER.contains(&word.as_str()));
    let is_their_draft =
        has(&["customer", "client"]) && has(&["draft"]) && only(&["draft", "from", "own", "original", ""]);
    if is_their_draft && !is_folder && !has(&["for"]) {
        return Some(Role::CustomerDraft);
    }
    let theirs = is_folder && only(&[]) && has(&["customer", "client"]) || is_folder && has(&["reference"]);
    match (has(DELIVERABLE), has(MATERIAL) || theirs, has(TEMPLATE)) {
        (false, false, false) => None,
        (true, false, false) => Some(Role::Deliverable),
        (false, true, _) if is_folder || !has(ABOUT) => Some(Role::Material),
        // A folder of instructions often holds the readings too.
        (false, false, true) if only(TEMPLATE) => Some(if is_folder { Role::Material } else { Role::Template }),
        _ => Some(Role::Unspecified),
    }
}

pub fn role_of(path: &str, order: &str, own: &IngestSettings) -> Role {
    let names = names_below(path, order);
    let Some((file, folders)) = names.split_last() else { return Role::Unspecified };
    let folders: Vec<Role> = folders.iter().filter_map(|folder| named(folder, true, own)).collect();
    match named(file, false, own) {
        // With no order, a template would set its text aside for every check.
        Some(Role::Template | Role::CustomerDraft) if order.is_empty() => Role::Unspecified,
        Some(role @ (Role::Template | Role::CustomerDraft)) => role,
        _ if folders.contains(&Role::Material) => Role::Material,
        file => file
            .or(folders.last().copied().filter(|&role| role != Role::Template || !order.is_empty()))
            .unwrap_or_default(),
    }
}

/// The role of a member of a writer's archive. A name can make it a source, and never a template.
pub fn role_in_delivery(member: &str, own: &IngestSettings) -> Role {
    // Any order will do that no folder's name holds.
    match role_of(member, "/", own) {
        Role::Template | Role::CustomerDraft => Role::Material,
        role => role,
    }
}

pub(super) fn archive_stem(name: &str) -> Option<&str> {
    [".zip", ".tar.gz", ".tgz", ".tar", ".7z"].iter().find_map(|ending| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// The role that a manifest's cell, or a layout's `{role}`, states.
pub(super) fn role_stated(name: &str) -> Option<Role> {
    let name = name.to_lowercase().replace(['_', '-'], " ");
    let name = name.strip_prefix("role ").unwrap_or(&name);
    match name.strip_suffix('s').unwrap_or(name) {
        "deliverable" | "final" | "draft" => Some(Role::Deliverable),
        "material" | "attached material" | "attachment" => Some(Role::Material),
        "customer draft" | "client draft" | "customer's draft" | "customer’s draft" => Some(Role::CustomerDraft),
        "template" | "brief" => Some(Role::Template),
        "" | "unknown" | "unspecified" => Some(Role::Unspecified),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_roles_and_doubt_gives_none() {
        let own = IngestSettings { material_names: vec!["Unterlagen".into()], ..Default::default() };
        for (role, names) in [
            (
                Role::Deliverable,
                "FINAL v2 (revised).docx|Drafts/draft 1.docx|10020_final.docx|myFinalEssay.pdf|Drafts/a.txt",
            ),
            (
                Role::Material,
                "Customer files/readings.zip/final report.pdf|Reading 3.pdf|Client/a.pdf|Unterlagen/final.pdf",
            ),
            (Role::Material, "Instructions/chapter 2.pdf|Drafts/source 1.pdf|References/Smith 2019.pdf"),
            (Role::Unspecified, "Article review.docx|Source analysis essay.docx|References.docx"),
            (Role::Template, "Instructions.txt|Customer files/Assignment brief (2).docx|10020-rubric.pdf"),
            (
                Role::Unspecified,
                "Policy brief final.docx|Policy brief.docx|essay 2.docx|Finality.txt|Reading response final.doc",
            ),
        ] {
            for name in names.split('|') {
                assert_eq!(role_of(&format!("Sources/Order 10020 - Customer 4/{name}"), "10020", &own), role, "{name}");
            }
        }
        assert_eq!(role_of("Instructions.txt", "", &own), Role::Unspecified);
    }
}
