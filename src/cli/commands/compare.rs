//! `corpusd compare`.

use std::path::{Path, PathBuf};

use crate::check::{self, Comparison, Named};
use crate::cli::Outcome;
use crate::cli::input::{self, Inputs};
use crate::cli::options::{Counting, Settings};
use crate::cli::print::{ReportFlags, Reports};
use crate::error::{Error, Result};
use crate::extract;
use crate::model::{cores, parallel};

/// Neighbouring pairs with one submission share its reading, up to this many, so that all cores still have work.
const PAIRS_A_READING: usize = 16;

/// Compares two files with the matcher of `check`, and needs no corpus.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  corpusd compare essay.docx article.pdf --html report.html
  corpusd compare --pairs pairs.tsv --json")]
pub struct Compare {
    /// The file that may hold reused text
    #[arg(required_unless_present = "pairs")]
    submission: Option<PathBuf>,
    /// The file that it may have come from
    #[arg(required_unless_present = "pairs")]
    source: Option<PathBuf>,
    /// Compares the pair on each line of this file: SUBMISSION, a tab, SOURCE
    #[arg(long, value_name = "FILE", conflicts_with = "submission")]
    pairs: Option<PathBuf>,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    output: ReportFlags,
    #[command(flatten)]
    settings: Settings,
}

impl Compare {
    pub fn run(self) -> Outcome {
        let config = self.settings.load(None)?;
        let inputs = Inputs::new(&config.limits);
        let pairs = match &self.pairs {
            Some(list) => read_pairs(&inputs, list)?,
            None => Vec::from_iter(self.submission.zip(self.source).map(<[PathBuf; 2]>::from)),
        };
        self.output.validate(pairs.len(), pairs.iter().flatten().chain(&self.counting.templates).chain(&self.pairs))?;
        let named = |path: &PathBuf| Ok(Named { name: input::name(path), extracted: inputs.document(path)? });
        let template = |path| named(path).map(check::sent_template);
        let templates = self.counting.templates.iter().map(template).collect::<Result<Vec<_>>>()?;
        let options = self.counting.options(self.output.needs_text());

        let compare = |group: &&[[PathBuf; 2]]| {
            // An archive gives each pair several reports.
            let mut reports = vec![Vec::new(); group.len()];
            let skipped = inputs.documents(&group[0][0], |name, read| {
                let comparison = read.and_then(|extracted| {
                    Comparison::new(Named { name: name.clone(), extracted }, &templates, &options, &config.matching)
                });
                for ([_, source], reports) in group.iter().zip(&mut reports) {
                    let report =
                        comparison.as_ref().map_err(Error::clone).and_then(|ready| Ok(ready.with(named(source)?)));
                    reports.push(report.unwrap_or_else(|error| check::failed(&name, error)));
                }
            });
            (reports, skipped)
        };
        let groups: Vec<_> =
            pairs.chunk_by(|a, b| a[0] == b[0]).flat_map(|same| same.chunks(PAIRS_A_READING)).collect();
        let mut reports = Reports::new(&self.output);
        parallel::in_order(&groups, cores(), compare, |(pairs, skipped)| {
            pairs.into_iter().try_for_each(|pair| {
                pair.into_iter().try_for_each(|report| reports.add(report))?;
                skipped.iter().try_for_each(|(name, error)| reports.add_skipped(check::failed(name, error.clone())))
            })
        })?;
        reports.finish(&inputs, pairs.first().map(|[submission, _]| submission))
    }
}

fn read_pairs(inputs: &Inputs, list: &Path) -> Result<Vec<[PathBuf; 2]>> {
    let bytes = inputs.bytes(list)?;
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    let text = extract::decode(&bytes).map_err(|error| error.about(list.display()))?;
    let pair = |(place, line): (usize, &str)| match line.split('\t').collect::<Vec<_>>()[..] {
        [submission, source] => Ok([submission.into(), source.into()]),
        _ => Err(Error::invalid("write a submission, one tab and a source").about(format_args!(
            "{}, line {}",
            list.display(),
            place + 1
        ))),
    };
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(pair).collect()
}
