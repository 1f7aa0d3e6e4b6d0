use super::Span;

/// `text` with other words in some places, which come in order. One that overlaps the one before is skipped.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Span, impl AsRef<str>)>) -> String {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (place, new) in edits {
        if let Some(kept) = text.get(copied..place.start as usize) {
            out.extend([kept, new.as_ref()]);
            copied = place.end as usize;
        }
    }
    out + &text[copied..]
}

/// The parts of `text` before, between and after some places, which come in order.
pub fn gaps(text: &str, places: impl IntoIterator<Item = Span>) -> impl Iterator<Item = Span> {
    let mut start = 0;
    let places = places.into_iter().chain([Span::new(text.len(), text.len())]);
    places.map(move |place| Span {
        start: std::mem::replace(&mut start, place.end),
        end: place.start,
    })
}
