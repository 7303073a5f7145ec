//! A dry run: labels every file and archive member as an ingest would, and reads and stores no document.

use std::collections::HashMap;

use super::buried::Barred;
use super::roles::archive_stem;
use super::{Ingester, Scan, Tally, export};
use crate::archive::store::{Record, Target};
use crate::error::Result;
use crate::model::TextId;

impl Ingester<'_> {
    pub(super) fn preview(&self, scan: &Scan, tally: &mut Tally) -> Result<()> {
        let (reader, mut seen, mut known) = (self.store.read()?, Vec::new(), HashMap::new());
        for scope in &scan.scopes {
            self.walk(scan, scope, &mut seen)?;
            known.extend(reader.files(scan.root.id, scope)?.into_iter().map(|row| (row.path.clone(), row)));
        }
        let (buried, erased) = (self.buried(scan, &seen, &known)?, reader.barred_orders()?);
        let facts = |order: &str| {
            let stored = reader.order(order)?;
            Ok(scan
                .rules
                .manifest
                .and_then(|export| export.order(order))
                .map(|row| export::merged(stored.clone(), row))
                .or(stored))
        };
        for (number, file) in seen.iter().enumerate().filter(|(_, file)| file.refusal.is_none()) {
            let path = scan.absolute(&file.path);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let members = match archive_stem(&name).and_then(|_| self.extractor.load(&path).ok()) {
                Some(bytes) => self.extractor.list(&name, &bytes, self.task)?,
                None => vec![String::new()],
            };
            let barred = Barred::by(buried.get(&number).into_iter().flatten());
            for member in members {
                let stored =
                    known.get(&file.path).map(|row| reader.records(Target::Member(row.id, &member))).transpose()?;
                let stored = stored.and_then(|mut records| records.pop());
                let is_erased =
                    stored.is_none() && erased.contains(&scan.rules.order(&scan.root.path, &file.path, &member));
                if !scan.restore_deleted && (is_erased || barred.covers(&member)) {
                    tally.barred(scan, &file.path, &member);
                    continue;
                }
                let (root, path) = (Some(scan.root.id), scan.path_of(&file.path, &member));
                let mut record = stored.unwrap_or(Record { root, path, member, ..Record::new(TextId(0)) });
                let labelled = scan.rules.apply(&scan.root.path, &file.path, &mut record, None, &facts)?;
                tally.labelled(&record, labelled);
                tally.counts.planned += 1;
            }
        }
        Ok(())
    }
}
