//! As much of a browser as the tests need: requests with a cookie, and the elements of the answers.

use scraper::{Html, Selector};
use ureq::http::{HeaderMap, Request};

use crate::support::{Daemon, poll};

pub struct Browser {
    url: String,
    /// Sent with every request.
    pub headers: Vec<(&'static str, String)>,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Browser {
    pub fn new(daemon: &Daemon) -> Self {
        Self { url: daemon.url.clone(), headers: Vec::new() }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        Self { url: self.url.clone(), headers: [self.headers.clone(), vec![(name, value.to_owned())]].concat() }
    }

    fn send(&self, method: &str, path: &str, body: &[u8]) -> Answer {
        let agent = ureq::Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false).build();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let (head, mut body) = agent.new_agent().run(request.body(body).unwrap()).unwrap().into_parts();
        Answer { status: head.status.as_u16(), headers: head.headers, body: body.read_to_vec().unwrap() }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[])
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.with("content-type", "application/x-www-form-urlencoded").send("POST", path, encode(fields).as_bytes())
    }

    /// Uploads a file, and returns the path of its report once the job has ended.
    #[track_caller]
    pub fn check(&self, fields: &[(&str, &str)], content: &[u8]) -> String {
        let answer = self.send("POST", &format!("/checks/file?{}", encode(fields)), content).is(201);
        self.finished(answer.header("location"));
        answer.header("location").to_owned()
    }

    #[track_caller]
    pub fn finished(&self, path: &str) -> Answer {
        poll("the report", || Some(self.get(path).is(200)).filter(|page| page.all("[data-live]").is_empty()))
    }
}

pub fn encode(fields: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn all(&self, selector: &str) -> Vec<String> {
        texts(&self.text(), selector)
    }

    /// An attribute of the first element that a selector finds.
    #[track_caller]
    pub fn attribute(&self, selector: &str, name: &str) -> String {
        let page = Html::parse_document(&self.text());
        page.select(&Selector::parse(selector).unwrap()).next().expect(selector).attr(name).unwrap().to_owned()
    }

    #[track_caller]
    pub fn link(&self, selector: &str) -> String {
        self.attribute(selector, "href")
    }

    #[track_caller]
    pub fn shows(&self, selector: &str, wanted: &str) {
        let found = self.all(selector);
        assert!(found.iter().any(|text| text.contains(wanted)), "no {selector} has {wanted:?}: {found:?}");
    }
}

/// The text of each element that a selector finds.
pub fn texts(page: &str, selector: &str) -> Vec<String> {
    Html::parse_document(page).select(&Selector::parse(selector).unwrap()).map(|found| found.text().collect()).collect()
}
