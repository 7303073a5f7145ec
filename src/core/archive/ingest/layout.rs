//! Reads metadata from a path, by a pattern such as "{author}/{order}/**".

use std::path::Path;

use regex::{Regex, RegexBuilder};

use super::dates;
use super::roles::{archive_stem, role_stated};
use crate::api::Metadata;
use crate::config::IngestSettings;
use crate::error::{Error, Result};
use crate::model::time;

const NAMES: [&str; 6] = ["order", "author", "customer", "role", "date", "label"];
const LONGEST_PATTERN: usize = 1024;

/// Patterns, of which the first that fits a path is used.
pub(super) struct Layouts(Vec<PathLayout>);

impl Layouts {
    /// `own` has a root's patterns, one a line. Without any, those of the settings apply.
    pub fn parse(own: &str, settings: &IngestSettings) -> Result<Self> {
        let patterns = own.lines().chain(settings.layout.iter().map(String::as_str).filter(|_| own.is_empty()));
        patterns.map(PathLayout::parse).collect::<Result<_>>().map(Self)
    }

    pub fn infer(&self, root: &Path, file: &Path, member: &str) -> Option<Metadata> {
        self.0.iter().find_map(|layout| layout.infer(root, file, member))
    }
}

/// A pattern for a path that has a folder such as "Order 10020 - C041", if that number is not its order.
pub(super) fn suggestion(path: &str, order: &str) -> Option<String> {
    let (folders, _) = path.rsplit_once('/')?;
    folders.split('/').enumerate().find_map(|(depth, folder)| {
        let (word, rest) = folder.split_at(folder.find(|c: char| c.is_ascii_digit())?);
        let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len()));
        let gap: String = rest.chars().take_while(|c| !c.is_alphanumeric()).collect();
        let named = word.trim_end_matches([' ', '_', '-', '#']).eq_ignore_ascii_case("order");
        let is_own = number == order || (folder == order && rest.is_empty());
        let rest = if rest.is_empty() { String::new() } else { format!("{gap}*") };
        (named && !is_own).then(|| format!("{}{word}{{order}}{rest}/**", "*/".repeat(depth)))
    })
}

struct PathLayout {
    regex: Regex,
    /// The placeholder of each group.
    names: Vec<&'static str>,
}

impl PathLayout {
    pub fn parse(pattern: &str) -> Result<Self> {
        let wrong = |problem: &str| {
            let usage =
                "use {order}, {author}, {customer}, {role}, {date}, {label}, * and **, as in \"{author}/{order}/**\"";
            Error::invalid(format!("the layout {problem}; {usage}"))
        };
        if pattern.len() > LONGEST_PATTERN {
            return Err(wrong("is too long"));
        }
        let (mut regex, mut names, mut rest) =
            (String::from("^"), Vec::new(), pattern.trim_start_matches("./").trim_matches('/'));
        while let Some(next) = rest.chars().next() {
            let (piece, length) = match next {
                '*' if rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
                '*' if rest.starts_with("**") => (".*".to_owned(), 2),
                '*' => ("[^/]*".to_owned(), 1),
                '{' | '}' => {
                    let name = NAMES.into_iter().find(|name| rest.starts_with(&format!("{{{name}}}")));
                    let name = name.ok_or_else(|| wrong(&format!("has an unknown placeholder at {rest:?}")))?;
                    if name != "label" && names.contains(&name) {
                        return Err(wrong(&format!("has {{{name}}} twice")));
                    }
                    names.push(name);
                    ("([^/]+?)".to_owned(), name.len() + 2)
                }
                other => (regex::escape(other.encode_utf8(&mut [0; 4])), other.len_utf8()),
            };
            regex.push_str(&piece);
            rest = &rest[length..];
        }
        // A pattern that names only folders stands for everything in them.
        regex.push_str(if pattern.ends_with('/') || pattern.ends_with('}') { "/.*$" } else { "$" });
        let regex = RegexBuilder::new(&regex).case_insensitive(true).dot_matches_new_line(true).build();
        Ok(Self { regex: regex.map_err(|_| wrong("is too involved"))?, names })
    }

    /// Nothing if the path does not fit.
    ///
    /// An archive is transparent, so "batch.zip/1042/a.docx" is in order 1042. Where that leaves too few
    /// folders, its name counts as one, so "1042.zip/a.docx" is in order 1042 too.
    pub fn infer(&self, root: &Path, file: &Path, member: &str) -> Option<Metadata> {
        let is_root = file.as_os_str().is_empty();
        let file = if is_root { root.file_name()?.to_string_lossy() } else { file.to_string_lossy() };
        if member.is_empty() {
            return self.read(&file);
        }
        let path = if is_root { member.to_owned() } else { format!("{file}/{member}") };
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folders = || folders.split('/').filter(|folder| !folder.is_empty());
        let without: Vec<&str> = folders().filter(|folder| archive_stem(folder).is_none()).chain([name]).collect();
        let renamed: Vec<&str> = folders().map(|folder| archive_stem(folder).unwrap_or(folder)).chain([name]).collect();
        self.read(&without.join("/")).or_else(|| self.read(&renamed.join("/")))
    }

    fn read(&self, path: &str) -> Option<Metadata> {
        let captures = self.regex.captures(path)?;
        let mut metadata = Metadata::default();
        for (name, value) in self.names.iter().zip(captures.iter().skip(1)) {
            let value = value?.as_str();
            match *name {
                "order" => metadata.order_id = value.to_owned(),
                "author" => metadata.author_id = value.to_owned(),
                "customer" => metadata.customer_id = value.to_owned(),
                "role" => metadata.role = role_stated(value).unwrap_or_default().into(),
                "date" => metadata.date = dates::parse(value, None).ok().map(time::from_millis),
                _ => metadata.labels.push(value.to_owned()),
            }
        }
        Some(metadata)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order_and_author(pattern: &str, file: &str, member: &str) -> Option<(String, String)> {
        let metadata = PathLayout::parse(pattern).unwrap().infer(Path::new("/a/all.zip"), Path::new(file), member)?;
        Some((metadata.order_id, metadata.author_id))
    }

    #[test]
    fn paths_give_their_orders_and_authors() {
        for (pattern, file, member, expected) in [
            ("{order}/**", "1042/drafts/a.docx", "", Some(("1042", ""))),
            ("{order}/**", "a.docx", "", None),
            ("{order}", "1042/a.docx", "", Some(("1042", ""))),
            ("{order}/**", "", "1042/a.docx", Some(("1042", ""))),
            ("{order}/**", "", "a.docx", None),
            ("{order}/**", "batch.ZIP", "1042/a.docx", Some(("1042", ""))),
            ("{order}/**", "1042.tar.gz", "a.docx", Some(("1042", ""))),
            ("{order}/**", "1042/files.zip", "x/a.docx", Some(("1042", ""))),
            ("*/{author}/order-{order}/**", "2024/w 7/Order-9/a\nb.txt", "", Some(("9", "w 7"))),
            ("**/{order}_{author}.*", "x/y/12_w3.final.docx", "", Some(("12", "w3"))),
            ("**", "1042/a.docx", "", Some(("", ""))),
        ] {
            let expected = expected.map(|(order, author): (&str, &str)| (order.to_owned(), author.to_owned()));
            assert_eq!(order_and_author(pattern, file, member), expected, "{pattern} on {file} {member}");
        }
    }

    #[test]
    fn wrong_patterns_are_refused() {
        for pattern in ["{orders}/**", "{order/**", "order}/**", "{order}/{order}/**", &"*a".repeat(600)] {
            assert!(PathLayout::parse(pattern).is_err(), "{pattern}");
        }
    }
}
