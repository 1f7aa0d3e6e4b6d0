//! Reading the input and writing the answer.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use edgecase::MAX_INPUT;

pub struct File {
    pub name: String,
    pub text: Cow<'static, str>,
}

impl File {
    /// Reads standard input for no path or `-`, and stops just past the limit.
    pub fn read(path: Option<PathBuf>) -> Result<File, String> {
        let path = path.filter(|path| path.as_os_str() != "-");
        let name = path.as_ref().map_or("<stdin>".into(), |path| path.display().to_string());
        let (mut bytes, limit) = (Vec::new(), MAX_INPUT as u64 + 1);
        let read = match &path {
            Some(path) => {
                std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
            }
            None => io::stdin().take(limit).read_to_end(&mut bytes),
        };
        read.map_err(|error| format!("error: cannot read {name}: {error}\n"))?;
        let text = edgecase::decode_text(bytes.leak())
            .map_err(|error| format!("error: cannot read {name}: {error}\n"))?;
        Ok(File { name, text })
    }
}

/// A reader that has seen enough, like `head`, is no failure.
pub fn print(text: &str) -> Result<(), String> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("error: cannot write: {error}\n"))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), String> {
    print(&(serde_json::to_string_pretty(value).expect("reports are plain data") + "\n"))
}

pub fn eprint(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}
