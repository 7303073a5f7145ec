//! Copies every row of a store from one engine to the other.

use super::sql::{Connection, params};
use crate::error::Result;
use crate::model::Task;

/// Replaces the rows of `to`. Both have this version's tables, and `sqlite` is whichever of them SQLite holds.
pub(super) fn rows(from: &Connection, to: &Connection, sqlite: &Connection, task: &Task) -> Result<()> {
    let tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    for table in sqlite.column::<String>(tables, params![])? {
        let columns: Vec<String> = sqlite.column("SELECT name FROM pragma_table_info(?)", params![table])?;
        let (names, places) = (columns.join(", "), vec!["?"; columns.len()].join(", "));
        let rest = match table.as_str() {
            // Only SQLite keeps erased rows, to use them again.
            "blobs" => "WHERE id NOT IN (SELECT id FROM spare_blobs) ORDER BY id",
            // Uploads and operations last only an hour.
            "spare_blobs" | "uploads" | "operations" | "operation_messages" => "LIMIT 0",
            _ => "",
        };
        to.batch(&format!("DELETE FROM {table}"))?;
        let insert = format!("INSERT INTO {table} ({names}) VALUES ({places})");
        from.each(&format!("SELECT {names} FROM {table} {rest}"), params![], &mut |row| {
            task.proceed()?;
            to.run(&insert, &Vec::from_iter(row.0.iter().map(|value| value as _)))
        })?;
        let numbering = "SELECT name FROM pragma_table_info(?1) WHERE pk = 1 AND type = 'INTEGER'
                         AND NOT EXISTS (SELECT 1 FROM pragma_table_info(?1) WHERE pk > 1)";
        if let Some(id) = sqlite.optional::<String>(numbering, params![table])? {
            let highest: Option<i64> = to.value(&format!("SELECT max({id}) FROM {table}"), params![])?;
            highest.max(from.last_id(&table, &id)?).map_or(Ok(()), |last| to.skip_ids(&table, &id, last))?;
        }
    }
    Ok(())
}
