//! IEEE 754 arithmetic as circuits, rounding to nearest. A result that is a NaN is the quiet one with no
//! payload: which NaN it may be instead is up to the caller.

use super::{Bit, Circuit, FALSE, TRUE, Word, number, sign, sign_extend, zero_extend};

/// The widths of a format's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent: usize,
    pub fraction: usize,
}

/// Wide enough for the exponent of any exact product or quotient.
const SCALE_BITS: usize = 20;

fn scale(value: i64) -> Word {
    number(value as u128, SCALE_BITS)
}

impl Format {
    fn bias(self) -> i64 {
        (1 << (self.exponent - 1)) - 1
    }

    fn infinity(self, is_negative: Bit) -> Word {
        [number(0, self.fraction), vec![TRUE; self.exponent], vec![is_negative]].concat()
    }

    pub fn nan(self) -> Word {
        let mut bits = self.infinity(FALSE);
        bits[self.fraction - 1] = TRUE;
        bits
    }
}

/// A float in a circuit.
#[derive(Clone, Copy)]
pub struct Float<'a> {
    pub circuit: &'a Circuit,
    pub format: Format,
    pub bits: &'a [Bit],
}

/// `digits` times two to the power of `scale`.
struct Exact {
    is_negative: Bit,
    digits: Word,
    scale: Word,
}

impl Exact {
    /// With the highest digit set, unless all are zero.
    fn normalized(mut self, c: &Circuit) -> Exact {
        let width = self.digits.len();
        let mut shifted = number(0, SCALE_BITS);
        for power in (0..=width.ilog2() as usize).rev() {
            let (low, high) = self.digits.split_at(width - (1 << power));
            shifted[power] = c.is_zero(high);
            let moved = [&number(0, 1 << power), low].concat();
            self.digits = c.select(shifted[power], &moved, &self.digits);
        }
        Exact { scale: c.subtract(&self.scale, &shifted), ..self }
    }

    fn rounded(self, c: &Circuit, format: Format) -> Word {
        let width = self.digits.len().max(format.fraction + 3);
        let is_zero = c.is_zero(&self.digits);
        let Exact { is_negative, digits, scale: power } =
            Exact { digits: zero_extend(&self.digits, width), ..self }.normalized(c);

        // Too small a number gives up digits for the lowest exponent.
        let exponent = c.add(&power, &scale(width as i64 - 1 + format.bias()));
        let is_subnormal = c.signed_less(&exponent, &scale(1));
        let lost = c.select(is_subnormal, &c.subtract(&scale(1), &exponent), &scale(0));
        let digits = shift_right_sticky(c, &digits, &lost);
        let exponent = c.select(is_subnormal, &scale(0), &exponent);

        // A carry out of the fraction goes into the exponent, as it should.
        let (dropped, kept) = digits.split_at(width - format.fraction - 1);
        let is_past_half = !c.is_zero(&dropped[..dropped.len() - 1]);
        let goes_up = c.and(sign(dropped), c.or(is_past_half, kept[0]));
        let packed = [&kept[..format.fraction], &exponent[..format.exponent]].concat();
        let packed = c.add_with_carry(&packed, &number(0, packed.len()), goes_up).0;

        let overflows = c.signed_less(&scale(2 * format.bias()), &exponent);
        let packed = c.select(overflows, &format.infinity(FALSE)[..packed.len()], &packed);
        [c.select(is_zero, &number(0, packed.len()), &packed), vec![is_negative]].concat()
    }
}

/// The lowest bit of the result also tells whether any that was shifted out was set.
fn shift_right_sticky(c: &Circuit, word: &[Bit], amount: &[Bit]) -> Word {
    let kept = c.shift_left(&vec![TRUE; word.len()], amount);
    let lost = c.any(word.iter().zip(kept).map(|(&bit, kept)| c.and(bit, !kept)));
    let mut shifted = c.shift_right(word, amount, FALSE);
    shifted[0] = c.or(shifted[0], lost);
    shifted
}

pub fn from_integer(c: &Circuit, word: &[Bit], is_signed: bool, format: Format) -> Word {
    let is_negative = c.and(sign(word), is_signed.into());
    Exact { is_negative, digits: c.negate_if(is_negative, word), scale: scale(0) }
        .rounded(c, format)
}

