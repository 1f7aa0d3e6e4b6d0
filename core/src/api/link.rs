//! Permalinks: `#v1.`, then the [`State`] as JSON, deflated and in base64url.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use super::{Error, Options};
use crate::document::Document;
use crate::document::input::find_function;
use crate::document::state::State;

/// The most bytes of text that the page reads.
pub const MAX_PAGE_INPUT: usize = 32 << 20;
const VERSION: &str = "v1";

/// The address that opens `text` with these options in the page served at `base`. The text need not
/// parse, but options that cannot apply to it are refused.
pub fn link(text: &str, options: &Options, base: &str) -> Result<String, Error> {
    fits_the_page(text.len())?;
    if *options != Options::default() {
        let input = Document::read(text, options)?.opening(options, &[])?;
        if let Some(name) = &options.function {
            find_function(&input.module(), name)?;
        }
    }
    Ok(format!(
        "{}{}",
        base.split('#').next().unwrap_or_default(),
        encode(&State::new(text, options))
    ))
}

pub(crate) fn fits_the_page(length: usize) -> Result<(), Error> {
    if length > MAX_PAGE_INPUT { Err(too_large()) } else { Ok(()) }
}

fn too_large() -> Error {
    Error::usage(format!(
        "the text is larger than the page's limit of {} MiB",
        MAX_PAGE_INPUT >> 20
    ))
}

/// The fragment, with its `#`.
pub fn encode(state: &State) -> String {
    let json = serde_json::to_vec(state).expect("a state is plain data");
    // Past a megabyte no link is short, and time matters more.
    let level = if json.len() < 1 << 20 { 9 } else { 1 };
    format!("#{VERSION}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec(&json, level)))
}

/// Takes a whole address, or only its fragment.
pub fn decode(link: &str) -> Result<State, Error> {
    let damaged =
        || Error::usage("this link is cut off or damaged. Ask for it again, or for the file");
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    let (version, data) = fragment.split_once('.').ok_or_else(damaged)?;
    if version != VERSION {
        let is_newer =
            version.strip_prefix('v').and_then(|number| number.parse::<u32>().ok()) > Some(1);
        let newer = || {
            Error::usage(format!(
                "this link was made by a newer Edgecase (format {version}). Reload the page to update it"
            ))
        };
        return Err(if is_newer { newer() } else { damaged() });
    }
    // Chats and mail take the full stop or the bracket after a link to be part of it.
    let bytes = URL_SAFE_NO_PAD
        .decode(data.trim_end_matches(['.', ',', ')', '>', '=', ' ', '\n']))
        .map_err(|_| damaged())?;
    // JSON writes quotes and line feeds as two bytes.
    let json =
        decompress_to_vec_with_limit(&bytes, 2 * MAX_PAGE_INPUT + (1 << 20)).map_err(|error| {
            if error.status == TINFLStatus::HasMoreOutput { too_large() } else { damaged() }
        })?;
    let state: State = serde_json::from_slice(&json).map_err(|error| match error.is_data() {
        true => Error::usage(format!(
            "this link asks for something that only a newer Edgecase has: {error}"
        )),
        false => damaged(),
    })?;
    fits_the_page(state.text.len()).map(|()| state)
}
