#include "tools.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

namespace emulator {

std::string output_of(const char* variable, std::vector<std::string> arguments) {
  int ends[2];
  if (!getenv(variable) || pipe2(ends, O_CLOEXEC)) return "";
  std::vector<char*> words{getenv(variable)};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  char* no_environment[] = {nullptr};  // The program's library path may not suit the tool.
  const bool has_started = !posix_spawn(&child, words[0], &actions, nullptr, words.data(), no_environment);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  char chunk[16384];
  for (ssize_t size; (size = read(ends[0], chunk, sizeof chunk)) > 0 || (size < 0 && errno == EINTR);)
    if (size > 0) output.append(chunk, size);
  close(ends[0]);
  if (has_started) waitpid(child, nullptr, 0);
  return output;
}

}  // namespace emulator
