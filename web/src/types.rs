//! The library's types as they cross the boundary. Each has a JavaScript twin, which is declared as the
//! TypeScript type that is generated from it, so that both compilers check every call.

use edgecase::page::{Exercise, Headline, Program, Progress, Question, Selection, State, Touched};
use edgecase::{GraphFormat, Mark, Options};
use serde::Serialize;
use serde_wasm_bindgen::{Serializer, from_value};
use wasm_bindgen::prelude::*;

macro_rules! twin {
    ($twin:ident, $typescript:literal) => {
        #[wasm_bindgen]
        extern "C" {
            #[wasm_bindgen(typescript_type = $typescript)]
            pub type $twin;
        }
    };
}

macro_rules! incoming {
    ($twin:ident, $rust:ty, $typescript:literal) => {
        twin!($twin, $typescript);

        impl $twin {
            pub fn read(self) -> Result<$rust, JsError> {
                Ok(from_value(self.into())?)
            }
        }
    };
}

macro_rules! outgoing {
    ($twin:ident, $rust:ty, $typescript:literal) => {
        twin!($twin, $typescript);

        impl $twin {
            pub fn of(value: &$rust) -> Result<Self, JsError> {
                Ok(value.serialize(&Serializer::json_compatible())?.unchecked_into())
            }
        }
    };
}

incoming!(JsExercise, Exercise, "import('../Exercise').Exercise");
incoming!(JsSketch, State, "import('../../state/store').Sketch");
incoming!(JsGraphFormat, GraphFormat, "import('../GraphFormat').GraphFormat");
incoming!(JsOptions, Options, "Partial<import('../Options').Options>");
incoming!(JsQuestion, Question, "import('../Question').Question");
incoming!(JsSelection, Selection, "import('../Selection').Selection");
incoming!(JsTints, Vec<Vec<u8>>, "number[][]");

outgoing!(JsHeadline, Option<Headline>, "import('../Headline').Headline | null");
outgoing!(JsMark, Mark, "import('../Mark').Mark");
outgoing!(JsProgram, Program, "import('../Program').Program");
outgoing!(JsProgress, Progress<'_>, "import('../Progress').Progress");
outgoing!(JsState, State, "import('../State').State");
outgoing!(JsTouched, Option<Touched>, "import('../Touched').Touched | null");
