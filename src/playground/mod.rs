//! The playground's files, embedded in the binary.

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("/playground/", $name), include_str!($name))),*]
    };
}

const PAGE: &str = include_str!("index.html");
const ASSETS: &[(&str, &str)] = embed![
    "analysis.js",
    "aside.css",
    "best.js",
    "board.js",
    "camera.js",
    "chart.js",
    "command.js",
    "controls.css",
    "controls.js",
    "dom.js",
    "drawing.css",
    "drawing.js",
    "editor.js",
    "framing.js",
    "icon.svg",
    "input.js",
    "labels.js",
    "layout.js",
    "link.js",
    "main.js",
    "names.js",
    "notice.js",
    "numbers.js",
    "options.js",
    "page.css",
    "paths.js",
    "play.js",
    "position.js",
    "press.js",
    "reading.js",
    "recap.js",
    "review.css",
    "review.js",
    "samples.js",
    "service.js",
    "session.js",
    "setup.js",
    "source.js",
    "stage.css",
    "storage.js",
    "summary.js",
    "timeline.js",
    "token.js",
    "words.js",
    "work.js",
];

/// Nothing inline and nothing from elsewhere. Trusted types, with no policy to make any, also keep
/// the page's own scripts from turning a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// Sent with every file.
pub(crate) const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-frame-options", "DENY"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    // Or an upgraded server's page could run with the modules of the last one.
    ("cache-control", "no-cache"),
];

/// The media type and the content of the file at `path`, if the playground has one.
pub(crate) fn file(path: &str) -> Option<(&'static str, &'static str)> {
    let (_, content) = [("/", PAGE)].iter().chain(ASSETS).find(|(name, _)| *name == path)?;
    let media = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    Some((media, content))
}
