//! The audit of stored deliverables.

use super::*;
use crate::support::{drain, reason};

#[test]
fn an_audit_shows_who_recycled_text_and_can_be_resumed() {
    let scratch = Scratch::new();
    scratch.write("archive/first.txt", essay(1));
    scratch.write("archive/recycled.txt", format!("{}\n\n{}", essay(1), essay(2)));
    scratch.write("archive/copied.txt", format!("{}\n\n{}", essay(3), essay(4)));
    scratch.write("archive/article.txt", essay(3));
    scratch.write("archive/short.txt", "See attached.");
    scratch.write(
        "m.csv",
        "path,order,author,role,date\nfirst.txt,A,w1,deliverable,2024-01-01\nrecycled.txt,C,w1,deliverable,2024-02-01\n\
         copied.txt,B,w2,deliverable,2024-03-01\narticle.txt,B,,material,2024-01-15\nshort.txt,D,w2,deliverable,2024-04-01\n",
    );
    ingest(&scratch, &["archive"]);
    let daemon = scratch.serve(&[]);
    let audit = |resume_token: &str| {
        drain(daemon.admin().audit(api::AuditRequest { resume_token: resume_token.into(), ..Default::default() }))
    };
    assert_eq!(
        audit("").unwrap().iter().filter(|row| row.unclear_source.is_some()).count(),
        3,
        "the files are of one sitting"
    );
    ingest(&scratch, &["archive", "--manifest", "m.csv"]);

    let rows = audit("").unwrap();
    let path =
        |document: &Option<api::Document>| document.as_ref().map_or(String::new(), |document| document.path.clone());
    let found: Vec<_> = rows.iter().map(|row| format!("{} < {}", path(&row.document), path(&row.top_source))).collect();
    assert_eq!(found, ["first.txt < ", "copied.txt < article.txt", "recycled.txt < first.txt", "short.txt < "]);
    assert!((0.4..0.6).contains(&rows[1].similarity) && rows[1].same_author_words == 0);
    assert!(rows[2].matched_words > 200 && rows[2].same_author_words == rows[2].matched_words);
    assert_eq!((rows[3].error.as_ref().unwrap().reason.as_str(), rows[3].complete), ("TOO_SHORT", false));

    assert_eq!(audit(&rows[1].resume_token).unwrap(), rows[2..]);
    assert_eq!(audit(&rows[3].resume_token).unwrap(), []);
    assert_eq!(reason(&audit("?").unwrap_err()), "INVALID_ARGUMENT");
}
