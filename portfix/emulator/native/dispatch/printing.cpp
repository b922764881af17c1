// Formats what a kernel prints. Each argument takes a word, and a string stands in place, padded to whole words.
#include <cstdio>

#include "hostcall.h"

namespace emulator {

int print_message(const std::vector<u64>& message) {
  size_t at = 0;
  const auto next_word = [&] { return at < message.size() ? message[at++] : 0; };
  const auto next_text = [&] {
    const char* start = reinterpret_cast<const char*>(message.data() + at);
    const std::string text(start, strnlen(start, 8 * (message.size() - at)));
    at = std::min(message.size(), at + text.size() / 8 + 1);
    return text;
  };
  FILE* stream = next_word() & 1 ? stderr : stdout;
  const std::string format = next_text();
  int count = 0;
  for (size_t done = 0; done < format.size();) {
    const size_t start = std::min(format.find('%', done), format.size());
    count += fwrite(&format[done], 1, start - done, stream);
    const size_t end = format.find_first_of("diouxXfFeEgGaAcspn%", start + 1);
    if (end == format.npos) break;
    std::string field = format.substr(start, end - start + 1);
    for (size_t star; (star = field.find('*')) != field.npos;) field.replace(star, 1, std::to_string(int(next_word())));
    if (const size_t long_double = field.find('L'); long_double != field.npos) field.erase(long_double, 1);
    const char kind = format[end];
    if (kind == '%')
      count += fputc('%', stream) != EOF;
    else if (kind == 'n' || contains(field, "$"))
      next_word();
    else if (kind == 's')
      count += fprintf(stream, field.c_str(), next_text().c_str());
    else if (strchr("fFeEgGaA", kind))
      count += fprintf(stream, field.c_str(), from_bits<double>(next_word()));
    else
      count += fprintf(stream, field.c_str(), next_word());
    done = end + 1;
  }
  fflush(stream);
  return count;
}

}  // namespace emulator
