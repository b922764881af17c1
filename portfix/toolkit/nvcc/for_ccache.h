// `nvcc -E` names this file. ccache finds __TIME__ in it, and so preprocesses each time rather than trust the files
// that it saw before. Those tell neither the GPUs nor what only the host pass includes.
