" Syntax of .nek files, the weak forms that nekc compiles.

if exists('b:current_syntax')
  finish
endif

syntax case match
syntax iskeyword 48-57,65-90,97-122,_

syntax keyword nekDeclaration block const def field import let operator param space test trial
syntax keyword nekKeyword and not on or

syntax keyword nekFunction abs acos acosh action adjoint asin asinh atan atan2 atanh avg cbrt ceil
syntax keyword nekFunction cos cosh cross curl degree derivative det dev diagonal div dot erf exp
syntax keyword nekFunction expm1 floor gauss gll grad inner interleaved interpolate inv
syntax keyword nekFunction inverse_mass jump lagrange log log10 log1p log2 matrix max min minus
syntax keyword nekFunction modified nektar norm orthogonal outer plus pow select sign sin sinh skew
syntax keyword nekFunction sqrt sym tan tanh tr transpose

syntax keyword nekValue I affine area auto dS dim ds dx element elementwise equispaced gmsh h
syntax keyword nekValue hex n pi points prism pyr quad seg tet tri volume x

syntax match nekKey /\<\%(geometry\|layout\|quadrature\|shape\)\ze\s*==\@!/
syntax match nekNumber /\%(\<\d\+\.\?\d*\|\.\d\+\)\%([eE][+-]\?\d\+\)\?/
syntax match nekOperator /[=!]=\|[<>]=\?\|[-+*/^=]/
syntax match nekString /"[^"]*"/
syntax match nekComment /#.*/ contains=@Spell

highlight default link nekDeclaration Statement
highlight default link nekKeyword Keyword
highlight default link nekFunction Function
highlight default link nekValue Constant
highlight default link nekKey Label
highlight default link nekNumber Number
highlight default link nekOperator Operator
highlight default link nekString String
highlight default link nekComment Comment

let b:current_syntax = 'nek'
