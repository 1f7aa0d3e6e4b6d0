//! The formats of `printf`, other than those of floating point.

use super::Call;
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

impl Call<'_> {
    /// The first argument is the format.
    pub(super) fn format(&mut self) -> Result<Vec<u8>> {
        let format = self.string(0)?;
        let mut used = 0;
        let mut next = |this: &mut Self| {
            used += 1;
            this.argument(used)
        };

        let mut text = Vec::new();
        let mut rest = &format[..];
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' {
                text.push(byte);
                continue;
            }

            let spec = self.spec(&mut rest, &mut next)?;
            self.trace.reserve(
                text.len() + (spec.width.unsigned_abs() as usize).max(spec.precision.unwrap_or(0)),
            )?;
            let (prefix, body) = match rest.split_off_first().copied().unwrap_or(b'%') {
                b'%' => ("", b"%".to_vec()),
                b'c' => ("", vec![next(self)? as u8]),
                b's' => {
                    let address = next(self)?;
                    ("", self.memory.text(address, spec.precision.unwrap_or(usize::MAX))?)
                }
                b'p' => (
                    "",
                    next(self)
                        .map(|at| if at == 0 { "(nil)".into() } else { format!("{at:#x}") })?
                        .into(),
                ),
                conversion @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => {
                    spec.integer(conversion, next(self)?)
                }
                other => return Err(unsupported(&format!("the format `%{}`", char::from(other)))),
            };

            let padding = vec![
                b' ';
                (spec.width.unsigned_abs() as usize)
                    .saturating_sub(prefix.len() + body.len())
            ];
            let (left, right) =
                if spec.width < 0 { (&[][..], &padding[..]) } else { (&padding[..], &[][..]) };
            text.extend([left, prefix.as_bytes(), &body, right].concat());
        }
        Ok(text)
    }

    fn spec<'f>(
        &mut self,
        rest: &mut &'f [u8],
        next: &mut dyn FnMut(&mut Self) -> Result<u64>,
    ) -> Result<Spec<'f>> {
        let mut number = |rest: &mut &[u8]| match take(rest, b"0123456789*") {
            b"*" => next(self).map(|bits| i64::from(bits as i32)),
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
        Ok(Spec {
            flags,
            width: if flags.contains(&b'-') { -width.abs() } else { width },
            precision,
            bits,
        })
    }
}

impl Spec<'_> {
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
