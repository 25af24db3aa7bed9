nekc_library(nekc-syntax
  Diagnostics.cpp
  Lexer.cpp
  NodeList.cpp
  Parser.cpp
  Sources.cpp
  Syntax.cpp
  LINK nekc-program)