impl<'a> Float<'a> {
    pub fn is_negative(self) -> Bit {
        sign(self.bits)
    }

    pub fn fraction(self) -> &'a [Bit] {
        &self.bits[..self.format.fraction]
    }

    fn exponent(self) -> &'a [Bit] {
        &self.magnitude()[self.format.fraction..]
    }

    fn magnitude(self) -> &'a [Bit] {
        &self.bits[..self.bits.len() - 1]
    }

    pub fn with_sign(self, is_negative: Bit) -> Word {
        [self.magnitude(), &[is_negative]].concat()
    }

    fn is_finite(self) -> Bit {
        !self.circuit.all(self.exponent().iter().copied())
    }

    pub fn is_nan(self) -> Bit {
        self.circuit.and(!self.is_finite(), !self.circuit.is_zero(self.fraction()))
    }

    pub fn is_signalling(self) -> Bit {
        self.circuit.and(self.is_nan(), !sign(self.fraction()))
    }

    pub fn is_infinite(self) -> Bit {
        self.circuit.and(!self.is_finite(), self.circuit.is_zero(self.fraction()))
    }

    pub fn is_zero(self) -> Bit {
        self.circuit.is_zero(self.magnitude())
    }

    /// Whether it is in one of the classes of `mask`, numbered as for `llvm.is.fpclass`.
    pub fn is_in(self, mask: u64) -> Bit {
        let c = self.circuit;
        let is_tiny = c.is_zero(self.exponent());
        let sizes = [
            self.is_zero(),
            c.and(is_tiny, !self.is_zero()),
            c.and(!is_tiny, self.is_finite()),
            self.is_infinite(),
        ];
        let nans = [self.is_signalling(), c.and(self.is_nan(), !self.is_signalling())];
        let negative = sizes.iter().rev().map(|&size| c.and(size, self.is_negative()));
        let positive = sizes.iter().map(|&size| c.and(size, !self.is_negative()));
        let classes = nans.into_iter().chain(negative).chain(positive).enumerate();
        c.any(classes.filter(|(class, _)| mask >> class & 1 == 1).map(|(_, holds)| holds))
    }

    /// With -0 below +0. It means nothing for a NaN.
    pub fn is_below(self, other: Float<'_>) -> Bit {
        let c = self.circuit;
        let ordered = |it: Float<'_>| -> Word {
            let flipped = it.magnitude().iter().map(|&bit| c.xor(bit, it.is_negative()));
            flipped.chain([!it.is_negative()]).collect()
        };
        c.unsigned_less(&ordered(self), &ordered(other))
    }

    /// Whether it is equal, greater, less or unordered: just one of them holds.
    pub fn relations(self, other: Float<'_>) -> [Bit; 4] {
        let c = self.circuit;
        let unordered = c.or(self.is_nan(), other.is_nan());
        let equal = c.or(c.equal(self.bits, other.bits), c.and(self.is_zero(), other.is_zero()));
        let strictly = |below: Bit| c.all([!unordered, !equal, below]);
        let (greater, less) = (strictly(other.is_below(self)), strictly(self.is_below(other)));
        [c.and(!unordered, equal), greater, less, unordered]
    }

    fn exact(self) -> Exact {
        let c = self.circuit;
        let is_normal = !c.is_zero(self.exponent());
        let mut exponent = zero_extend(self.exponent(), SCALE_BITS);
        exponent[0] = c.or(exponent[0], !is_normal);
        Exact {
            is_negative: self.is_negative(),
            digits: [self.fraction(), &[is_normal]].concat(),
            scale: c.subtract(&exponent, &scale(self.format.bias() + self.format.fraction as i64)),
        }
    }

    fn finish(self, exact: Exact, format: Format, is_infinite: Bit, is_nan: Bit) -> Word {
        let c = self.circuit;
        let infinity = format.infinity(exact.is_negative);
        c.select(
            is_nan,
            &format.nan(),
            &c.select(is_infinite, &infinity, &exact.rounded(c, format)),
        )
    }

    pub fn add(self, other: Float<'_>) -> Word {
        let c = self.circuit;
        let (a, b) = (self.bits.min(other.bits), self.bits.max(other.bits));
        let swap = c.unsigned_less(&a[..a.len() - 1], &b[..b.len() - 1]);
        let (large, small) = (c.select(swap, b, a), c.select(swap, a, b));
        let (large, small) = (Float { bits: &large, ..self }, Float { bits: &small, ..self });
        let subtracts = c.xor(large.is_negative(), small.is_negative());

        // Three more digits below are enough to round as the exact sum would.
        let padded = |digits: &[Bit]| [&[FALSE; 3], digits, &[FALSE]].concat();
        let (x, y) = (large.exact(), small.exact());
        let aligned = shift_right_sticky(c, &padded(&y.digits), &c.subtract(&x.scale, &y.scale));
        let digits = c.add(&padded(&x.digits), &c.negate_if(subtracts, &aligned));

        let cancels = c.and(subtracts, c.is_zero(&digits));
        let is_negative = c.and(x.is_negative, !cancels);
        let sum = Exact { is_negative, digits, scale: c.subtract(&x.scale, &scale(3)) };
        let is_nan = c.or(large.is_nan(), c.and(small.is_infinite(), subtracts));
        self.finish(sum, self.format, large.is_infinite(), is_nan)
    }

    pub fn multiply(self, other: Float<'_>) -> Word {
        let c = self.circuit;
        let (x, y) = (self.exact(), other.exact());
        let width = 2 * x.digits.len();
        let product = Exact {
            is_negative: c.xor(x.is_negative, y.is_negative),
            digits: c.multiply(&zero_extend(&x.digits, width), &zero_extend(&y.digits, width)),
            scale: c.add(&x.scale, &y.scale),
        };
        let is_infinite = c.or(self.is_infinite(), other.is_infinite());
        let is_invalid = c.and(is_infinite, c.or(self.is_zero(), other.is_zero()));
        let is_nan = c.or(c.or(self.is_nan(), other.is_nan()), is_invalid);
        self.finish(product, self.format, is_infinite, is_nan)
    }

    pub fn divide(self, other: Float<'_>) -> Word {
        let c = self.circuit;
        let (x, y) = (self.exact().normalized(c), other.exact().normalized(c));
        let places = x.digits.len() + 3;
        let divisor = zero_extend(&y.digits, y.digits.len() + 1);
        let mut rest = zero_extend(&x.digits, divisor.len());
        let mut digits = number(0, places + 1);
        for digit in digits[1..].iter_mut().rev() {
            *digit = !c.unsigned_less(&rest, &divisor);
            rest = c.select(*digit, &c.subtract(&rest, &divisor), &rest);
            rest.rotate_right(1);
        }
        digits[0] = !c.is_zero(&rest);

        let quotient = Exact {
            is_negative: c.xor(x.is_negative, y.is_negative),
            digits: c.select(other.is_infinite(), &number(0, digits.len()), &digits),
            scale: c.subtract(&c.subtract(&x.scale, &y.scale), &scale(places as i64)),
        };
        let is_nan = c.any([
            self.is_nan(),
            other.is_nan(),
            c.and(self.is_zero(), other.is_zero()),
            c.and(self.is_infinite(), other.is_infinite()),
        ]);
        self.finish(quotient, self.format, c.or(self.is_infinite(), other.is_zero()), is_nan)
    }

    pub fn convert(self, format: Format) -> Word {
        self.finish(self.exact(), format, self.is_infinite(), self.is_nan())
    }

    /// Rounded towards zero, and whether that fits.
    pub fn to_integer(self, width: usize, is_signed: bool) -> (Word, Bit) {
        let c = self.circuit;
        let Exact { is_negative, digits, scale: power } = self.exact();
        let wide = zero_extend(&digits, digits.len() + width + 1);
        let whole = c.select(
            sign(&power),
            &c.shift_right(&wide, &c.negate(&power), FALSE),
            &c.shift_left(&wide, &power),
        );
        let whole = c.negate_if(is_negative, &whole);

        let extend = if is_signed { sign_extend } else { zero_extend };
        let fits = c.all([
            self.is_finite(),
            c.signed_less(&power, &scale(width as i64)),
            c.equal(&whole, &extend(&whole[..width], whole.len())),
        ]);
        (whole[..width].to_vec(), fits)
    }
}
