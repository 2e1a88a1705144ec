//! The commands that refusals offer, each of which converts a FILE of a format that is not read.
//!
//! `tests/formats` takes them out of the refusals and runs them.

pub(crate) const GRAPHVIZ: &str = r#"gvpr 'BEG_G{print("source\ttarget")} N[degree==0]{print(name,"\t")} E{print(tail.name,"\t",head.name)}' FILE"#;
pub(crate) const MERMAID: &str = r#"perl -lne 'BEGIN{print "source,target"} s/%%.*|".*?"|\[.*?\]+|\(.*?\)+|\{.*?\}+|\|.*?\||:::\w+|(?<![-.])\.+(?![-.\w])|(?<=\w)>.*?\]|(?<![-=.])(--|==|-\.) .*?(?=--|==|\.-)//g; for (split /;/) { @p = (); for (split /[-=.]{2,}(?:[ox]\b)?/) { @n = /[^\s&<>@]+/g; for $p (@p) { print "$p,$_" for @n } @p = @n } }' FILE"#;
pub(crate) const MINDMAP: &str = r"grep -Ev '^[[:space:]]*(mindmap|::|%%|```)' FILE";
pub(crate) const GRAPHML: &str = "python3 -c 'import sys, json, networkx as nx; \
    print(json.dumps(nx.node_link_data(nx.read_graphml(sys.argv[1]))))' FILE";
pub(crate) const NEXUS: &str = "python3 -c 'import sys, dendropy; \
    print(dendropy.TreeList.get(path=sys.argv[1], schema=\"nexus\").as_string(\"newick\"))' FILE";
pub(crate) const YAML: &str = "yq . FILE";
pub(crate) const HEADINGS: &str = r#"awk '{sub(/( +#+)?[ \r]*$/,"")} /^---$/{front=(NR==1)} /^(```|~~~)/{code=!code} !code && !front && match($0,/^#+ /){print substr("            ",1,2*RLENGTH-4) "- " substr($0,RLENGTH+1)}' FILE"#;
/// Keeps one parent of each hybrid node.
pub(crate) const NETWORK: &str = r#"perl -0pe '%seen = map {$_, 1} /\)[^(),#]*(#[A-Z]+\d+)/g; s/(?<=[(,])[^(),#]*(#[A-Z]+\d+)[^(),]*/$seen{$1}++ ? "\0" : $&/ge; 1 while s/,\0|\0,|\(\0\)//' FILE"#;
pub(crate) const PARQUET: &str = "python3 -c 'import sys, polars; \
    print(polars.read_parquet(sys.argv[1]).write_csv())' FILE";
pub(crate) const WORKBOOK: &str = "xlsx2csv FILE";

/// Prints each edge once, whichever of its ends lists it. `pattern` matches what is between names.
pub(crate) fn adjacency_lines(pattern: &str) -> String {
    const PROGRAM: &str = r#"BEGIN{print "source\ttarget"} !/^ *([#%]|\/\/)/{gsub(/^ +|[ \r]+$/,""); for (i=2; i<=NF; i++) if ($i!="" && !(($i,$1) in seen)) {seen[$1,$i]; print $1 "\t" $i}}"#;
    format!("awk -F '{pattern}' '{PROGRAM}' FILE")
}

/// The same for JSON, in which `children` is the key of a node's neighbors. Nodes are objects that
/// have their names under `id`, or else the entries of the outermost map.
pub(crate) fn adjacency_json(id: Option<&str>, children: &str) -> String {
    let nodes = match id {
        Some(id) => format!(r#".. | objects | select(has("{id}")) | [."{id}", ."{children}"]"#),
        None => format!(r#".[] | to_entries[] | [.key, (.value | ."{children}"? // .)]"#),
    };
    let id = id.unwrap_or("id");
    format!(
        "jq -s '[{nodes} | .[0] as $a | .[1] | arrays[], (objects | map_values(objects) | keys[]) \
         | [$a, (.\"{id}\"? // .name? // .)] | map(tostring) | sort] \
         | unique | map({{source: .[0], target: .[1]}})' FILE"
    )
}
