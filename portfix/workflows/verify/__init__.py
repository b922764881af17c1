"""`portfix verify`: compiles a tree before and after some changes, with real compilers."""
