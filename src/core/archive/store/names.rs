//! Finds what a person means by a name, whatever its case, its accents, and a word such as "Order" before it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::StoreReader;
use super::sql::params;
use crate::error::Result;

const PREFIXES: [&str; 5] = ["order", "author", "writer", "no.", "id"];
const MOST_CANDIDATES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Order,
    Author,
    /// A caller, or someone on whose behalf one acted.
    Person,
}

/// The known names that a typed one may stand for.
#[derive(Default)]
pub struct Candidates {
    /// The name itself if it is known, and otherwise those that differ only in their spelling.
    pub equal: Vec<String>,
    /// Those that contain it, the shortest first.
    pub longer: Vec<String>,
}

impl Candidates {
    pub fn only(&self) -> Option<&str> {
        if let [only] = &self.equal[..] { Some(only) } else { None }
    }

    pub fn all(self) -> Vec<String> {
        [self.equal, self.longer].concat()
    }
}

/// In lower case, without accents, and with forward slashes.
pub fn fold(text: &str) -> String {
    let plain =
        if text.is_ascii() { text.to_owned() } else { text.nfkd().filter(|c| !is_combining_mark(*c)).collect() };
    plain.to_lowercase().replace('ß', "ss").replace('\\', "/")
}

/// Folded, and without "Order " or "#" before it.
pub fn bare(typed: &str) -> String {
    let folded = fold(typed.trim());
    let rest = PREFIXES.iter().fold(folded.as_str(), |rest, prefix| {
        rest.strip_prefix(prefix).filter(|rest| rest.starts_with([' ', '#', ':'])).map_or(rest, str::trim_start)
    });
    let rest = rest.trim_start_matches([' ', '#', ':']);
    if rest.is_empty() { folded.clone() } else { rest.to_owned() }
}

/// A path folded, with a slash before and after each part.
fn parts(path: &str) -> String {
    let folded = fold(path);
    let parts = folded.split('/').filter(|part| !matches!(*part, "" | "."));
    parts.fold(String::from("/"), |path, part| path + part + "/")
}

/// A path that a person typed.
pub struct TypedPath(String);

impl TypedPath {
    pub fn new(typed: &str) -> Self {
        Self(parts(typed.trim()))
    }

    /// Whether a file's path ends like this one, or leads through an archive or a folder whose path does.
    pub fn names(&self, root: &str, path: &str) -> bool {
        // A word alone is an order or a search, and not every folder of that name.
        let may_lead = self.0.contains('.') || self.0.matches('/').count() > 2;
        let (whole, root) = (parts(&format!("{root}/{path}")), parts(root));
        let leads = || whole.rfind(&self.0).is_some_and(|at| at + self.0.len() > root.len());
        self.0 != "/" && (whole.ends_with(&self.0) || root == self.0 || (may_lead && leads()))
    }
}

impl StoreReader {
    /// Whether a document or a job has this very order or author. Unlike `candidates`, it reads no other name.
    pub fn knows(&self, kind: Kind, name: &str) -> Result<bool> {
        let column = match kind {
            Kind::Order => "order_id",
            Kind::Author => "author_id",
            Kind::Person => return Ok(false),
        };
        let holds = |table: &str| format!("EXISTS (SELECT 1 FROM {table} WHERE {column} = ?1 AND {column} != '')");
        self.connection().value(&format!("SELECT {} OR {}", holds("documents"), holds("jobs")), params![name])
    }

    /// `others` are known names beyond those of documents, jobs and the history.
    pub fn candidates(&self, kind: Kind, typed: &str, others: Vec<String>) -> Result<Candidates> {
        let sql = match kind {
            Kind::Order => "SELECT order_id FROM documents UNION SELECT order_id FROM jobs",
            Kind::Author => "SELECT author_id FROM documents WHERE author_id != '' UNION SELECT author_id FROM jobs",
            Kind::Person => "SELECT caller FROM history UNION SELECT on_behalf_of FROM history",
        };
        let (wanted, mut found) = (bare(typed), Candidates::default());
        if wanted.is_empty() {
            return Ok(found);
        }
        for name in self.connection().column::<String>(sql, params![])?.into_iter().chain(others) {
            if bare(&name) == wanted {
                found.equal.push(name);
            } else if fold(&name).contains(&wanted) {
                found.longer.push(name);
            }
        }
        if found.equal.iter().any(|name| name == typed) {
            found.longer.extend(found.equal.extract_if(.., |name| name != typed));
        }
        for names in [&mut found.equal, &mut found.longer] {
            names.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            names.dedup();
            names.truncate(MOST_CANDIDATES);
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_equal() {
        for (typed, stored) in
            [("Order 6001", "6001"), ("#5110", "5110"), ("ab-77", "AB-77"), ("emile", "E\u{301}mile")]
        {
            assert_eq!(bare(typed), bare(stored));
        }
        assert_eq!(["order-77", "Order", "#"].map(bare), ["order-77", "order", "#"]);
    }
}
