- id: portfix
  name: portfix check
  description: Report GPU code that would fail, or be wrong, on AMD (ROCm/HIP)
  entry: portfix check --force-exclude
  language: python
  # One fix may span files, and portfix has worker processes of its own.
  require_serial: true
  files: &files |
    (?xi)
      \.(c|cc|cpp|cxx|c\+\+|cu|hip|h|hh|hpp|hxx|h\+\+|cuh|hiph|inc|inl|ipp|tpp|tcc|cuinl)$
    | \.(py|cmake|mk|mak|make|sh|bash|dockerfile)$
    | (^|/)(cargo\.toml|cmakelists\.txt|jenkinsfile|make\.(config|def))$
    | (^|/)(gnu)?makefile([._-](?!(orig|rej|bak|md|txt)$)[\w-]+)?$
    | (^|/)(docker|container)file([._-][\w.-]+)?$
    | (^|/)(\.gitlab-ci|\.travis|\.drone|\.cirrus|azure-pipelines[^/]*)\.ya?ml$
    | (^|/)(?-i:\.github|\.gitlab|\.circleci|\.buildkite|\.azuredevops|\.?ci)/([^/]+/){0,2}[^/]+\.ya?ml$

- id: portfix-apply
  name: portfix apply
  description: Make portfix's safe fixes
  entry: portfix apply --force-exclude
  language: python
  require_serial: true
  files: *files
