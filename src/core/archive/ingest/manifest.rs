//! The CSV manifest: a row of metadata for each path, or the order system's export with a row for each order.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use csv::{ReaderBuilder, StringRecord};
use unicode_normalization::UnicodeNormalization;

use super::dates::{self, Convention, Unclear};
use super::metadata::validate_metadata;
use super::roles::role_stated;
use crate::api::Metadata;
use crate::error::{Error, Reason, Result};
use crate::extract;
use crate::model::time;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many title and note rows may stand above the header.
const TITLE_ROWS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Path,
    Order,
    Parent,
    Author,
    Customer,
    Role,
    Date,
    Labels,
}

impl Column {
    fn named(heading: &str) -> Option<Self> {
        let letters: String = heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        match letters.as_str() {
            "path" | "file" | "filepath" | "filename" => Some(Self::Path),
            "order" | "orderid" | "orderno" | "ordernumber" => Some(Self::Order),
            "parent" | "parentid" | "parentorder" | "parentorderid" | "parentorderno" | "parentordernumber" => {
                Some(Self::Parent)
            }
            "author" | "authorid" | "writer" | "writerid" => Some(Self::Author),
            "role" => Some(Self::Role),
            "customer" | "customerid" | "client" | "clientid" => Some(Self::Customer),
            "date" | "delivered" | "deliveredat" | "deliveredon" | "deliverydate" | "datedelivered" => Some(Self::Date),
            "labels" | "label" | "tags" => Some(Self::Labels),
            _ => None,
        }
    }
}

struct Row {
    line: u64,
    path: String,
    metadata: Metadata,
    /// That of its order.
    parent: String,
    used: AtomicBool,
}

pub struct Manifest {
    /// By the path in lower case, since spreadsheets and Windows do not keep to case.
    rows: HashMap<String, Vec<Row>>,
    ignored_columns: Vec<String>,
    /// It has no paths, and its rows are filed under their order ids.
    pub(super) is_export: bool,
}

