//! The URLs and certificates that providers hand out.

use super::*;

/// What stands in the way of a URL, if anything.
fn problem(url: &str) -> Option<String> {
    let scratch = using(url);
    scratch.write("archive/1/a.txt", essay(1));
    Some(scratch.run(&["ingest", "archive", "--dry-run"])).filter(|output| output.code != 0).map(|output| output.stderr)
}

#[track_caller]
fn refused(url: &str, words: &str) {
    let problem = problem(url).expect("a refusal");
    assert!(problem.contains(words), "{problem}");
}

#[test]
fn an_option_that_cannot_be_followed_is_named() {
    let url = "postgres://corpusd:s3cret@127.0.0.1:1/db";
    refused(&format!("{url}?sslmod=require"), "the option sslmod, which PostgreSQL does not know");
    refused(&format!("{url}?sslcrl=a.crl"), "the option sslcrl, which corpusd does not support");
    refused(&format!("{url}?gssencmode=require"), "gssencmode");
    refused(&format!("{url}?target_session_attrs=standby"), "target_session_attrs");
    refused(&format!("{url}?sslrootcert=/nonexistent/ca.pem"), "/nonexistent/ca.pem");
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_providers_url_works_and_a_silent_host_is_passed_over() {
    let (server, silent) = (Server::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let options = "target_session_attrs=primary&client_encoding=LATIN1&gssencmode=disable&keepalives_count=3";
    let silent = silent.local_addr().unwrap();
    assert_eq!(problem(&format!("postgresql://corpusd@{silent},127.0.0.1:{}/postgres?{options}", server.port)), None);
    refused(&format!("postgres://corpusd@{silent}/postgres?connect_timeout=1"), "no answer in 1 s");
}

#[needs(CORPUSD_TEST_POSTGRES, openssl)]
#[test]
fn a_certificate_is_accepted_if_it_or_its_authority_is_named() {
    let server = Server::new();
    let openssl = |line: &str| server.run("openssl", &Vec::from_iter(line.split(' ')));
    let key = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
    for (name, common_name) in [("root", "root"), ("impostor", "root"), ("own", "localhost")] {
        openssl(&format!("req -new -x509 {key} -keyout {name}.key -out {name}.crt -subj /CN={common_name}"));
    }
    // With no extensions, OpenSSL before 3.2 writes version 1.
    let issue = |name: &str, common_name: &str, issuer: &str, days: i32, extension: &str| {
        openssl(&format!("req -new {key} -keyout {name}.key -out {name}.csr -subj /CN={common_name}"));
        server.scratch.write("extension", extension);
        let extended = if extension.is_empty() { "" } else { " -extfile extension" };
        let signer = format!("-CA {issuer}.crt -CAkey {issuer}.key -CAcreateserial");
        openssl(&format!("x509 -req -in {name}.csr {signer} -days {days} -out {name}.crt{extended}"));
    };
    issue("full", "db", "root", 2, "subjectAltName=DNS:localhost");
    issue("old", "localhost", "root", 2, "");
    issue("cloud", "project:instance", "root", 2, "basicConstraints=CA:FALSE");
    issue("expired", "localhost", "root", -1, "");
    issue("between", "between", "root", 2, "basicConstraints=CA:TRUE");
    issue("deep", "localhost", "between", 2, "");
    issue("forged", "localhost", "cloud", 2, "");
    issue("client", "corpusd", "root", 2, "");
    let file = |name: &str| server.scratch.path(name).display().to_string();
    let serve = |chain: &[&str], settings: &str| {
        server.stop();
        server
            .scratch
            .write("chain.crt", String::from_iter(chain.iter().map(|one| server.scratch.read(format!("{one}.crt")))));
        let key = file(&format!("{}.key", chain[0]));
        server.start(&format!("-c ssl=on -c ssl_cert_file={} -c ssl_key_file={key} {settings}", file("chain.crt")));
    };
    let url = |mode: &str, trusted: &str| {
        format!("postgres://corpusd@localhost:{}/postgres?sslmode={mode}&sslrootcert={}", server.port, file(trusted))
    };
    let untrusted = "which is not trusted";

    serve(&["full"], "");
    assert_eq!(problem(&url("verify-full", "root.crt")), None);
    refused(&url("verify-full", "root.crt").replace("localhost", "127.0.0.1"), "does not name 127.0.0.1");
    refused(&format!("{}?sslmode=require", server.url()), untrusted);
    serve(&["own"], "");
    assert_eq!(problem(&url("verify-full", "own.crt")), None);
    refused(&url("verify-ca", "root.crt"), untrusted);
    serve(&["cloud"], "");
    refused(&url("verify-full", "root.crt"), "project:instance");
    assert_eq!([problem(&url("verify-ca", "root.crt")), problem(&url("require", "root.crt"))], [None, None]);
    serve(&["expired"], "");
    refused(&url("verify-ca", "root.crt"), "renew it");
    serve(&["forged", "cloud"], "");
    refused(&url("verify-ca", "root.crt"), "the database's certificate");
    serve(&["deep", "between"], "-c ssl_max_protocol_version=TLSv1.2");
    assert_eq!(problem(&url("verify-full", "root.crt")), None);

    server.scratch.write("db/pg_hba.conf", "hostssl all all 127.0.0.1/32 cert\n");
    serve(&["old"], &format!("-c ssl_ca_file={}", file("root.crt")));
    let as_client = |trusted| {
        format!("{}&sslcert={}&sslkey={}", url("verify-full", trusted), file("client.crt"), file("client.key"))
    };
    assert_eq!(problem(&as_client("root.crt")), None);
    refused(&as_client("impostor.crt"), "the database's certificate");
    refused(&url("verify-full", "root.crt"), "client certificate");
}

#[needs(CORPUSD_TEST_POSTGRES)]
#[test]
fn a_folder_that_was_only_installed_becomes_a_node_and_then_never_uses_sqlite() {
    let (shared, alone) = (Scratch::on_postgres(), Scratch::on_sqlite());
    let data = shared.data().display().to_string();
    alone.serve(&["--data", &data]).stop();
    alone.ok(&["backup", "--data", &data]);
    let stale = fs::read(shared.data().join("store.sqlite")).unwrap();
    let node = shared.serve(&[]);
    node.add("a", &essay(1));
    assert_eq!(node.status().warnings, [""; 0]);
    node.stop();

    fs::write(shared.data().join("store.sqlite"), stale).unwrap();
    alone.write("archive/1/a.txt", essay(1));
    for command in [&["check", "archive/1/a.txt"][..], &["backup"], &["ingest", "archive"]] {
        let refusal = alone.run(&[command, &["--data", &data]].concat()).exits(2).stderr;
        assert!(refusal.contains("store.url is not set"), "{refusal}");
    }
    assert_eq!(matches(&shared, &essay(1)), ["a"]);
}
