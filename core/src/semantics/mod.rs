//! What programs mean, where a checker, a pass and the page have to agree on it.

pub mod lifetime;
pub mod sil_ownership;
pub mod sil_variables;
pub mod slots;
