use crate::dialect::cir;
use crate::ir::Rewriter;
use crate::text::Finding;

pub fn run(_module: &cir::Module<'_>, rw: &mut Rewriter, _bug: bool) -> Result<(), Finding> {
    Err(Finding::error("unsupported", rw.span, "this version does not have that pass"))
}
