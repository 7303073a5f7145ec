//! Texts that come with a request and not from the archive, and the comparison of two of them.

use std::sync::Arc;

use super::Check;
use crate::api;
use crate::config::MatchSettings;
use crate::error::Result;
use crate::matching::text::Analysed;
use crate::model::Extracted;

/// A text and the name that it goes by in a report.
pub struct Named {
    pub name: String,
    pub extracted: Extracted,
}

/// The document that stands for a text sent with a request.
pub fn sent_document(name: &str, text: &Analysed, metadata: api::Metadata) -> api::Document {
    api::Document {
        path: name.to_owned(),
        origin: api::Origin::Request.into(),
        metadata: Some(metadata),
        format: text.extracted.format.name().to_owned(),
        words: text.words.len() as u32,
        properties: text.extracted.properties.to_api(),
        partial: !text.extracted.layout.unread.is_empty(),
        ..Default::default()
    }
}

/// A template that was sent with a request, ready for any number of checks.
pub fn sent_template(template: Named) -> (api::Document, Analysed) {
    let text = Analysed::new(template.extracted);
    (
        sent_document(&template.name, &text, api::Metadata { role: api::Role::Template.into(), ..Default::default() }),
        text,
    )
}

/// A submission, ready to be compared with any number of single sources, with no corpus.
pub struct Comparison(Check);

impl Comparison {
    pub fn new(
        submission: Named,
        templates: &[(api::Document, Analysed)],
        options: &api::CheckOptions,
        settings: &MatchSettings,
    ) -> Result<Self> {
        let basis = api::Basis { options: Some(options.clone()), ..Default::default() };
        let mut check = Check::new(submission.name, Arc::new(Analysed::new(submission.extracted)), basis, settings)?;
        for (document, template) in templates {
            check.add_template(document.clone(), template);
        }
        Ok(Self(check))
    }

    pub fn with(&self, source: Named) -> api::Report {
        let (mut check, text) = (self.0.clone(), Analysed::new(source.extracted));
        check.add_source(vec![sent_document(&source.name, &text, api::Metadata::default())], &text);
        for unread in &text.extracted.layout.unread {
            let explanation = format!("In the source: {}", unread.explanation);
            check.coverage.miss(api::FlagKind::PagesNotChecked, explanation);
        }
        check.report()
    }
}
