//! The formats of `printf`.

use super::{Host, string};
use crate::exec::{Result, unsupported};

/// What stands between a `%` and its conversion.
struct Spec<'f> {
    flags: &'f [u8],
    /// Negative if the text is to stand on the left.
    width: i64,
    precision: Option<usize>,
    bits: u32,
}

/// Cuts the bytes that are among `allowed` off the start of `rest`.
fn take<'f>(rest: &mut &'f [u8], allowed: &[u8]) -> &'f [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| allowed.contains(byte)).count());
    taken
}

/// The text that argument `index` and those after it make.
pub fn format<H: Host>(host: &mut H, index: usize) -> Result<Vec<u8>> {
    let format = string::text(host, index, u64::MAX)?;
    let mut used = index;
    let mut next = || {
        used += 1;
        used
    };

    let mut text = Vec::new();
    let mut rest = &format[..];
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }

        let spec = Spec::read(&mut rest, || host.number(next()))?;
        let width = spec.width.unsigned_abs() as usize;
        host.trace().reserve(text.len() + width.max(spec.precision.unwrap_or(0)))?;
        let (prefix, body) = match rest.split_off_first().copied().unwrap_or(b'%') {
            b'%' => ("", b"%".to_vec()),
            b'c' => ("", vec![host.number(next())? as u8]),
            b's' => {
                ("", string::text(host, next(), spec.precision.map_or(u64::MAX, |it| it as u64))?)
            }
            b'p' => match host.number(next())? {
                0 => ("", b"(nil)".to_vec()),
                address => ("", format!("{address:#x}").into()),
            },
            conversion @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => {
                spec.integer(conversion, host.number(next())?)
            }
            conversion @ (b'f' | b'F' | b'e' | b'E' | b'g' | b'G') => {
                spec.float(conversion, host.float(next())?)?
            }
            other => return Err(unsupported(&format!("the format `%{}`", char::from(other)))),
        };

        let padding = vec![b' '; width.saturating_sub(prefix.len() + body.len())];
        let (left, right) =
            if spec.width < 0 { (&[][..], &padding[..]) } else { (&padding[..], &[][..]) };
        text.extend([left, prefix.as_bytes(), &body, right].concat());
    }
    Ok(text)
}

/// In scientific notation: the digits with their point, and the exponent.
fn scientific(number: f64, precision: usize) -> (String, i32) {
    let text = format!("{number:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

impl<'f> Spec<'f> {
    /// `argument` gives what a `*` stands for.
    fn read(rest: &mut &'f [u8], mut argument: impl FnMut() -> Result<u64>) -> Result<Self> {
        let mut number = |rest: &mut &[u8]| match take(rest, b"0123456789*") {
            b"*" => argument().map(|bits| i64::from(bits as i32)),
            digits => Ok(digits
                .iter()
                .fold(0, |sum, digit| (10 * sum + i64::from(digit & 15)).min(i32::MAX.into()))),
        };
        let (flags, width) = (take(rest, b"-+ #0"), number(rest)?);
        let precision =
            if take(rest, b".").is_empty() { None } else { usize::try_from(number(rest)?).ok() };
        let bits = match take(rest, b"hljzt") {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            _ => 64,
        };
        let width = if flags.contains(&b'-') { -width.abs() } else { width };
        Ok(Spec { flags, width, precision, bits })
    }

    /// The sign, and the rest.
    fn float(&self, conversion: u8, number: f64) -> Result<(&'static str, Vec<u8>)> {
        let (has, magnitude) = (|flag| self.flags.contains(&flag), number.abs());
        let sign = [(number.is_sign_negative(), "-"), (has(b'+'), "+"), (has(b' '), " ")];
        let sign = sign.iter().find(|sign| sign.0).map_or("", |sign| sign.1);
        let precision = self.precision.unwrap_or(6);
        if precision > 2000 {
            return Err(unsupported("a format with so many digits"));
        }

        let style = conversion.to_ascii_lowercase();
        let (mut digits, exponent) = match (style, scientific(magnitude, precision.max(1) - 1)) {
            _ if !number.is_finite() => (magnitude.to_string().to_lowercase(), None),
            (b'f', _) => (format!("{magnitude:.precision$}"), None),
            (b'e', _) => {
                let (digits, exponent) = scientific(magnitude, precision);
                (digits, Some(exponent))
            }
            (_, (_, exponent)) if (-4..precision.max(1) as i32).contains(&exponent) => {
                (format!("{magnitude:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), None)
            }
            (_, (digits, exponent)) => (digits, Some(exponent)),
        };
        match (has(b'#'), digits.contains('.')) {
            (true, false) if number.is_finite() => digits.push('.'),
            (false, true) if style == b'g' => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        if let Some(exponent) = exponent {
            digits += &format!("e{exponent:+03}");
        }
        if conversion.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }

        let filled = if has(b'0') && number.is_finite() { self.width.max(0) as usize } else { 0 };
        Ok((sign, ("0".repeat(filled.saturating_sub(sign.len() + digits.len())) + &digits).into()))
    }

    /// The sign or the mark of the base, and the digits.
    fn integer(&self, conversion: u8, bits: u64) -> (&'static str, Vec<u8>) {
        let (spare, has) = (64 - self.bits, |flag| self.flags.contains(&flag));
        let (signed, unsigned) = ((bits << spare) as i64 >> spare, bits << spare >> spare);
        let marked = |mark| if has(b'#') && unsigned != 0 { mark } else { "" };
        let (prefix, mut digits) = match conversion {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ if signed < 0 => ("-", signed.unsigned_abs().to_string()),
            _ if has(b'+') => ("+", signed.to_string()),
            _ => (if has(b' ') { " " } else { "" }, signed.to_string()),
        };
        if self.precision == Some(0) && unsigned == 0 {
            digits.clear();
        }
        let filled = if has(b'0') { (self.width - prefix.len() as i64).max(0) as usize } else { 0 };
        let zeros = self.precision.unwrap_or(filled).saturating_sub(digits.len());
        (prefix, ("0".repeat(zeros) + &digits).into())
    }
}
