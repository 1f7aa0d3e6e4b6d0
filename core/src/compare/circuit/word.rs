//! Arithmetic on words of bits. Both operands of a method are equally wide.

use std::iter::repeat;

use super::{Bit, Circuit, FALSE, TRUE};

/// The lowest bit first.
pub type Word = Vec<Bit>;

pub fn number(value: u128, width: usize) -> Word {
    constant(&[value as u64, (value >> 64) as u64], width)
}

/// From limbs of 64 bits, the lowest first.
pub fn constant(limbs: &[u64], width: usize) -> Word {
    let bit = |at: usize| limbs.get(at / 64).is_some_and(|limb| limb >> (at % 64) & 1 == 1);
    (0..width).map(|at| bit(at).into()).collect()
}

/// None unless it is constant and fits.
pub fn value_of(word: &[Bit]) -> Option<u64> {
    word.iter().rev().try_fold(0_u64, |high, &bit| {
        let doubled = high.checked_mul(2).filter(|_| bit.is_constant())?;
        Some(doubled | u64::from(bit == TRUE))
    })
}

pub fn sign(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

/// Also cuts it, as does [`sign_extend`].
pub fn zero_extend(word: &[Bit], width: usize) -> Word {
    word.iter().copied().chain(repeat(FALSE)).take(width).collect()
}

pub fn sign_extend(word: &[Bit], width: usize) -> Word {
    word.iter().copied().chain(repeat(sign(word))).take(width).collect()
}

fn inverted(word: &[Bit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

impl Circuit {
    pub fn bitwise(&self, gate: fn(&Self, Bit, Bit) -> Bit, a: &[Bit], b: &[Bit]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn select(&self, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Word {
        debug_assert_eq!(then.len(), otherwise.len());
        then.iter().zip(otherwise).map(|(&a, &b)| self.mux(condition, a, b)).collect()
    }

    pub fn is_zero(&self, word: &[Bit]) -> Bit {
        self.all(word.iter().map(|&bit| !bit))
    }

    pub fn is_number(&self, word: &[Bit], value: u128) -> Bit {
        let fits = word.len() >= 128 || value >> word.len() == 0;
        if fits { self.equal(word, &number(value, word.len())) } else { FALSE }
    }

    pub fn equal(&self, a: &[Bit], b: &[Bit]) -> Bit {
        debug_assert_eq!(a.len(), b.len());
        if a.iter().zip(b).any(|(&a, &b)| a == !b) {
            return FALSE;
        }
        self.all(a.iter().zip(b).map(|(&a, &b)| !self.xor(a, b)))
    }

    pub fn unsigned_less(&self, a: &[Bit], b: &[Bit]) -> Bit {
        debug_assert_eq!(a.len(), b.len());
        a.iter().zip(b).fold(FALSE, |lower, (&a, &b)| self.mux(self.xor(a, b), b, lower))
    }

    pub fn signed_less(&self, a: &[Bit], b: &[Bit]) -> Bit {
        self.xor(self.unsigned_less(a, b), self.xor(sign(a), sign(b)))
    }

    pub fn less(&self, is_signed: bool, a: &[Bit], b: &[Bit]) -> Bit {
        if is_signed { self.signed_less(a, b) } else { self.unsigned_less(a, b) }
    }

    /// The sum, and the carry out of it.
    pub fn add_with_carry(&self, a: &[Bit], b: &[Bit], mut carry: Bit) -> (Word, Bit) {
        debug_assert_eq!(a.len(), b.len());
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.mux(differ, carry, a.min(b));
        }
        (sum, carry)
    }

    pub fn add(&self, a: &[Bit], b: &[Bit]) -> Word {
        match (value_of(a), value_of(b)) {
            (None, Some(value)) if a.len() <= 64 => self.add_number(a, value),
            (Some(value), None) if a.len() <= 64 => self.add_number(b, value),
            _ => self.add_with_carry(a, b, FALSE).0,
        }
    }

    /// For words of up to 64 bits. `(x + 1) + 2` comes out as the same gates as `x + 3`.
    pub fn add_number(&self, word: &[Bit], value: u64) -> Word {
        let (base, offset) = self.as_sum(word);
        let offset = offset.wrapping_add(value);
        let sum = self.add_with_carry(&base, &constant(&[offset], base.len()), FALSE).0;
        if sum != base && value_of(&base).is_none() {
            self.sums.borrow_mut().entry(sum.clone()).or_insert((base, offset));
        }
        sum
    }

    /// A word and a constant whose sum is `word`, which has up to 64 bits.
    pub fn as_sum(&self, word: &[Bit]) -> (Word, u64) {
        match value_of(word) {
            Some(value) => (number(0, word.len()), value),
            None => self.sums.borrow().get(word).cloned().unwrap_or_else(|| (word.to_vec(), 0)),
        }
    }

    pub fn subtract(&self, a: &[Bit], b: &[Bit]) -> Word {
        match value_of(b) {
            Some(value) if a.len() <= 64 => self.add_number(a, value.wrapping_neg()),
            _ => self.add_with_carry(a, &inverted(b), TRUE).0,
        }
    }

    pub fn negate(&self, word: &[Bit]) -> Word {
        self.subtract(&number(0, word.len()), word)
    }

    pub fn negate_if(&self, condition: Bit, word: &[Bit]) -> Word {
        self.select(condition, &self.negate(word), word)
    }

    pub fn magnitude(&self, word: &[Bit]) -> Word {
        self.negate_if(sign(word), word)
    }

    pub fn add_overflows(&self, is_signed: bool, a: &[Bit], b: &[Bit]) -> Bit {
        let (sum, carry) = self.add_with_carry(a, b, FALSE);
        let flips = self.and(!self.xor(sign(a), sign(b)), self.xor(sign(a), sign(&sum)));
        if is_signed { flips } else { carry }
    }

    pub fn subtract_overflows(&self, is_signed: bool, a: &[Bit], b: &[Bit]) -> Bit {
        if !is_signed {
            return self.unsigned_less(a, b);
        }
        self.and(self.xor(sign(a), sign(b)), self.xor(sign(a), sign(&self.subtract(a, b))))
    }

    pub fn multiply(&self, a: &[Bit], b: &[Bit]) -> Word {
        // The operand with more zeros picks the rows, and the order of the operands does not matter.
        let zeros = |word: &[Bit]| word.iter().filter(|&&bit| bit == FALSE).count();
        let (a, b) = if (zeros(a), b) > (zeros(b), a) { (b, a) } else { (a, b) };

        let mut product = number(0, a.len());
        for (shift, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != FALSE) {
            let row: Word = a[..a.len() - shift].iter().map(|&a| self.and(a, bit)).collect();
            let sum = self.add_with_carry(&product[shift..], &row, FALSE).0;
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    pub fn multiply_overflows(&self, is_signed: bool, a: &[Bit], b: &[Bit]) -> Bit {
        let extend = if is_signed { sign_extend } else { zero_extend };
        let width = a.len();
        let wide = self.multiply(&extend(a, width + 1), &extend(b, width + 1));

        // Either the leading digits alone make it too large, or one more bit holds the product.
        let digits = |word: &[Bit]| -> Word {
            let fill = if is_signed { sign(word) } else { FALSE };
            word[..width - usize::from(is_signed)].iter().map(|&bit| self.xor(bit, fill)).collect()
        };
        let (a, b) = (digits(a), digits(b));
        let mut high = FALSE;
        let mut is_too_large = FALSE;
        for at in 1..a.len() {
            high = self.or(high, b[a.len() - at]);
            is_too_large = self.or(is_too_large, self.and(a[at], high));
        }
        self.or(is_too_large, !self.equal(&wide, &extend(&wide[..width], width + 1)))
    }

    /// The quotient and the remainder. They mean nothing where `b` is zero.
    pub fn unsigned_divide(&self, a: &[Bit], b: &[Bit]) -> (Word, Word) {
        let mut quotient = number(0, a.len());
        let mut rest = Word::new();
        for at in (0..a.len()).rev() {
            rest.insert(0, a[at]);
            let (low, high) = b.split_at(rest.len());
            let (difference, fits) = self.add_with_carry(&rest, &inverted(low), TRUE);
            quotient[at] = self.and(fits, self.is_zero(high));
            rest = self.select(quotient[at], &difference, &rest);
        }
        (quotient, rest)
    }

    pub fn signed_divide(&self, a: &[Bit], b: &[Bit]) -> (Word, Word) {
        let (quotient, rest) = self.unsigned_divide(&self.magnitude(a), &self.magnitude(b));
        (self.negate_if(self.xor(sign(a), sign(b)), &quotient), self.negate_if(sign(a), &rest))
    }

    /// `amount` may have any width. What is shifted in is `fill`.
    pub fn shift_right(&self, word: &[Bit], amount: &[Bit], fill: Bit) -> Word {
        let mut word = word.to_vec();
        let steps = amount.len().min(word.len().ilog2() as usize + 1);
        for (power, &bit) in amount[..steps].iter().enumerate() {
            let moved = (0..word.len()).map(|at| *word.get(at + (1 << power)).unwrap_or(&fill));
            word = self.select(bit, &moved.collect::<Word>(), &word);
        }
        self.select(self.is_zero(&amount[steps..]), &word, &vec![fill; word.len()])
    }

    pub fn shift_left(&self, word: &[Bit], amount: &[Bit]) -> Word {
        let reversed: Word = word.iter().rev().copied().collect();
        self.shift_right(&reversed, amount, FALSE).into_iter().rev().collect()
    }

    pub fn count_ones(&self, word: &[Bit], width: usize) -> Word {
        let narrow = word.len().ilog2() as usize + 1;
        let zero = number(0, narrow);
        let count =
            word.iter().fold(zero.clone(), |sum, &bit| self.add_with_carry(&sum, &zero, bit).0);
        zero_extend(&count, width)
    }

    pub fn leading_zeros(&self, word: &[Bit], width: usize) -> Word {
        let count = |above: usize| number(above as u128, width);
        let places = word.iter().zip((0..word.len()).rev());
        places
            .fold(count(word.len()), |lower, (&bit, above)| self.select(bit, &count(above), &lower))
    }
}
