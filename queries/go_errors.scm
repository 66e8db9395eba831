; Where the grammar gave up.
; @error     skipped text, or a token that the parser had to invent
(ERROR) @error
(MISSING) @error
