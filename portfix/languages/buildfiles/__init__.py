"""Build files and scripts: Cargo manifests, CMake, Makefiles, shell scripts, Dockerfiles and CI files. None is run."""