impl Manifest {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let name = if name.is_empty() { "the manifest" } else { name };
        let text = match extract::decode(bytes) {
            Ok(text) if !bytes.starts_with(b"PK\x03\x04") => Ok(text),
            _ => Err("it is not a text file; in the spreadsheet, save it as CSV".to_owned()),
        };
        text.and_then(|text| Self::read(&text))
            .map_err(|problem| Error::new(Reason::InvalidManifest, problem).about(name))
    }

    fn read(text: &str) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let header_of = |separator| {
            let candidates = records(&text, separator).take(TITLE_ROWS).enumerate();
            candidates.into_iter().find(|(_, record)| is_header(record)).map(|(at, header)| (separator, at, header))
        };
        let (separator, at, header) = SEPARATORS.into_iter().find_map(header_of).ok_or(
            "no row of headings was found; it needs a column named path or order, and one or more of order, author, customer, role, date and labels",
        )?;
        let columns: Vec<Option<Column>> = header.iter().map(Column::named).collect();
        if let Some((twice, _)) = header
            .iter()
            .zip(&columns)
            .enumerate()
            .find_map(|(at, pair)| (pair.1.is_some() && columns[..at].contains(pair.1)).then_some(pair))
        {
            return Err(format!("two columns mean {twice:?}; remove or rename one"));
        }
        let is_export = !columns.contains(&Some(Column::Path));
        let table =
            Table { columns, separator: separator.into(), key: if is_export { Column::Order } else { Column::Path } };
        let body = || records(&text, separator).skip(at + 1).filter(|record| !is_header(record));
        let convention = body().find_map(|record| dates::convention(table.cell(&record, Column::Date)));
        let mut rows: HashMap<String, Vec<Row>> = HashMap::new();
        for record in body() {
            let line = record.position().map_or(0, csv::Position::line);
            let Some(row) =
                table.row(&record, line, convention).map_err(|problem| format!("line {line}: {problem}"))?
            else {
                continue;
            };
            let alike = rows.entry(row.path.to_lowercase()).or_default();
            match alike.iter().find(|other| other.path == row.path) {
                Some(other) if (&other.metadata, &other.parent) != (&row.metadata, &row.parent) => {
                    return Err(format!(
                        "lines {} and {line} say different things about {:?}; keep one",
                        other.line, row.path
                    ));
                }
                Some(_) => {}
                None => alike.push(row),
            }
        }
        let ignored = header.iter().filter(|heading| !heading.trim().is_empty() && Column::named(heading).is_none());
        Ok(Self { rows, is_export, ignored_columns: ignored.map(|heading| format!("{:?}", heading.trim())).collect() })
    }

    /// What an export says of each order.
    pub(super) fn orders(&self) -> impl Iterator<Item = &Metadata> {
        self.rows.values().flatten().filter(|_| self.is_export).map(|row| &row.metadata)
    }

    /// Each order that is given a parent, with that parent, in the order of the lines.
    pub(super) fn parents(&self) -> Vec<(&str, &str)> {
        let mut rows = Vec::from_iter(self.rows.values().flatten().filter(|row| !row.parent.is_empty()));
        rows.sort_by_key(|row| row.line);
        rows.into_iter().map(|row| (row.metadata.order_id.as_str(), row.parent.as_str())).collect()
    }

    pub(super) fn order(&self, id: &str) -> Option<&Metadata> {
        let alike = self.rows.get(&id.to_lowercase()).filter(|_| self.is_export)?;
        alike.iter().find(|row| row.path == id).map(|row| &row.metadata)
    }

    /// The row that names a document, or else the nearest archive or folder that holds it.
    ///
    /// A row's path may start below the root, at the root's own name, or at the top of the file system.
    pub(super) fn row(&self, root: &Path, file: &Path, member: &str) -> Option<&Metadata> {
        if self.is_export {
            return None;
        }
        let below = tidy(&format!("{}/{member}", file.to_string_lossy()));
        let (name, root) = (root.file_name().unwrap_or_default().to_string_lossy(), root.to_string_lossy());
        let row = Path::new(&below).ancestors().find_map(|path| {
            ["", &name, &root].into_iter().find_map(|start| {
                let path = tidy(&format!("{start}/{}", path.to_string_lossy()));
                let alike = self.rows.get(&path.to_lowercase())?;
                alike.iter().find(|row| row.path == path).or(alike.first())
            })
        })?;
        row.used.store(true, Ordering::Relaxed);
        Some(&row.metadata)
    }

    /// What an operator should know once every file has been looked up.
    pub(super) fn warnings(&self) -> Vec<String> {
        let unused = || self.rows.values().flatten().filter(|row| !self.is_export && !row.used.load(Ordering::Relaxed));
        let rows = unused().min_by_key(|row| row.line).map(|Row { line, path, .. }| {
            format!("manifest rows that named no ingested file: {}, such as line {line} ({path:?})", unused().count())
        });
        let columns = (!self.ignored_columns.is_empty()).then(|| {
            let ignored = self.ignored_columns.join(", ");
            format!(
                "manifest columns that were not read: {ignored}; only path, order, parent order, author, customer, role, date and labels are"
            )
        });
        let empty = self.rows.is_empty().then(|| "the manifest has no rows below its headings".to_owned());
        let ids = self
            .rows
            .values()
            .flatten()
            .flat_map(|row| [(row.line, &row.metadata.order_id), (row.line, &row.metadata.author_id)]);
        let grouped = ids.filter(|(_, id)| looks_grouped(id)).min().map(|(line, id)| {
            format!("ids such as {id:?} in manifest line {line} were stored as written; if the spreadsheet added the separator, format that column as text and ingest again")
        });
        [rows, columns, empty, grouped].into_iter().flatten().collect()
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    // Valid text in memory, read with rows of any length, gives no errors.
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
}

fn is_header(record: &StringRecord) -> bool {
    let columns = || record.iter().filter_map(Column::named);
    let is_keyed_by = |key| columns().any(|column| column == key) && columns().any(|column| column != key);
    is_keyed_by(Column::Path) || is_keyed_by(Column::Order)
}

/// One spelling of a path: forward slashes, composed accents, and no empty or "." parts.
fn tidy(path: &str) -> String {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/").nfc().collect()
}

struct Table {
    columns: Vec<Option<Column>>,
    separator: char,
    /// The column that a row is known by.
    key: Column,
}

