# make's shell runs this with its own command line, which ends in a line of a recipe. See shell.mk.
portfix_toolkit=@TOOLKIT@
case $PATH in *"$portfix_toolkit/host:"*) ;; *) PATH=$portfix_toolkit/host:$PATH ;; esac
case $PATH in "$portfix_toolkit/bin:"*) ;; *) PATH=$portfix_toolkit/bin:$PATH ;; esac
case $* in
  */bin/nv* | */bin2c* | */deviceQuery* | */bin/*cc* | */bin/*++* | */bin/clang*)
    exec @PYTHON@ -IS "$portfix_toolkit/libexec/redirect.py" "$@" ;;
esac
exec "$@"
