//! Follows several JSON pointers in one pass. The walk enters only the containers that some pointer leads into and
//! skips the others whole, so its stack is no deeper than the longest pointer.

use std::borrow::Cow;

use super::cursor::{Container, Cursor, Malformed, Step};

enum Search<'a, 'p> {
    /// Looks for `segment` among the entries of the container that is `depth` levels down.
    Seeking {
        depth: usize,
        segment: Cow<'p, str>,
        rest: &'p str,
    },
    Found(Cursor<'a>),
    Absent,
}

impl<'a, 'p> Search<'a, 'p> {
    /// A search that has come to `value`, which is `depth` levels down, with `pointer` still to go.
    fn at(value: Cursor<'a>, depth: usize, pointer: &'p str) -> Self {
        let Some(path) = pointer.strip_prefix('/') else { return Self::Found(value) };
        if !matches!(value.peek(), Some(b'{' | b'[')) {
            return Self::Absent;
        }
        let (segment, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        let segment =
            if segment.contains('~') { segment.replace("~1", "/").replace("~0", "~").into() } else { segment.into() };
        Self::Seeking { depth: depth + 1, segment, rest }
    }

    fn depth(&self) -> Option<usize> {
        if let Self::Seeking { depth, .. } = self { Some(*depth) } else { None }
    }

    /// Takes note of the next entry of its container, or of the container's end.
    fn see(&mut self, step: Option<Step>, value: Cursor<'a>) {
        let Self::Seeking { depth, segment, rest } = self else { return };
        match step {
            Some(step) if is_named(step, segment) => *self = Self::at(value, *depth, rest),
            Some(_) => {}
            None => *self = Self::Absent,
        }
    }
}

fn is_named(step: Step, segment: &str) -> bool {
    match step {
        Step::Name(_) => step.name().is_some_and(|name| *name == *segment.as_bytes()),
        // A pointer writes an index in one way only, where `parse` would also take `+1` and `01`.
        Step::Index(index) => segment.parse() == Ok(index) && (segment == "0" || !segment.starts_with(['0', '+'])),
    }
}

pub(super) fn run<'a, 'p>(
    start: Cursor<'a>,
    pointers: impl IntoIterator<Item = &'p str>,
) -> impl Iterator<Item = Option<Cursor<'a>>> {
    let mut searches: Vec<_> = pointers.into_iter().map(|pointer| Search::at(start, 0, pointer)).collect();
    // What was found before the body stopped being JSON still stands.
    let (Ok(()) | Err(Malformed)) = walk(start, &mut searches);
    searches.into_iter().map(|search| if let Search::Found(value) = search { Some(value) } else { None })
}

fn walk<'a>(mut cursor: Cursor<'a>, searches: &mut [Search<'a, '_>]) -> Result<(), Malformed> {
    let mut open = Vec::new();
    let mut at_value = true;
    while let Some(deepest) = searches.iter().filter_map(Search::depth).max() {
        if deepest > open.len() {
            open.extend(Container::enter(&mut cursor));
        } else if at_value {
            cursor.skip_value()?;
        }

        let depth = open.len();
        let step = open.last_mut().ok_or(Malformed)?.next(&mut cursor)?;
        for search in searches.iter_mut().filter(|search| search.depth() == Some(depth)) {
            search.see(step, cursor);
        }
        at_value = step.is_some();
        if !at_value {
            open.pop();
        }
    }
    Ok(())
}
