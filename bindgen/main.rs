//! `wasm-bindgen --target web --remove-name-section`, without the web server and the TLS library that
//! the whole command takes minutes to build. `Cargo.lock` keeps it at the version of the engine's library.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [folder, wasm] = &arguments[..] else { bail!("usage: bindgen FOLDER WASM") };

    Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(folder)
}
