//! The functions of `<string.h>`, and those that print into a string.

use super::{Answer, Answered, Host, printf};
use crate::exec::Result;

/// The characters of an argument up to a zero, but at most `limit`.
pub fn text<H: Host>(host: &mut H, index: usize, limit: u64) -> Result<Vec<u8>> {
    until(host, index, limit, |byte| byte == 0)
}

pub fn bytes<H: Host>(host: &mut H, index: usize, size: u64) -> Result<Vec<u8>> {
    until(host, index, size, |_| false)
}

fn until<H: Host>(
    host: &mut H,
    index: usize,
    limit: u64,
    is_end: impl Fn(u8) -> bool,
) -> Result<Vec<u8>> {
    let (start, mut bytes) = (host.pointer(index)?, Vec::new());
    for offset in 0..limit {
        if offset > crate::exec::memory::MAX_BYTES {
            return Err(crate::exec::memory::too_much());
        }
        match host.byte(&H::offset(&start, offset))? {
            byte if is_end(byte) => break,
            byte => bytes.push(byte),
        }
    }
    Ok(bytes)
}

pub fn call<H: Host>(host: &mut H, symbol: &str) -> Answered<H> {
    let number = match symbol {
        "strlen" => text(host, 0, u64::MAX)?.len() as u64,
        "strcmp" => text(host, 0, u64::MAX)?.cmp(&text(host, 1, u64::MAX)?) as i64 as u64,
        "strncmp" | "memcmp" | "bcmp" => {
            let (read, size) = (if symbol == "strncmp" { text } else { bytes }, host.number(2)?);
            read(host, 0, size)?.cmp(&read(host, 1, size)?) as i64 as u64
        }
        "sprintf" | "snprintf" => {
            let is_bounded = symbol == "snprintf";
            let room = if is_bounded { host.number(1)? } else { u64::MAX };
            let (to, printed) =
                (host.pointer(0)?, printf::format(host, 1 + usize::from(is_bounded))?);
            if room > 0 {
                let kept = (printed.len() as u64).min(room - 1) as usize;
                host.write(&to, &[&printed[..kept], &[0]].concat())?;
            }
            printed.len() as u64
        }
        "strchr" | "strrchr" | "memchr" => return search(host, symbol).map(Some),
        _ => return change(host, symbol),
    };
    Ok(Some(Answer::Number(number)))
}

fn search<H: Host>(host: &mut H, symbol: &str) -> Result<Answer<H::Pointer>> {
    let (start, wanted) = (host.pointer(0)?, host.number(1)? as u8);
    let found = if symbol == "memchr" {
        let size = host.number(2)?;
        Some(until(host, 0, size, |byte| byte == wanted)?.len()).filter(|&at| (at as u64) < size)
    } else {
        let mut bytes = text(host, 0, u64::MAX)?;
        bytes.push(0);
        if symbol == "strchr" {
            memchr::memchr(wanted, &bytes)
        } else {
            memchr::memrchr(wanted, &bytes)
        }
    };
    Ok(found.map_or(Answer::Number(0), |at| Answer::Pointer(H::offset(&start, at as u64))))
}

/// Those that write to their first argument.
fn change<H: Host>(host: &mut H, symbol: &str) -> Answered<H> {
    let mut end = 0;
    match symbol {
        "memcpy" | "memmove" => {
            let (to, from, size) = (host.pointer(0)?, host.pointer(1)?, host.number(2)?);
            host.copy(&to, &from, size)?;
        }
        "memset" => {
            let (to, byte, size) = (host.pointer(0)?, host.number(1)?, host.number(2)?);
            host.fill(&to, byte as u8, size)?;
        }
        "strcpy" | "stpcpy" | "strcat" => {
            let skipped =
                if symbol == "strcat" { text(host, 0, u64::MAX)?.len() as u64 } else { 0 };
            let (to, from) = (H::offset(&host.pointer(0)?, skipped), host.pointer(1)?);
            let length = text(host, 1, u64::MAX)?.len() as u64;
            host.copy(&to, &from, length + 1)?;
            end = if symbol == "stpcpy" { length } else { 0 };
        }
        "strncpy" => {
            let (to, size) = (host.pointer(0)?, host.number(2)?);
            let copied = text(host, 1, size)?;
            host.fill(&to, 0, size)?;
            host.write(&to, &copied)?;
        }
        _ => return Ok(None),
    }
    Ok(Some(Answer::Pointer(H::offset(&host.pointer(0)?, end))))
}
