"""Reading and analysing files. Each language has a package, with a subclass of `SourceFile` as its way in."""
