//! Names that PostgreSQL cannot hold or index as they are.

use super::*;

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn long_paths_and_noncharacters_are_kept_apart_and_whole() {
    let (scratch, mut random) = (Scratch::on_postgres(), fastrand::Rng::with_seed(1));
    // Random letters, since an index compresses its entries.
    let deep = String::from_iter((1..=3400).map(|at| if at % 200 == 0 { '/' } else { random.alphanumeric() }));
    scratch.write(format!("archive/{deep}a.txt"), essay(1));
    scratch.write(format!("other/{deep}1/b.txt"), essay(2));
    assert_eq!(ingest(&scratch, &["archive", &format!("other/{deep}")]).added, 2);
    assert_eq!(counts(&ingest(&scratch, &[&format!("archive/{deep}")])), [0, 0, 1, 0, 0]);

    let (node, keys) = (scratch.serve(&[]), ["a\0", "a\u{fdd0}", "a\u{fdd1}", "a\u{fdd1}\u{fdd0}"]);
    (10..).zip(keys).for_each(|(seed, key)| drop(node.add(key, &essay(seed))));
    (10..).zip(keys).for_each(|(seed, key)| assert_eq!(source_paths(&node.check(&essay(seed))), [key]));
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_database_that_cannot_hold_every_name_is_refused() {
    let (url, name) = (shared_url(), format!("latin_{}", fastrand::u64(..)));
    let mut server = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    server.batch_execute(&format!("CREATE DATABASE {name} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")).unwrap();
    let scratch = using(&format!("{url}?dbname={name}"));
    scratch.write("archive/1/a.txt", essay(1));
    assert!(scratch.run(&["ingest", "archive"]).exits(2).stderr.contains("--encoding UTF8"));
}
