//! Clusters of copies and near copies.

use super::*;
use crate::support::{docx, reason, wait};

/// The same text with every `step`th word replaced.
fn edited(text: &str, step: usize) -> String {
    let words = text.split(' ').enumerate();
    words.map(|(at, word)| if at % step == step / 2 { "changed" } else { word }).collect::<Vec<_>>().join(" ")
}

#[test]
fn copies_and_near_copies_cluster_at_the_threshold() {
    let scratch = Scratch::new();
    let long = Prose::new(1).text(1000);
    scratch.write("archive/1/original.txt", &long);
    scratch.write("archive/2/light.docx", docx(&edited(&long, 100)));
    scratch.write("archive/3/heavy.txt", edited(&long, 25));
    scratch.write("archive/4/twin.txt", essay(2));
    scratch.write("archive/5/twin.txt", essay(2));
    scratch.write("archive/6/alone.txt", essay(3));
    ingest(&scratch, &["archive", "--date", "2024-01-01"]);
    let clusters = |args: &[&str]| {
        let mut clusters: Vec<api::DuplicateCluster> = scratch.ok(&[&["duplicates", "--json"], args].concat()).lines();
        clusters.sort_by_key(|cluster| cluster.exact);
        clusters.iter_mut().for_each(|cluster| cluster.documents.sort_by(|a, b| a.path.cmp(&b.path)));
        clusters
    };
    let [near, exact] = &clusters(&[])[..] else { panic!("expected two clusters") };
    assert_eq!((paths(&near.documents), near.exact), (vec!["1/original.txt", "2/light.docx"], false));
    assert!((0.88..0.93).contains(&near.similarity), "{}", near.similarity);
    assert_eq!((paths(&exact.documents), exact.exact, exact.similarity), (vec!["4/twin.txt", "5/twin.txt"], true, 1.0));
    assert_eq!(clusters(&["--threshold", "0.6"])[0].documents.len(), 3);
    assert_eq!(clusters(&["--threshold", "1"]).len(), 1);
}

#[test]
fn pages_hold_each_cluster_once_and_follow_changes() {
    let scratch = Scratch::new();
    let daemon = scratch.serve(&[]);
    let mut oldest = Vec::new();
    for seed in 0..5 {
        oldest.push(daemon.add(&format!("{seed}-first"), &essay(seed)).id);
        daemon.add(&format!("{seed}-second"), &(essay(seed) + " The end."));
    }
    let all = || {
        let (mut request, mut ids) = (api::ListDuplicatesRequest { page_size: 2, ..Default::default() }, Vec::new());
        loop {
            let page = call(daemon.corpus().list_duplicates(request.clone()));
            ids.extend(page.clusters.into_iter().map(|cluster| cluster.id));
            if page.next_page_token.is_empty() {
                return ids;
            }
            request.page_token = page.next_page_token;
        }
    };
    assert_eq!(all(), oldest);
    delete(&daemon, Target::Id(oldest.remove(2)));
    assert_eq!(all(), oldest);
    for threshold in [0.2, 80.0, f64::NAN] {
        let refusal =
            wait(daemon.corpus().list_duplicates(api::ListDuplicatesRequest { threshold, ..Default::default() }));
        assert_eq!(reason(&refusal.unwrap_err()), "INVALID_ARGUMENT");
    }
}
