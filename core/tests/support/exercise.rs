//! Runs everything on one text. It may be refused, but nothing may panic or hang. The property tests
//! and the fuzzer both call this.

use std::sync::atomic::{AtomicUsize, Ordering};

use edgecase::page::{self, Playground, Question, State};
use edgecase::{GraphFormat, Options, Pass, Reducer};

const PIPELINES: [&[Pass]; 6] = [
    &[],
    &[Pass::FlattenCfg],
    &[Pass::MachineSink],
    &[Pass::Mem2Reg],
    &[Pass::SilCombine],
    &[Pass::DefiniteInit, Pass::SilCombine],
];

fn compare_briefly(text: &str, options: &Options) {
    let asked = AtomicUsize::new(0);
    let _ = edgecase::compare(text, options, &|| asked.fetch_add(1, Ordering::Relaxed) > 100);
}

pub fn exercise(text: &str) {
    let _ = page::decode(text);
    let _ = edgecase::stages(text);
    // The text itself decides about the rest, so that a fuzzer covers every choice.
    let choice = text.len();
    for passes in PIPELINES {
        let mut options = Options::default();
        options.passes = passes.to_vec();
        options.bugs =
            passes.iter().map(|pass| pass.bug()).filter(|_| choice.is_multiple_of(2)).collect();
        let report = match edgecase::explain(text, &options) {
            Ok(report) => report,
            Err(error) => {
                assert!(
                    text.get(error.diagnostic().place.bytes.clone()).is_some()
                        && !error.to_string().is_empty()
                );
                continue;
            }
        };
        assert!(report.findings.iter().all(
            |finding| finding.place.line > 0 && text.get(finding.place.bytes.clone()).is_some()
        ));
        let _ = edgecase::exec_with_limit(text, &options, 20_000);
        compare_briefly(text, &options);
        let _ = edgecase::graph(text, &options, GraphFormat::Json);
        if let Some(mut reducer) =
            report.findings.first().and_then(|first| Reducer::new(text, &options, &first.code).ok())
        {
            while reducer.step() && reducer.tries() < 8 {}
        }
        let (tab, step) = (
            ["graph", "output", "diff", "run"][choice / 2 % 4],
            (!choice.is_multiple_of(3)).then_some(choice % 17),
        );
        let analyses = ["dominators", "liveness", "reaching-stores", "constants"];
        let sight = serde_json::json!({
            "tab": tab, "step": step, "both": true, "value": "%0", "analysis": analyses.get(choice % 7),
        });
        let state =
            State { text: text.to_owned(), options, sight: serde_json::from_value(sight).unwrap() };
        assert_eq!(page::decode(&page::encode(&state)).unwrap(), state);

        let question =
            Question { options: state.options, viewpoint: state.sight.viewpoint, source: None };
        let mut playground = Playground::new(&state.text);
        playground.view(&question);
        let _ = playground.life(&question, &state.sight.selection);
    }
}
