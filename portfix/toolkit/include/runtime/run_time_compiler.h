// NVRTC. It has the stand-in for nvcc compile, so that a kernel means the same as in a `.cu` file.
//
// The request and the reply are files of strings that end in a zero. nvrtc.py describes them.
#pragma once
#include "capabilities.h"
#include "code_images.h"

// Strict C hides this name of POSIX's.
int portfix_descriptor_of(FILE*) __asm__("fileno");

struct portfix_program {
  char* request;
  size_t request_size;
  char* reply;  // Null until it has been compiled.
  size_t reply_size;
};

static inline struct portfix_program* portfix_program_of(hiprtcProgram given) { return (struct portfix_program*)given; }

static inline void portfix_add_string(struct portfix_program* program, const char* text) {
  const size_t size = __builtin_strlen(text) + 1;
  program->request = (char*)realloc(program->request, program->request_size + size);
  __builtin_memcpy(program->request + program->request_size, text, size);
  program->request_size += size;
}

static inline void portfix_add_field(struct portfix_program* program, const char* key, const char* value) {
  portfix_add_string(program, key);
  portfix_add_string(program, value ? value : "");
}

static inline const char* portfix_next_string(const char* text) { return text + __builtin_strlen(text) + 1; }

// The value that the reply has for a key, or null. `cubin` comes last, as it may hold zeros.
static inline const char* portfix_answer(const struct portfix_program* program, const char* prefix, const char* key) {
  for (const char* at = program->reply; at; at = portfix_next_string(portfix_next_string(at))) {
    const char* rest = portfix_after(prefix, at);
    if (rest && __builtin_strcmp(rest, key) == 0) return portfix_next_string(at);
    if (__builtin_strcmp(at, "cubin") == 0) break;
  }
  return NULL;
}

static inline hiprtcResult portfix_give(hiprtcProgram given, const char* key, char* text, size_t* size) {
  const struct portfix_program* program = portfix_program_of(given);
  if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (!text && !size) return HIPRTC_ERROR_INVALID_INPUT;
  const char* answer = program->reply ? portfix_answer(program, "", key) : "";
  const int is_last = program->reply && __builtin_strcmp(key, "cubin") == 0;
  const char* end = is_last ? program->reply + program->reply_size : portfix_next_string(answer);
  if (text) __builtin_memcpy(text, answer, end - answer);
  if (size) *size = end - answer;
  return HIPRTC_SUCCESS;
}

static inline void portfix_run_compiler(struct portfix_program* program) {
  FILE* request = tmpfile();
  FILE* reply = tmpfile();
  if (!request || !reply) portfix_stop("NVRTC cannot make a temporary file.");
  fwrite(program->request, 1, program->request_size, request);
  fflush(request);

  const char* toolkit = getenv("PORTFIX_TOOLKIT") ? "\"$PORTFIX_TOOLKIT\"" : PORTFIX_TOOLKIT_FOR_THE_SHELL;
  char* command = (char*)malloc(__builtin_strlen(toolkit) + 64);
  sprintf(command, "%s/libexec/nvrtc %d %d %d", toolkit, portfix_descriptor_of(request), portfix_descriptor_of(reply),
          portfix_capability());
  const int status = system(command);  // It is -1 in a program that ignores its children, so the reply decides.
  free(command);
  fclose(request);
  free(program->reply);
  program->reply = portfix_content(reply, &program->reply_size);
  if (!program->reply_size)
    portfix_stop(
        "NVRTC needs the toolkit's compiler, which ended with status %d. Set PORTFIX_TOOLKIT to the folder "
        "that `portfix toolkit` prints.",
        status >> 8);
}

static inline hiprtcResult nvrtcCreateProgram(hiprtcProgram* made, const char* source, const char* name, int count,
                                              const char* const* headers, const char* const* header_names) {
  if (!made) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (!source || count < 0 || (count && !(headers && header_names))) return HIPRTC_ERROR_INVALID_INPUT;
  struct portfix_program* program = (struct portfix_program*)calloc(1, sizeof *program);
  portfix_add_field(program, "source", source);
  portfix_add_field(program, "name", name);
  for (int at = 0; at < count; ++at) {
    portfix_add_field(program, "header", headers[at]);
    portfix_add_field(program, "header name", header_names[at]);
  }
  *made = (hiprtcProgram)program;
  return HIPRTC_SUCCESS;
}

