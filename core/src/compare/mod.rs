//! Whether one version of an LLVM function does only what another may do.
