//! Every item outside `proto`, with the traits that it had.

use std::{
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
};

use treegame::{Analyzer, Error, Move, Node, Outcome, Solution, Tree, proto::AnalysisError};

fn plain<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(value: T) -> T {
    value
}

#[test]
fn the_analyzer_keeps_its_signatures() -> Result<(), Error> {
    let nodes =
        [1, 2, 3].map(|id| Node { id, parent: (id > 1).then_some(1), left: None, right: None });
    for tree in [
        Tree::from_nodes(nodes)?,
        Tree::from_edges([(1, 2), (1, 3)])?,
        Tree::from_level_order("[1,2,3]")?,
    ] {
        let analyzer = plain(Analyzer::new(plain(tree).clone().with_terrain(&[(3, 5)], &[])?));
        let copy = analyzer.clone();
        let solution: Solution = plain(copy.solve(&[1])?);
        let best @ Move { node, score, opponent_score, .. } = plain(solution.best().unwrap());
        assert_eq!([node, score, opponent_score], [3_i64, 5, 2]);
        assert_eq!((solution.moves(1), solution.rate(&[3])?), (vec![best], vec![best]));
        assert_eq!(solution.line(9), [3_i64, 2]);
        match best.outcome() {
            Outcome::Win => {}
            Outcome::Draw | Outcome::Loss => panic!("{best:?}"),
        }
    }
    Ok(())
}

#[test]
fn an_error_keeps_its_conversions() {
    let error = plain(Tree::from_level_order("[1,1]").unwrap_err());
    let reason: &'static str = error.reason();
    assert_eq!((reason, error.field()), ("DUPLICATE_ID", "tree.level_order"));
    assert_eq!(tonic::Status::from(error.clone()).code(), tonic::Code::InvalidArgument);
    assert_eq!(AnalysisError::from(error.clone()).reason, reason);
    assert_eq!(Box::<dyn std::error::Error>::from(error.clone()).to_string(), error.to_string());
}
