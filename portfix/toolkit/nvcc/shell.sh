# make's shell. Makefiles name nvcc and the host compiler by their full paths, so those are cut from each command.
toolkit=@TOOLKIT@
case :$PATH: in *:"$toolkit/host":*) ;; *) PATH=$toolkit/bin:$toolkit/host:$PATH ;; esac
for word; do
  shift
  case $word in */nvcc* | */bin/[cg]*)
    word=$(printf '%s\n' "$word" | sed -E '
      s#(^|[[:space:]";&|(])(/[^[:space:]";&|()]*)?/bin/nvcc([[:space:]";]|$)#\1nvcc\3#g
      s#(^|[;&|(])([[:space:]]*)/usr/bin/(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)([[:space:]])#\1\2\3\4#g') ;;
  esac
  set -- "$@" "$word"
done
exec "$(command -v bash || echo sh)" "$@"
