//! The lines that hold no node.

pub(crate) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{FEFF}' | '\u{200B}')
}

pub(crate) fn is_box_drawing(c: char) -> bool {
    ('─'..='╿').contains(&c)
}

pub(crate) fn is_blank(line: &str) -> bool {
    line.chars().all(is_padding)
}

/// Removes and returns the first line of `text` that is not blank.
pub(crate) fn take<'a>(text: &mut &'a str) -> Option<&'a str> {
    let mark = text.len() - text.trim_ascii_start().trim_start_matches(is_padding).len();
    let start = text[..mark].rfind('\n').map_or(0, |end| end + 1);
    let end = memchr::memchr(b'\n', &text.as_bytes()[mark..]).map_or(text.len(), |it| mark + it);
    let line = &text[start..end];
    *text = &text[end..];
    (mark < end).then_some(line)
}

pub(crate) fn trim_end(text: &str) -> &str {
    text.trim_ascii_end().trim_end_matches(is_padding)
}

/// How many lines are not blank.
pub(crate) fn count(mut text: &str) -> usize {
    std::iter::from_fn(|| take(&mut text)).count()
}

/// What follows the mark of a comment.
pub(crate) fn remark(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix(['#', '%']).or_else(|| line.strip_prefix("//"))
}

/// The comments that count even where a line is one name, which may be `#1` or `//host`.
pub(crate) fn is_sure_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

/// Whether `line` is a shell's prompt or a command's complaint.
pub(crate) fn is_from_shell(line: &str) -> bool {
    is_prompt(line) || is_complaint(line)
}

/// As `$ find .`, `me@box:~$` or `C:\work>dir`.
fn is_prompt(line: &str) -> bool {
    let Some(at) = line.find(['$', '#', '%', '>']) else { return false };
    let (user, mark, command) = (&line[..at], line.as_bytes()[at], &line[at + 1..]);
    if mark == b'>' {
        let folder = user.trim_start_matches("PS ").as_bytes();
        return matches!(folder, [b'A'..=b'Z', b':', b'\\', ..]);
    }
    let has_host = user.split('/').next().is_some_and(|start| start.contains('@'));
    let is_bash = user.starts_with("~/") || user.starts_with("bash-") || user.is_empty();
    let is_typed = matches!(command.as_bytes(), [] | [b' '] | [b' ', b'a'..=b'z' | b'.', ..]);
    is_typed && (has_host || (is_bash && mark == b'$' && !command.is_empty()))
}

/// As `find: './a': Permission denied`.
fn is_complaint(line: &str) -> bool {
    let message = line.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let cause = message.strip_prefix(": ").and_then(|message| message.rsplit_once(": "));
    cause.is_some_and(|(_, cause)| cause.contains(' ') && !line.contains(" > "))
}

/// Drops the settings between two `---` or `+++` with which a Markdown file may begin.
pub(crate) fn after_front_matter(text: &str) -> &str {
    let Some(fence @ ("---\n" | "+++\n")) = text.get(..4) else { return text };
    let has_key = |matter: &str| matter.lines().next().is_some_and(|it| it.contains([':', '=']));
    match text[4..].split_once(&format!("\n{fence}")) {
        Some((matter, rest)) if has_key(matter) && !is_blank(rest) => rest,
        _ => text,
    }
}

/// Drops the blank lines and comments at the top.
pub(crate) fn after_comments(mut text: &str) -> &str {
    while remark(text).is_some() {
        text = text.trim_start().split_once('\n').map_or("", |(_, rest)| rest);
    }
    text.trim_start()
}
