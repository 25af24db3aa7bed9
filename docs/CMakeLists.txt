if(NEKC_INSTALL)
  install(DIRECTORY ./ DESTINATION share/doc/nekc COMPONENT compiler
    FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.svg PATTERN __pycache__ EXCLUDE)
endif()
