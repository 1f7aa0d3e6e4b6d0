//! The choices of one run, and the way through all of them.

use crate::compare::numbers::Random;

/// A choice of more bits is only sampled.
const MAX_COUNTED_BITS: u32 = 8;

#[derive(Clone, Default)]
pub struct Choices {
    /// Each with its width. A run follows those that are here, and adds the rest.
    made: Vec<(u64, u32)>,
    next: usize,
    /// Decides the rest, which are zero without it.
    random: Option<Random>,
}

impl Choices {
    pub fn random(seed: u64) -> Choices {
        Choices { random: Some(Random(seed)), ..Choices::default() }
    }

    pub fn choose(&mut self, bits: u32) -> u64 {
        if self.next == self.made.len() {
            let value = self.random.as_mut().map_or(0, |random| {
                let any = random.next();
                *random.pick(&[any, any, 1, u64::MAX, 1 << (bits - 1), 0])
            });
            self.made.push((value, bits));
        }
        self.next += 1;
        self.made[self.next - 1].0
    }

    pub fn were_needed(&self) -> bool {
        !self.made.is_empty()
    }

    pub fn can_be_counted(&self) -> bool {
        self.made.iter().all(|&(_, bits)| bits <= MAX_COUNTED_BITS)
    }

    /// The same again, for another run.
    pub fn rewound(&self) -> Choices {
        Choices { next: 0, ..self.clone() }
    }

    /// The next in a walk through all that starts with the default. None after the last.
    pub fn following(&self) -> Option<Choices> {
        let last = self.made.iter().rposition(|&(value, bits)| (value + 1) >> bits.min(63) == 0)?;
        let mut made = self.made[..=last].to_vec();
        made[last].0 += 1;
        Some(Choices { made, ..Choices::default() })
    }
}
