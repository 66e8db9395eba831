; The variables that a loop may change, which need a choice at its head.
; @targets   the left side of an assignment
; @target    the operand of ++ or --
(assignment_statement left: (expression_list) @targets)
(range_clause left: (expression_list) @targets "=")
(receive_statement left: (expression_list) @targets "=")
(inc_statement (identifier) @target)
(dec_statement (identifier) @target)
