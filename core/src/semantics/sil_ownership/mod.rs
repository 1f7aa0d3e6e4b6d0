//! Who owns each value of SIL, and what each use does to it.
