//! Searches each library as the archive is searched, and records what became of it.

use std::sync::Arc;

use super::Archive;
use crate::api::{self, FlagKind, LibraryState};
use crate::check::Check;
use crate::error::Result;
use crate::library::{Library, Shelved};
use crate::model::Task;

impl Check {
    /// Adds the sources in each library that the request does not leave out, and records what became of each.
    pub fn consult(&mut self, libraries: &[Shelved], task: &Task) -> Result<()> {
        for Shelved { about, library } in libraries {
            let mut state = if self.leaves_out(&about.name) { LibraryState::LeftOut } else { about.state() };
            if let Some(library) = library.as_ref().filter(|_| state != LibraryState::LeftOut)
                && let Err(error) = self.search_library(library, task)
            {
                task.proceed()?;
                tracing::error!(library = about.name, %error, "a library is damaged; run `corpusd verify`");
                state = LibraryState::Damaged;
            }
            let cause = match state {
                LibraryState::Ready | LibraryState::LeftOut => None,
                LibraryState::Missing => Some("was not searched, since this machine has no copy of it"),
                LibraryState::Verifying => Some("was not searched, since a new copy of it is being verified"),
                LibraryState::Outdated => Some("was not searched in full, since its index has to be rebuilt"),
                LibraryState::Damaged | LibraryState::Unspecified => {
                    Some("was not searched in full, since it is damaged")
                }
            };
            if let Some(cause) = cause {
                let explanation = format!("The library “{}” {cause}. Check again once it is ready.", about.title);
                self.coverage.miss(FlagKind::LibraryNotChecked, explanation);
            }
            let api::Library { name, title, date, texts, .. } = about.clone();
            self.basis.libraries.push(api::Library {
                name,
                title,
                date,
                texts,
                state: state.into(),
                ..Default::default()
            });
        }
        Ok(())
    }

    /// A filter that names orders, people, roles, labels or paths asks for the archive alone. One of dates does not:
    /// the date of a dump does not say when its words were written.
    fn leaves_out(&self, name: &str) -> bool {
        let undated =
            self.options.sources.clone().map(|filter| api::DocumentFilter { since: None, before: None, ..filter });
        self.options.without_libraries.iter().any(|other| other == name)
            || undated.is_some_and(|filter| filter != api::DocumentFilter::default())
    }

    fn search_library(&mut self, library: &Library, task: &Task) -> Result<()> {
        self.basis.guaranteed_run = self.basis.guaranteed_run.max(library.index.recipe().guaranteed_run);
        let archive = Archive { index: &library.index, store: library, is_itself: &|_| false, admits: &|_| true };
        let earlier = self.evidence.findings.len();
        let of_archive = std::mem::take(&mut self.evidence.subject);
        let searched = self.search_in(&archive, &[], task);
        let subject = Arc::new(std::mem::replace(&mut self.evidence.subject, of_archive));
        self.evidence.findings[earlier..].iter_mut().for_each(|finding| finding.subject = Some(Arc::clone(&subject)));
        for finding in &mut self.evidence.findings[earlier..] {
            let Some(text) = finding.source() else { continue };
            for holder in &mut finding.holders {
                holder.words = text.words.len() as u32;
                library.name(holder)?;
            }
        }
        searched
    }
}
