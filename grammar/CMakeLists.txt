nekc_install_files(compiler share/nekc nek.ebnf)
foreach(folder ftdetect ftplugin syntax)
  nekc_install_files(compiler share/nekc/vim/${folder} vim/${folder}/nek.vim)
endforeach()
nekc_install_files(compiler share/nekc/vscode
  vscode/language-configuration.json vscode/nek.tmLanguage.json vscode/package.json)
