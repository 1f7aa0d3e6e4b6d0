//! Lists a note once that many functions of a text have.

use rustc_hash::FxHashMap;

use super::Diagnostic;

/// So many notes on one topic are still listed one by one.
const FEW: usize = 3;

pub fn fold(findings: &mut Vec<Diagnostic>) {
    let mut counts = FxHashMap::<_, usize>::default();
    for topic in findings.iter().filter_map(|finding| finding.topic) {
        *counts.entry(topic).or_default() += 1;
    }

    findings.retain_mut(|finding| {
        let Some(topic) = finding.topic else { return true };
        match counts.get(topic) {
            Some(&count) if count > FEW => {
                finding.message += &format!(" (and so in {} more functions)", count - 1);
                counts.remove(topic);
                true
            }
            listed => listed.is_some(),
        }
    });
}
