//! Places in an extracted text.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A half-open range of UTF-8 bytes. Reports count code points instead; see `text::CodePoints`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ByteSpan {
    pub start: u32,
    pub end: u32,
}

impl ByteSpan {
    /// The limit on a text's size keeps every offset within `u32`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The spanned text, or nothing if the span does not fit `text`.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    /// The text with spaces in place of the spans, which are in order.
    pub fn blanked(text: &str, spans: impl Iterator<Item = Self>) -> Cow<'_, str> {
        let mut out = String::new();
        for span in spans {
            let start = (span.start as usize).max(out.len());
            if let (Some(kept), Some(dropped)) = (text.get(out.len()..start), text.get(start..span.end as usize)) {
                out.push_str(kept);
                out.extend(std::iter::repeat_n(' ', dropped.len()));
            }
        }
        if out.is_empty() {
            return text.into();
        }
        out.push_str(&text[out.len()..]);
        out.into()
    }

    /// The span that holds the byte `at`, of some that are in order and do not overlap.
    pub fn holding(sorted: &[Self], at: u32) -> Option<Self> {
        sorted.get(sorted.partition_point(|span| span.end <= at)).copied().filter(|span| span.start <= at)
    }

    /// The spans in order, with those that overlap joined.
    pub fn merged(mut spans: Vec<Self>) -> Vec<Self> {
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        spans
    }
}