impl Table {
    /// Without the marks by which a spreadsheet keeps a cell as text: ="0042" or '0042.
    fn cell<'a>(&self, record: &'a StringRecord, column: Column) -> &'a str {
        let cell = self.columns.iter().position(|&named| named == Some(column)).and_then(|at| record.get(at));
        let cell = cell.unwrap_or_default().trim();
        let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        quoted.or(cell.strip_prefix('\'').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))).unwrap_or(cell)
    }

    fn row(&self, record: &StringRecord, line: u64, convention: Option<Convention>) -> Result<Option<Row>, String> {
        let cell = |column| self.cell(record, column);
        if record.iter().all(|cell| cell.trim().is_empty()) || cell(self.key).starts_with("# ") {
            return Ok(None);
        }
        if record.iter().skip(self.columns.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(
                "it has more cells than there are headings; put quotation marks around a cell that holds the separator"
                    .into(),
            );
        }
        // A quotation mark that is not closed takes the following rows into its cell, with all their separators.
        let holds_rows = |cell: &str| {
            cell.split_once('\n')
                .is_some_and(|(_, rest)| rest.matches(self.separator).count() + 1 >= self.columns.len())
        };
        if self.columns.iter().flatten().any(|&column| column != Column::Labels && holds_rows(cell(column))) {
            return Err("a cell runs over several rows; look for a quotation mark that is not closed".into());
        }
        let role = role_stated(cell(Column::Role)).ok_or_else(|| {
            format!(
                "{:?} is not a role; use deliverable, material, template, customer draft or nothing",
                cell(Column::Role)
            )
        })?;
        let date = Some(cell(Column::Date)).filter(|date| !date.is_empty()).map(|date| {
            dates::parse(date, convention).map(time::from_millis).map_err(|unclear| match unclear {
                Unclear::Ambiguous => format!("{date:?} could be day first or month first; write dates as 2024-03-21"),
                Unclear::NotADate => {
                    format!("{date:?} is not a date, or not written as the others are; write dates as 2024-03-21")
                }
            })
        });
        let labels =
            cell(Column::Labels).split([',', ';', '|', '\t', '\n']).map(str::trim).filter(|label| !label.is_empty());
        let metadata = Metadata {
            order_id: id(cell(Column::Order))?,
            author_id: id(cell(Column::Author))?,
            customer_id: id(cell(Column::Customer))?,
            role: role.into(),
            date: date.transpose()?,
            labels: labels.map(str::to_owned).collect(),
        };
        validate_metadata(&metadata).map_err(|error| error.message)?;
        // What a database writes for "no parent" would make one work of all orders.
        let is_none = |id: &str| {
            ["", "0", "null", "none", "nil", "na", "nan", "no", "false", "n"]
                .contains(&&*id.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
        };
        let parent = Some(id(cell(Column::Parent))?).filter(|parent| !is_none(parent)).unwrap_or_default();
        validate_metadata(&Metadata { order_id: parent.clone(), ..Metadata::default() })
            .map_err(|error| error.message)?;
        if !parent.is_empty() && metadata.order_id.is_empty() {
            return Err("it has a parent order and no order id; fill that in".into());
        }
        match if self.key == Column::Path { tidy(cell(Column::Path)) } else { metadata.order_id.clone() } {
            path if !path.is_empty() => Ok(Some(Row { line, path, metadata, parent, used: AtomicBool::new(false) })),
            _ if metadata == Metadata::default() => Ok(None),
            _ if self.key == Column::Order => Err("it has no order id; fill that in, or remove the row".into()),
            _ => Err("it has no path; fill that in, or remove the row".into()),
        }
    }
}

/// Undoes what a spreadsheet does to an id that it takes for a number, or refuses if digits were lost.
fn id(cell: &str) -> Result<String, String> {
    // A line break, pasted no-break spaces and full-width digits would never equal the id that a caller sends.
    let cell = &*Vec::from_iter(cell.lines().map(str::trim).filter(|line| !line.is_empty()))
        .join(" ")
        .nfkc()
        .collect::<String>();
    if cell.to_lowercase().contains("e+") && cell.replace(',', ".").parse::<f64>().is_ok() {
        return Err(format!(
            "the spreadsheet has rounded an id to {cell:?}; format that column as text and enter it again"
        ));
    }
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|end| cell.strip_suffix(end)).filter(|whole| digits(whole));
    Ok(whole.unwrap_or(cell).to_owned())
}

fn digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as "1,042", which may be the id or a spreadsheet's way to show 1042.
fn looks_grouped(id: &str) -> bool {
    id.split_once([',', '.', ' ']).is_some_and(|(head, rest)| {
        digits(head) && head.len() <= 3 && rest.split([',', '.', ' ']).all(|group| digits(group) && group.len() == 3)
    })
}
