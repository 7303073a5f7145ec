//! The prose of a wiki page, as a reader sees it: its headings, paragraphs and lists.
//!
//! A dump's templates are programs, and none is run. Those that print words of a sentence are known by name. The rest
//! print boxes, notices and references, which are left out, as are tables, formulas and captions.

mod call;
mod expand;
mod inline;
mod measures;
mod templates;

/// Stands where something was left out, so that the marks on its two sides do not run together.
const GAP: char = '\u{1}';

/// The sections that list works and links, in the languages that corpusd has tables for.
const APPENDICES: &str = "references|notes|footnotes|citations|sources|bibliography|further reading|external links|\
    see also|works cited|notes and references|references and notes|einzelnachweise|anmerkungen|literatur|weblinks|\
    siehe auch|références|notes et références|bibliographie|liens externes|voir aussi|referencias|notas|bibliografía|\
    enlaces externos|véase también|referências|bibliografia|ligações externas|ver também|note|collegamenti esterni|\
    voci correlate|altri progetti|примечания|литература|ссылки|см. также";

/// What a dump says about its wiki.
#[derive(Default)]
pub struct Site {
    pub name: String,
    /// A page's address, up to its title.
    pub address: String,
    /// Its own names for the namespaces of files and categories, in lower case. A link to one prints no words.
    pub unshown: Vec<String>,
}

pub fn prose(source: &str, site: &Site) -> String {
    let expanded = expand::expand(source, site);
    let mut page = Page::default();
    expanded.lines().for_each(|line| page.line(line.trim_matches(|c: char| c == GAP || c.is_whitespace())));
    page.end_paragraph();
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
    /// The source of the lines that run on from each other.
    paragraph: String,
    /// The headings that no prose has followed yet, with their levels.
    headings: Vec<(usize, String)>,
    /// The level of the heading that began a section which is left out.
    appendix: Option<usize>,
    open_tables: usize,
}

impl Page {
    fn line(&mut self, line: &str) {
        let item = line.trim_start_matches(['*', '#', ':', ';', ' ', GAP]);
        let level = line.bytes().zip(line.bytes().rev()).take_while(|&ends| ends == (b'=', b'=')).count();
        if level > 0 {
            self.end_paragraph();
            self.heading(level, inline::plain(line.trim_matches('=')));
        } else if item.starts_with("{|") {
            self.open_tables += 1;
        } else if line.starts_with("|}") {
            self.open_tables = self.open_tables.saturating_sub(1);
        } else if self.open_tables > 0 || self.appendix.is_some() || line.is_empty() || line.starts_with(['|', '!']) {
            // Rows stand outside any table where a template has opened it.
            self.end_paragraph();
        } else if item.len() < line.len() || line.starts_with("----") {
            self.end_paragraph();
            self.paragraph += item.trim_start_matches("--");
            self.end_paragraph();
        } else {
            self.paragraph.extend([line, " "]);
        }
    }

    fn heading(&mut self, level: usize, title: String) {
        // A table that a template closes would otherwise take the rest of the page.
        self.open_tables = 0;
        let lower = title.to_lowercase();
        let begun = APPENDICES.split('|').any(|name| name == lower).then_some(level);
        self.appendix = self.appendix.filter(|&outer| outer < level).or(begun);
        while self.headings.pop_if(|(other, _)| *other >= level).is_some() {}
        self.headings.push((level, title));
    }

    fn end_paragraph(&mut self) {
        let paragraph = inline::plain(&self.paragraph);
        self.paragraph.clear();
        if paragraph.contains(char::is_alphanumeric) {
            for block in self.headings.drain(..).map(|(_, title)| title).chain([paragraph]) {
                self.text.extend([if self.text.is_empty() { "" } else { "\n\n" }, &block]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> String {
        prose(source, &Site { unshown: vec!["datei".to_owned()], ..Site::default() })
    }

    #[test]
    fn markup_gives_the_words_that_a_reader_sees() {
        for (source, shown) in [
            ("The '''mill''' on the [[River Wey|Wey]] ground [[oat]]s.", "The mill on the Wey ground oats."),
            ("''Hamlet'''s plot, '''''both''''' and ''{{unknown}}'' it", "Hamlet's plot, both and it"),
            ("One.<ref name=a>{{cite|b}}</ref> Two<REF name=\"a/b\" />, <!-- x -->three.", "One. Two, three."),
            ("A[[File:a.jpg|thumb|A [[b]] [http://c d]]] b[[Datei:e]][[Category:F]][[fr:G]]", "A b"),
            ("[[:Category:Mills]], [[wikt:weir|weir]], [[Up: A Life]]", "Category:Mills, weir, Up: A Life"),
            ("See [https://example.org/a?b=c the site][http://example.org] [sic].", "See the site [sic]."),
            ("5&nbsp;m &ndash; &#x41;&#66; &amp;c. AT&T &bogus; 1 < 2", "5\u{a0}m – AB &c. AT&T &bogus; 1 < 2"),
            ("H<sub>2</sub>O<br/>boils <math>x^{2}}</math><nowiki>[[''so'']]</nowiki>", "H2O boils [[''so'']]"),
            ("Ulm ({{IPA-de|ʊlm}}; {{lang-la|Ulma}}) and Aa ({{respell|AH}}) lie", "Ulm (Ulma) and Aa lie"),
            ("{{Infobox|a={{b|c}}|d=\n{|\n|e\n|}}}\n{{nowrap|1=a = b}} {{lang|fr|[[a|oui]]}}", "a = b oui"),
            ("He said:{{quote|text=Let [[it]] be.|author=X}}So.", "He said:\n\nLet it be.\n\nSo."),
            (
                "{{As of|2015|6|30}}, {{frac|1|1|2}} t{{'}}s{{snd}}{{circa|1900}}",
                "As of 30 June 2015, 1 1⁄2 t's – c. 1900",
            ),
            ("__NOTOC__one\nline\n\n== A ==\n=== B ===\n* c\n#: d", "one line\n\nA\n\nB\n\nc\n\nd"),
            ("a\n{| x\n|b\n{|\n|c\n|}\nd\n|}\ne\n==Empty==\n{{x}}\n==F==\ng", "a\n\ne\n\nF\n\ng"),
            ("a\n== References ==\nb\n=== Books ===\nc\n== Legacy ==\nd", "a\n\nLegacy\n\nd"),
            ("open {{ and [[ and <ref> stay out ]] }} }}", "open"),
        ] {
            assert_eq!(read(source), shown, "{source}");
        }
    }

    #[test]
    fn any_markup_is_read_without_a_panic_or_a_gap_mark() {
        let pieces = "{{ }} { } [[ ]] [ ] | = '' ' <ref> </ref> < > <!-- --> & # ; : \n * {| |} é __ ( ) convert frac \
                      as of 1 -5 1e400 to km C &#1; [http://a nowiki lang- <br";
        let (pieces, mut rng) = (Vec::from_iter(pieces.split(' ').chain([" "])), fastrand::Rng::with_seed(1));
        for _ in 0..20_000 {
            let source: String = (0..rng.usize(..25)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            assert!(!read(&source).contains(GAP), "{source:?}");
        }
    }
}
