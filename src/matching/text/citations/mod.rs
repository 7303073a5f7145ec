//! The one grammar of citations and references: the works that a text lists, and the citations that point to them.

mod authors;
mod entry;
mod in_text;
mod links;
mod signs;
mod tokens;
mod wrapping;

pub use entry::{Entry, Grade, Work};
use foldhash::{HashMap, HashSet};
use in_text::{Form, Found, Target};
pub use in_text::{RAISED_DIGITS, has_citation, is_citation_at};
use links::Catalogue;
pub use links::plain;
pub use signs::{has_locator, has_year_and_page, is_rest_of_entry, prose_words};
pub use wrapping::{Line, first_entry, opens_entry};

use super::visible::Visible;
use crate::model::{ByteSpan, Extracted, RegionKind};

/// An entry of a reference list, or a work that a note names in full.
#[derive(Clone, Debug)]
pub struct Listed {
    pub span: ByteSpan,
    pub work: Work,
    pub is_in_note: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// The places in [`Bibliography::works`] of the works that it names.
    To(Vec<usize>),
    /// The text has a reference list, which lacks the work.
    NotListed,
    /// The same, but it may be a title, a gloss or an index. It deserves no flag, and credits nothing either.
    Doubtful,
    /// A bare page or "ibid.".
    Earlier,
    /// Nothing says which work it names, or no list need hold that work.
    Open,
}

impl Link {
    pub fn works(&self) -> &[usize] {
        if let Self::To(works) = self { works } else { &[] }
    }
}

#[derive(Clone, Debug)]
pub struct Citation {
    pub span: ByteSpan,
    pub link: Link,
}

#[derive(Clone, Debug, Default)]
pub struct Bibliography {
    pub works: Vec<Listed>,
    /// In order of their starts.
    pub citations: Vec<Citation>,
}

fn spans_of(extracted: &Extracted, kind: RegionKind) -> Vec<ByteSpan> {
    ByteSpan::merged(
        extracted.layout.regions.iter().filter(|region| region.kind == kind).map(|region| region.span).collect(),
    )
}

fn holds(sorted: &[ByteSpan], at: u32) -> bool {
    ByteSpan::holding(sorted, at).is_some()
}

/// The works in a text's labelled references.
pub fn listed_works(extracted: &Extracted) -> Vec<Listed> {
    let lists = spans_of(extracted, RegionKind::References);
    if lists.is_empty() {
        return Vec::new();
    }
    let (visible, notes) = (Visible::of(extracted), spans_of(extracted, RegionKind::Note));
    let (text, mut works) = (visible.without_furniture(), Vec::<Listed>::new());
    for list in lists {
        let (mut lines, mut start, mut opens) = (Vec::new(), list.start as usize, true);
        for raw in list.of(&text).split_inclusive('\n') {
            let (line, at) = (raw.trim(), start + raw.len() - raw.trim_start().len());
            lines.extend((!line.is_empty()).then(|| Line {
                text: line,
                start: at,
                opens,
                is_note: holds(&notes, at as u32),
            }));
            (start, opens) = (start + raw.len(), line.is_empty());
        }
        let mut rest = &lines[..];
        while let Some(own @ [first, ..]) = rest.split_off(..first_entry(&text, rest)) {
            let span = ByteSpan::new(first.start, own[own.len() - 1].end());
            let entry = Entry::read(span.of(&text));
            // A title or a subheading names no work.
            if entry.grade() >= Grade::Likely || entry.opens() || entry.is_numbered() || span.of(&text).contains(". ") {
                let work = entry.work(works.last().map(|listed| &listed.work));
                works.push(Listed { span, work, is_in_note: first.is_note });
            }
        }
    }
    works
}

