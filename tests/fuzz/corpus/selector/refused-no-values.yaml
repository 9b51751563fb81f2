selector: {matchExpressions: [{key: a, operator: In}]}
