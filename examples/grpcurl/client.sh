#!/bin/sh
# grpcurl asks the server for the schema, which includes the types of an error's details.
# To use the file instead, add: -import-path proto -proto treegame/v1/treegame.proto
set -eu

address=${1:-127.0.0.1:50051}
tree='{"level_order": "[1,2,3,4,5,6,7,8,9,10,11]"}'

# Sends the messages on standard input, and prints each answer as it comes.
call() {
  grpcurl -plaintext -max-time 10 -format-error -d @ "$address" "treegame.v1.TreeGameService/$1"
}

call Respond <<END
{"tree": $tree, "opponent_move": 3}
END

call Open <<END
{"tree": $tree}
END

# The tree travels once. It has no node 12.
call BatchAnalyze <<END
{"id": "1", "respond": {"tree": $tree, "opponent_move": 1}}
{"id": "12", "respond": {"opponent_move": 12}, "reuse_tree": true}
{"id": "2", "respond": {"opponent_move": 2}, "reuse_tree": true}
END

# A failed call exits with 64 plus its code, and INVALID_ARGUMENT is 3.
call Open 2>&1 <<END || [ $? -eq 67 ]
{"tree": {"nodes": [{"id": 1, "left": 2}]}}
END