impl Bibliography {
    pub fn of(extracted: &Extracted) -> Self {
        let (works, visible) = (listed_works(extracted), Visible::of(extracted));
        let lists = spans_of(extracted, RegionKind::References);
        let list: Vec<usize> = (0..works.len()).filter(|&at| !works[at].is_in_note).collect();
        let has_list = list.iter().any(|&at| !works[at].work.is_law);
        let mut found = in_text::find(&visible.all);
        found.retain(|found| !holds(&lists, found.place.start as u32));
        let note_marks = spans_of(extracted, RegionKind::NoteMark);
        let notes = spans_of(extracted, RegionKind::Note);
        if has_list && notes.is_empty() {
            found.extend(raised_numbers(&visible));
        }
        found.retain(|found| !holds(&note_marks, found.place.start as u32));

        // A word processor numbers a list without putting the numbers in its text.
        let has_numbers = 2 * list.iter().filter(|&&at| works[at].work.number.is_some()).count() > list.len();
        let numbered = list
            .iter()
            .zip(1..)
            .map(|(&at, place)| (works[at].work.number.filter(|_| has_numbers).unwrap_or(place), at));
        let numbered: HashMap<u32, usize> = numbered.collect();
        let last_number = numbered.keys().copied().max().unwrap_or(0);
        let catalogue = Catalogue::new(&visible.all, if found.is_empty() { &[] } else { &works });
        let link = |target: &Target| match target {
            Target::Named { names, date, .. } => catalogue.find(names, *date).map(|at| Link::To(vec![at])),
            Target::Numbers(numbers) if has_list && numbers.iter().any(|&number| number <= last_number) => {
                Some(Link::To(numbers.iter().filter_map(|number| numbered.get(number).copied()).collect()))
            }
            Target::Numbers(_) => None,
            Target::Earlier => Some(Link::Earlier),
            Target::Outside => Some(Link::Open),
        };
        // A wiki's "[1]" clings to its sentence, and cites nothing unless this text numbers its own works.
        let is_named =
            |found: &in_text::Found| matches!(found.target, Target::Named { .. }) && link(&found.target).is_some();
        if !has_numbers && (found.iter().any(is_named) || !has_list && notes.is_empty()) {
            found.retain(|found| {
                let (before, mark) = visible.all.split_at(found.place.start);
                !(mark.starts_with('[')
                    && matches!(found.target, Target::Numbers(_))
                    && holds(&visible.furniture, before.len() as u32))
            });
        }
        let mut links: Vec<Option<Link>> = found.iter().map(|found| link(&found.target)).collect();
        // An entry that nothing else cites is what a citation of its author means, whatever year that gives.
        let cited: HashSet<usize> = links.iter().flatten().flat_map(Link::works).copied().collect();
        for (found, link) in found.iter().zip(&mut links).filter(|(_, link)| link.is_none()) {
            if let Target::Named { names, .. } = &found.target {
                *link = catalogue.of_author(names).find(|work| !cited.contains(work)).map(|work| Link::To(vec![work]));
            }
        }
        let style = Style::of(&found, &links, has_numbers);
        let citations = found.iter().zip(links).map(|(found, link)| {
            // A raised number may point to a note.
            let names_a_work =
                matches!(found.target, Target::Named { .. }) || visible.all[found.place.start..].starts_with('[');
            let link = match link {
                Some(link) => link,
                None if has_list && style.expects(&found.target) => Link::NotListed,
                None if has_list && names_a_work => Link::Doubtful,
                None => Link::Open,
            };
            Citation { span: ByteSpan::new(found.place.start, found.place.end), link }
        });
        let mut citations: Vec<Citation> =
            citations.chain(note_marks.into_iter().map(|span| Citation { span, link: Link::Open })).collect();
        citations.sort_by_key(|citation| citation.span);
        Self { works, citations }
    }

    /// The citations that start in `span`.
    pub fn within(&self, span: ByteSpan) -> &[Citation] {
        let before = |end: u32| self.citations.partition_point(|citation| citation.span.start < end);
        &self.citations[before(span.start)..before(span.end.max(span.start))]
    }

    /// The places in `works`, in the order in which the text first cites them.
    pub fn cited(&self) -> Vec<usize> {
        let mut seen = HashSet::default();
        self.citations
            .iter()
            .flat_map(|citation| citation.link.works())
            .copied()
            .filter(|&work| seen.insert(work))
            .collect()
    }
}

/// The raised numbers in the body, which its reader has labelled as page furniture.
fn raised_numbers<'a>(visible: &'a Visible) -> impl Iterator<Item = Found<'a>> {
    visible.furniture.iter().filter_map(|span| {
        let before =
            visible.all.get(..span.start as usize).filter(|before| !before.is_empty() && !before.ends_with('\n'))?;
        let numbers = in_text::numbers(span.of(&visible.all)).filter(|_| !before.ends_with(char::is_numeric))?;
        Some(Found { place: span.range(), target: Target::Numbers(numbers) })
    })
}

/// Which of the forms that prose has too are citations in this text: those of which some name a listed work.
struct Style {
    narrative: bool,
    paged: bool,
    numbered: bool,
}

impl Style {
    fn of(found: &[Found], links: &[Option<Link>], has_numbers: bool) -> Self {
        let count = |is_form: fn(&Target) -> bool, holds: bool| {
            found.iter().zip(links).filter(|(found, link)| is_form(&found.target) && link.is_some() == holds).count()
        };
        let (dated, paged) = (
            count(|target| matches!(target, Target::Named { date: Some(_), .. }), true),
            count(|target| matches!(target, Target::Named { date: None, .. }), true),
        );
        let numbers = count(|target| matches!(target, Target::Numbers(_)), true);
        // Where nothing names a listed work, any form may be the text's own.
        Self {
            narrative: dated >= paged.max(numbers),
            paged: paged >= dated.max(numbers),
            numbered: has_numbers || numbers >= dated.max(paged),
        }
    }

    fn expects(&self, target: &Target) -> bool {
        match target {
            Target::Named { form: Form::Doubtful, .. } => false,
            Target::Named { form: Form::Narrative, .. } => self.narrative,
            Target::Named { date: None, .. } => self.paged,
            Target::Named { .. } => true,
            Target::Numbers(_) => self.numbered,
            Target::Earlier | Target::Outside => false,
        }
    }
}
