//! A library's texts: one file of compressed articles, and one that says where each ends.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::archive::store::{compress, decompress};
use crate::extract::published::Article;

pub const TEXTS: &str = "texts";
/// Eight bytes for each article, least first.
pub const ENDS: &str = "ends";
/// No packed article is larger, so a damaged end cannot ask for more memory.
const LARGEST_PACKED: u64 = 128 << 20;

/// Title, address and text.
type Stored<'a> = (&'a str, &'a str, &'a str);

pub fn pack(article: &Article) -> io::Result<Vec<u8>> {
    let stored: Stored = (&article.title, &article.url, &article.text);
    compress(&postcard::to_stdvec(&stored).map_err(io::Error::other)?).map_err(io::Error::other)
}

pub struct Texts {
    texts: File,
    ends: File,
}

impl Texts {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self { texts: File::open(folder.join(TEXTS))?, ends: File::open(folder.join(ENDS))? })
    }

    /// Opens them for adding, and drops all but the first `kept` articles.
    pub fn keep_first(folder: &Path, kept: u64) -> io::Result<Self> {
        let open = |name| File::options().create(true).read(true).append(true).open(folder.join(name));
        let files = Self { texts: open(TEXTS)?, ends: open(ENDS)? };
        let length = files.start(kept)?;
        if files.texts.metadata()?.len() < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        files.texts.set_len(length).and_then(|()| files.ends.set_len(8 * kept)).map(|()| files)
    }

    fn start(&self, number: u64) -> io::Result<u64> {
        let mut end = [0; 8];
        if let Some(before) = number.checked_sub(1) {
            self.ends.read_exact_at(&mut end, before.saturating_mul(8))?;
        }
        Ok(u64::from_le_bytes(end))
    }

    /// Articles are numbered from 0.
    pub fn article(&self, number: u64) -> io::Result<Article> {
        let (start, end) = (self.start(number)?, self.start(number.saturating_add(1))?);
        let length = end.checked_sub(start).filter(|&length| length <= LARGEST_PACKED);
        let mut packed = vec![0; length.ok_or(io::ErrorKind::InvalidData)? as usize];
        self.texts.read_exact_at(&mut packed, start)?;
        let plain = decompress(&packed).map_err(|_| io::ErrorKind::InvalidData)?;
        let (title, url, text): Stored = postcard::from_bytes(&plain).map_err(io::Error::other)?;
        Ok(Article { title: title.to_owned(), url: url.to_owned(), date: None, text: text.to_owned() })
    }

    pub fn append(&mut self, packed: &[Vec<u8>]) -> io::Result<()> {
        let ends = packed.iter().scan(self.texts.metadata()?.len(), |end, article| {
            *end += article.len() as u64;
            Some(end.to_le_bytes())
        });
        self.ends.write_all(&Vec::from_iter(ends.flatten()))?;
        self.texts.write_all(&packed.concat())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.texts.sync_data().and_then(|()| self.ends.sync_data())
    }
}
