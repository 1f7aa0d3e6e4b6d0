use crate::dialect::sil;
use crate::ir::Function;
use crate::text::Finding;

pub fn check(_module: &sil::Module<'_>, f: &Function) -> Vec<Finding> {
    vec![Finding::note("not-checked", f.span, "this version does not check ownership")]
}
