//! The boundary between the page's worker and the library. The types that cross it are generated as
//! TypeScript from the library's own.

use edgecase::page::{self, State};
use serde::Serialize;
use serde_wasm_bindgen::{Serializer, from_value};
use wasm_bindgen::prelude::*;
use web_sys::WorkerGlobalScope;

/// Faster than the default, and the IR makes many small allocations.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Playground(page::Playground);

#[wasm_bindgen]
impl Playground {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Playground {
        Playground::default()
    }

    pub fn view(&mut self, state: JsValue, text: Vec<u8>) -> Result<JsValue, JsError> {
        to_js(&self.0.view(&joined(state, text)?))
    }

    pub fn export(
        &mut self,
        state: JsValue,
        text: Vec<u8>,
        format: JsValue,
    ) -> Result<String, JsError> {
        Ok(self.0.export(&joined(state, text)?, from_value(format)?)?)
    }

    pub fn life(&mut self, state: JsValue, text: Vec<u8>) -> Result<JsValue, JsError> {
        to_js(&self.0.life(&joined(state, text)?)?)
    }

    pub fn next_touch(&mut self, state: JsValue, text: Vec<u8>) -> Result<JsValue, JsError> {
        to_js(&self.0.next_touch(&joined(state, text)?))
    }
}

#[wasm_bindgen]
pub struct Reduction(edgecase::Reducer);

#[wasm_bindgen]
impl Reduction {
    #[wasm_bindgen(constructor)]
    pub fn new(state: JsValue, code: &str) -> Result<Reduction, JsError> {
        let State { text, options, .. } = from_value(state)?;
        Ok(Reduction(edgecase::Reducer::new(&text, &options, code)?))
    }

    /// Tries for about this long, and says how far it has come.
    pub fn advance(&mut self, milliseconds: f64) -> Result<JsValue, JsError> {
        let worker: WorkerGlobalScope = web_sys::js_sys::global().unchecked_into();
        let clock = worker.performance().ok_or_else(|| JsError::new("the worker has no clock"))?;
        let (deadline, mut has_more) = (clock.now() + milliseconds, true);
        while has_more && clock.now() < deadline {
            has_more = self.0.step();
        }
        to_js(&page::Progress::of(&self.0, !has_more))
    }
}

/// The work of `edgecase run` and no more, so that the benchmark can set the wasm beside `opt`.
#[wasm_bindgen]
pub fn run(state: JsValue, text: Vec<u8>) -> Result<String, JsError> {
    let State { text, options, .. } = joined(state, text)?;
    Ok(edgecase::run(&text, &options)?.output)
}

#[wasm_bindgen]
pub fn encode(state: JsValue) -> Result<String, JsError> {
    Ok(page::encode(&from_value::<State>(state)?))
}

#[wasm_bindgen]
pub fn decode(link: &str) -> Result<JsValue, JsError> {
    to_js(&page::decode(link)?)
}

/// The text of a state comes apart from it, as UTF-8, since wasm-bindgen copies a string one character at a time.
fn joined(state: JsValue, text: Vec<u8>) -> Result<State, JsError> {
    Ok(State { text: String::from_utf8(text)?, ..from_value(state)? })
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&Serializer::json_compatible())?)
}
