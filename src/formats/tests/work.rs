//! Every reader's work is metered, and grows linearly.

use std::cell::Cell;

use super::{Content, Error, Format, Meter, Options, parse};

/// What precedes a fragment, the fragment, and what follows it. `@` stands for the repeat's number.
#[rustfmt::skip]
const REPEATS: &[[&str; 3]] = &[
    ["", "()", "[1]"], ["", "[]", "[1]"], ["", "{}", ""], ["", "[", ""], ["", "(", ""],
    ["[1", ",@", "]"], ["[", "null,", "1]"], ["[-1", ",0", "]"], ["", "a=", "[1]"],
    ["", "x=[1] ", ""], ["edges=[[1,2]]", ",a@=[1]", ""], ["[", "[@,0],", "]"], ["", "// a\n", "[1]"],
    ["[", "{id:@,pid:0},", "]"], ["[{id:1,pid:0", ",k@:1", "}]"], ["[", "{id:@,children:[]},", "]"],
    ["{", "k@:{parent:0},", "}"], ["{a:{", "k@:{},", "}}"], ["{", "k@:[b],", "}"],
    ["{id:0,", "k@:{a:{b:1}},", "}"], ["{children:[", "{k@:{children:[]}},", "]}"],
    ["(", "a@,", "b);"], ["(a", "[x]", ");"], ["", "(a,b);", ""], ["(", "a#H@,", "b);"],
    ["id,parent\n", "a@,r\n", ""], ["id,name,parent\n", "a@,\"x\ny\",r\n", ""], ["id,parent\n", "\n", "a,"], ["", "\n", ""],
    ["a b", "\n", "a c"], ["a/b", "\n", "Done."], ["u,v,w\n0,,\n", "@,0,x\n", ""], ["1\n", "1 1\n1\n", "x"],
    ["id,parent\n", ",\n", "a,"], ["id,parent\na,", "'", ""], ["id,parent\na,", "\"\"", ""],
    ["", "source,target\n", ""], ["", "a,", ""], ["", "# a,b\n", "x,y"], ["", "0 1@\n", ""], ["", "a-@,", ""],
    ["", "1\n", ""], ["", "1\n", "x"], ["", "2\n1 2\n", "x"], ["", "4\n1 1 1\n", "9"], ["", "1 1\n", ""],
    ["1 1 0 0 0 1 -1\n", "1@ 3 0 0 0 1 1\n", ""], ["", "a/b/@\n", ""], ["", "4\t./a/@\n", ""],
    ["", "a/", ""], ["", "a.", ""], ["", "a > ", ""], ["", "/", ""], ["L1,L2,L3\n", "a,b,@\n", ""],
    ["a\n", "  b\n    c\n", ""], ["", "- a\n  - b\n", ""], [".\n", "├── a\n", ""], [".\n", "│   ", "└── a"],
    ["", "a@ b c d\n", ""], ["", "a:\n  b: c\n", ""], ["", "# a\n## b\n", ""], ["", " ", "a"], ["a", "\\n", ""],
    ["", "a b c\n", "./a\n./b"], ["./a\n./b\n", "a b c\n", ""], ["", "a\n└── b\n\n", ""], ["u,v,w\n", "a@,b@,c\n", ""],
];

#[derive(Default)]
struct Counts(Cell<usize>);

impl Meter for Counts {
    fn reserve(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }

    fn spend(&self, steps: usize) -> Result<(), Error> {
        self.0.update(|spent| spent + steps);
        Ok(())
    }
}

fn text([start, fragment, end]: [&str; 3], bytes: usize) -> String {
    let mut text = String::from(start);
    for number in 100_000.. {
        if text.len() >= bytes {
            break;
        }
        text += &fragment.replace('@', &number.to_string());
    }
    text + end
}

fn steps(text: &str, format: Option<Format>) -> usize {
    let (meter, options) = (Counts::default(), Options { format, ..Options::default() });
    _ = parse(Content::Text(text), options, usize::MAX, &meter);
    meter.0.get()
}

/// Detection, and the readers that it does not reach for every text.
const FORMATS: [Option<Format>; 5] =
    [None, Some(Format::Edges), Some(Format::Parents), Some(Format::Paths), Some(Format::Outline)];

/// The processor time of this thread. Unlike the time on the clock, it does not depend on the load.
fn microseconds() -> usize {
    const MICROSECONDS_A_TICK: usize = 10_000;
    // Only Linux has the file.
    let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap_or_default();
    let ticks = stat.rsplit_once(") ").map(|(_, fields)| fields.split(' ').nth(11).unwrap());
    ticks.map_or(0, |ticks| ticks.parse::<usize>().unwrap() * MICROSECONDS_A_TICK)
}

/// Work that is not metered shows as time for which there are no steps. A step takes under a tenth
/// of the microsecond that it is allowed.
#[test]
fn steps_grow_linearly_and_account_for_the_time() {
    let mut faults = Vec::new();
    for (&repeat, format) in REPEATS.iter().flat_map(|it| FORMATS.map(|format| (it, format))) {
        let small = steps(&text(repeat, 40_000), format);
        let (text, start) = (text(repeat, 160_000), microseconds());
        let (large, time) = (steps(&text, format), microseconds() - start);
        if large < 160_000 || large > 6 * small || time > 200_000 + large {
            faults.push(format!("{repeat:?} {format:?}: {small} and {large} steps, {time} µs"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_answer_that_cannot_fit_is_refused_before_the_text_is_read() {
    let options = Options { max_answer_size: Some(1000), ..Options::default() };
    for repeat in [
        ["id,parent\n", "a@,r\n", ""],
        ["id,name,parent\n", "a@,x,r@\n", ""],
        ["", "0 1@\n", ""],
        ["9999999\n", "0 1@\n", ""],
        ["[1", ",@", "]"],
        ["[", "{id:@,pid:0},", "]"],
        ["(", "a@,", "b);"],
        ["a\n", "a/@\n", ""],
        ["L1,L2,L3\n", "a,b,@\n", ""],
        ["", "- a\n  - b\n", ""],
    ] {
        let [small, large] = [500_000, 1_000_000].map(|bytes| {
            let meter = Counts::default();
            let error = parse(Content::Text(&text(repeat, bytes)), options, usize::MAX, &meter);
            assert_eq!(error.unwrap_err().reason(), "ANSWER_TOO_LARGE", "{repeat:?}");
            meter.0.get()
        });
        // Only decoding passes over the whole text.
        assert!(large - small <= 2 * 500_100, "{repeat:?}: {small}, {large}");
    }
}
