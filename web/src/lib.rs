//! The boundary between the page's worker and the library. A long text comes in as UTF-8, since
//! wasm-bindgen copies a string one character at a time.

mod types;

use edgecase::Reducer;
use edgecase::page::{self, Headline, Program, Progress};
use wasm_bindgen::prelude::*;
use web_sys::WorkerGlobalScope;

use crate::types::{
    JsExercise, JsGraphFormat, JsHeadline, JsMark, JsOptions, JsProgram, JsProgress, JsQuestion,
    JsSelection, JsSketch, JsState, JsTints, JsTouched,
};

/// Faster than the default, and the IR makes many small allocations.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// Holds one text, which all of its methods are about.
#[wasm_bindgen]
#[derive(Default)]
pub struct Playground(page::Playground);

#[wasm_bindgen]
impl Playground {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Playground {
        Playground::default()
    }

    pub fn edit(&mut self, from: u32, to: u32, insert: &[u8]) -> Result<(), JsError> {
        self.0.edit([from, to], str::from_utf8(insert)?);
        Ok(())
    }

    /// Bytes reach the page much faster than the objects of a large graph.
    pub fn view(&mut self, question: JsQuestion) -> Result<Vec<u8>, JsError> {
        Ok(self.0.view(&question.read()?).into_bytes())
    }

    /// Compares what the view waits for, for about this long.
    pub fn compare(&mut self, question: JsQuestion, milliseconds: f64) -> Result<(), JsError> {
        let question = question.read()?;
        repeat_for(milliseconds, || self.0.compare_one(&question))?;
        Ok(())
    }

    pub fn export(
        &mut self,
        question: JsQuestion,
        format: JsGraphFormat,
        tints: JsTints,
    ) -> Result<String, JsError> {
        Ok(self.0.export(&question.read()?, format.read()?, &tints.read()?)?)
    }

    pub fn life(
        &mut self,
        question: JsQuestion,
        selection: JsSelection,
    ) -> Result<Vec<usize>, JsError> {
        Ok(self.0.life(&question.read()?, &selection.read()?)?)
    }

    #[wasm_bindgen(js_name = nextTouch)]
    pub fn next_touch(
        &mut self,
        question: JsQuestion,
        selection: JsSelection,
    ) -> Result<JsTouched, JsError> {
        JsTouched::of(&self.0.next_touch(&question.read()?, &selection.read()?))
    }

    pub fn link(&self, question: JsQuestion, selection: JsSelection) -> Result<String, JsError> {
        Ok(self.0.link(question.read()?, selection.read()?))
    }

    #[wasm_bindgen(js_name = linkToStages)]
    pub fn link_to_stages(
        &mut self,
        question: JsQuestion,
        selection: JsSelection,
    ) -> Result<Option<String>, JsError> {
        Ok(self.0.link_to_stages(question.read()?, selection.read()?))
    }

    pub fn mark(&self, exercise: JsExercise) -> Result<JsMark, JsError> {
        JsMark::of(&self.0.mark(&exercise.read()?)?)
    }

    pub fn headline(&self) -> Result<JsHeadline, JsError> {
        JsHeadline::of(&Headline::of(self.0.text()))
    }

    /// Starts to shrink the text, keeping a finding with this code.
    pub fn reduce(&self, question: JsQuestion, code: &str) -> Result<Reduction, JsError> {
        Ok(Reduction(Reducer::new(self.0.text(), &question.read()?.options, code)?))
    }
}

#[wasm_bindgen]
pub struct Reduction(Reducer);

#[wasm_bindgen]
impl Reduction {
    /// Tries for about this long, and says how far it has come.
    pub fn advance(&mut self, milliseconds: f64) -> Result<JsProgress, JsError> {
        let has_more = repeat_for(milliseconds, || self.0.step())?;
        JsProgress::of(&Progress::of(&self.0, !has_more))
    }
}

/// Repeats `step` while it says that there is more to do, and there is time. Returns what it said last.
fn repeat_for(milliseconds: f64, mut step: impl FnMut() -> bool) -> Result<bool, JsError> {
    let worker: WorkerGlobalScope = web_sys::js_sys::global().unchecked_into();
    let clock = worker.performance().ok_or_else(|| JsError::new("the worker has no clock"))?;
    let deadline = clock.now() + milliseconds;

    let mut has_more = true;
    while has_more && clock.now() < deadline {
        has_more = step();
    }
    Ok(has_more)
}

/// The fragment of a link to another text than the one that a playground holds.
#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(sketch: JsSketch) -> Result<String, JsError> {
    Ok(page::encode(&sketch.read()?))
}

#[wasm_bindgen(js_name = decodeLink)]
pub fn decode_link(link: &str) -> Result<JsState, JsError> {
    JsState::of(&page::decode(link)?)
}

/// What Clang is given of a text.
#[wasm_bindgen(js_name = programOf)]
pub fn program_of(text: &str, options: JsOptions) -> Result<JsProgram, JsError> {
    let options = options.read()?;
    JsProgram::of(&Program::of(text, options.dialect, options.snippet))
}

/// The text of a file, or why its bytes are none.
#[wasm_bindgen(js_name = decodeFile)]
pub fn decode_file(bytes: &[u8]) -> Result<String, JsError> {
    Ok(edgecase::decode_text(bytes)?.into_owned())
}
