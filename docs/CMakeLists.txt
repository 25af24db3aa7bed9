if(NEKC_INSTALL)
  install(DIRECTORY ./ DESTINATION share/doc/nekc COMPONENT compiler
    FILES_MATCHING PATTERN *.md PATTERN __pycache__ EXCLUDE)
endif()
