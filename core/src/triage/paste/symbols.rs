//! Compiler Explorer shows symbols demangled, as in `call void @S::~S()(ptr %s)`. No compiler reads that.
//! In quotes, it is a name like any other.

use std::ops::Range;

/// What stands between the parameters in such a name and those of the IR.
const SEAMS: [&str; 2] = [")(", ") const("];

pub fn has_demangled(text: &str) -> bool {
    let has = |seam: &&str| memchr::memmem::find(text.as_bytes(), seam.as_bytes()).is_some();
    SEAMS.iter().any(has) && text.lines().any(|line| demangled(line).is_some())
}

/// `pieces` make up `line`, and each has its place in the paste.
pub fn quoted<'a>(
    pieces: Vec<(&'a str, Range<usize>)>,
    line: &str,
) -> Vec<(&'a str, Range<usize>)> {
    let mut cuts = demangled(line).into_iter().flat_map(|name| [name.start, name.end]).peekable();
    let (mut result, mut passed) = (Vec::new(), 0);
    for (mut text, mut place) in pieces {
        while let Some(cut) = cuts.next_if(|&cut| cut <= passed + text.len()) {
            let (head, tail) = text.split_at(cut - passed);
            let at = place.start + head.len();
            result.extend([(head, place.start..at), ("\"", at..at)]);
            (text, place.start, passed) = (tail, at, cut);
        }
        passed += text.len();
        result.push((text, place));
    }
    result
}

/// The name of the function that `line` defines, declares or calls, if it needs quotes.
fn demangled(line: &str) -> Option<Range<usize>> {
    let start = line.find('@').filter(|&at| !line[..at].contains([';', '/', '"']))? + 1;
    let (mut depth, mut end) = (0, None);
    for (at, c) in line[start..].char_indices().take_while(|&(_, c)| !"@%\";".contains(c)) {
        depth += i32::from(c == '(') - i32::from(c == ')');
        // The last seam counts, since `operator()` has one of its own.
        let seam = SEAMS.iter().find(|&seam| depth == 0 && line[start + at..].starts_with(seam));
        end = seam.map(|seam| start + at + seam.len() - 1).or(end);
    }
    Some(start..end?)
}