static inline hiprtcResult nvrtcDestroyProgram(hiprtcProgram* given) {
  if (!given || !*given) return HIPRTC_ERROR_INVALID_PROGRAM;
  free(portfix_program_of(*given)->request);
  free(portfix_program_of(*given)->reply);
  free(*given);
  *given = NULL;
  return HIPRTC_SUCCESS;
}

static inline hiprtcResult nvrtcAddNameExpression(hiprtcProgram given, const char* expression) {
  if (!given) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (!expression) return HIPRTC_ERROR_INVALID_INPUT;
  if (portfix_program_of(given)->reply) return HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  portfix_add_field(portfix_program_of(given), "expression", expression);
  return HIPRTC_SUCCESS;
}

static inline hiprtcResult nvrtcCompileProgram(hiprtcProgram given, int count, const char* const* options) {
  struct portfix_program* program = portfix_program_of(given);
  if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (count < 0 || (count && !options)) return HIPRTC_ERROR_INVALID_INPUT;
  const size_t without_options = program->request_size;
  for (int at = 0; at < count; ++at) portfix_add_field(program, "option", options[at]);
  portfix_run_compiler(program);
  program->request_size = without_options;
  return (hiprtcResult)atoi(portfix_answer(program, "", "status"));
}

static inline hiprtcResult nvrtcGetLoweredName(hiprtcProgram given, const char* expression, const char** name) {
  if (!given) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (!expression || !name) return HIPRTC_ERROR_INVALID_INPUT;
  if (!portfix_program_of(given)->reply) return HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  *name = portfix_answer(portfix_program_of(given), "name of ", expression);
  return *name ? HIPRTC_SUCCESS : HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

static inline hiprtcResult nvrtcGetProgramLog(hiprtcProgram given, char* log) {
  return portfix_give(given, "log", log, NULL);
}
static inline hiprtcResult nvrtcGetProgramLogSize(hiprtcProgram given, size_t* size) {
  return portfix_give(given, "log", NULL, size);
}
static inline hiprtcResult nvrtcGetPTX(hiprtcProgram given, char* code) {
  return portfix_give(given, "ptx", code, NULL);
}
static inline hiprtcResult nvrtcGetPTXSize(hiprtcProgram given, size_t* size) {
  return portfix_give(given, "ptx", NULL, size);
}
static inline hiprtcResult nvrtcGetCUBIN(hiprtcProgram given, char* code) {
  return portfix_give(given, "cubin", code, NULL);
}
static inline hiprtcResult nvrtcGetCUBINSize(hiprtcProgram given, size_t* size) {
  return portfix_give(given, "cubin", NULL, size);
}

static inline hiprtcResult nvrtcVersion(int* major, int* minor) {
  if (!major || !minor) return HIPRTC_ERROR_INVALID_INPUT;
  *major = PORTFIX_CUDA_MAJOR;
  *minor = PORTFIX_CUDA_MINOR;
  return HIPRTC_SUCCESS;
}

static inline hiprtcResult nvrtcGetNumSupportedArchs(int* count) {
  if (!count) return HIPRTC_ERROR_INVALID_INPUT;
  *count = 1;
  return HIPRTC_SUCCESS;
}

static inline hiprtcResult nvrtcGetSupportedArchs(int* capabilities) {
  if (!capabilities) return HIPRTC_ERROR_INVALID_INPUT;
  *capabilities = portfix_capability();
  return HIPRTC_SUCCESS;
}

static inline const char* nvrtcGetErrorString(hiprtcResult status) {
  static const char* const names[] = {
      "NVRTC_SUCCESS",
      "NVRTC_ERROR_OUT_OF_MEMORY",
      "NVRTC_ERROR_PROGRAM_CREATION_FAILURE",
      "NVRTC_ERROR_INVALID_INPUT",
      "NVRTC_ERROR_INVALID_PROGRAM",
      "NVRTC_ERROR_INVALID_OPTION",
      "NVRTC_ERROR_COMPILATION",
      "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
      "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
      "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
      "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
      "NVRTC_ERROR_INTERNAL_ERROR",
  };
  return (size_t)status < sizeof names / sizeof *names ? names[status] : "NVRTC_ERROR unknown";
}
