use super::Module;
use crate::dialect::{Listing, Syntax};

#[test]
fn the_printer_gives_back_what_was_parsed() {
    let texts = [
        include_str!("../../../tests/fixtures/llvm/spellings.ll"),
        include_str!("../../../tests/fixtures/llvm/structure.ll"),
    ];
    for module in texts.map(Module::open) {
        for (index, outline) in module.outlines().iter().enumerate() {
            let mut listing = Listing::default();
            module.print(&module.parse(index).unwrap(), &mut listing);
            // A name has one spelling, so quotes that it does not need are dropped, as LLVM drops them.
            assert_eq!(
                listing.text,
                module.text[outline.span.range()].replace("%\"done\"", "%done")
            );
        }
    }
}
