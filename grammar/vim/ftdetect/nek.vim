autocmd BufNewFile,BufRead *.nek set filetype=nek
