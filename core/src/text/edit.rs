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

/// The one stretch in which two texts differ, as it lies in each. Both start at the same offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub old: Span,
    pub new: Span,
}

impl Difference {
    pub fn between(old: &str, new: &str) -> Difference {
        // So many bytes compare in one step.
        const CHUNK: usize = 16;
        fn alike<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
            a.zip(b).take_while(|(a, b)| a == b).count()
        }

        let (a, b) = (old.as_bytes(), new.as_bytes());
        let mut start = CHUNK * alike(a.as_chunks::<CHUNK>().0.iter(), b.as_chunks().0.iter());
        start += alike(a[start..].iter(), b[start..].iter());
        while !old.is_char_boundary(start) {
            start -= 1;
        }

        let (a, b) = (&a[start..], &b[start..]);
        let [ends_of_a, ends_of_b] = [a, b].map(|it| it.as_rchunks::<CHUNK>().1.iter().rev());
        let mut tail = CHUNK * alike(ends_of_a, ends_of_b);
        tail += alike(a[..a.len() - tail].iter().rev(), b[..b.len() - tail].iter().rev());
        while !old.is_char_boundary(old.len() - tail) {
            tail -= 1;
        }
        Difference {
            old: Span::new(start, old.len() - tail),
            new: Span::new(start, new.len() - tail),
        }
    }

    /// Where a span of the old text lies in the new one, if neither of its ends was changed.
    pub fn moved(self, Span { start, end }: Span) -> Span {
        let moved =
            |offset: u32| offset.checked_sub(self.old.end).map_or(offset, |it| self.new.end + it);
        Span { start: moved(start), end: moved(end) }
    }
}

#[test]
fn a_difference_has_whole_characters() {
    let parts = |old: &str, new: &str| {
        let difference = Difference::between(old, new);
        [old[difference.old.range()].to_owned(), new[difference.new.range()].to_owned()]
    };
    let long = "x".repeat(1000);
    assert_eq!(parts(&format!("{long}é{long}"), &format!("{long}è{long}")), ["é", "è"]);
    assert_eq!(parts("aéb", "aũb"), ["é", "ũ"]);
    assert_eq!(parts(&long, &format!("{long}x")), ["", "x"]);
    assert_eq!(parts(&long, &long), ["", ""]);
}
