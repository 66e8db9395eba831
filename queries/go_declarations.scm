; What a file declares. Run with a start depth of one, so function bodies cost nothing.
; @package   the package's name
; @import    an import declaration
; @function  a function or method
; @types     a type declaration
; @values    a const or var declaration
(package_clause (package_identifier) @package)
(import_declaration) @import
[(function_declaration) (method_declaration)] @function
(type_declaration) @types
[(const_declaration) (var_declaration)] @values
