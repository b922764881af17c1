// Several paths lead to the default case. A faulty compiler moves its increment out, and keeps it for only one of them.
extern "C" __attribute__((global)) void probe(const char* __restrict__ text, int* __restrict__ out) {
  int cells[1024];
  int* top = cells + 8;
  for (const char* at = text; *at; ++at) {
    switch (*at) {
      case 21:
        *top++ = 100;
        break;
      default:
        *top = *at - '0';
        top += 111;
        break;
      case 27:
        top[-2] *= top[-1];
        --top;
        break;
      case 4:
        top[-2] += top[-1];
        --top;
        break;
      case 2:
        top[-1] = -top[-1];
        break;
      case 3:
        top[-1] <<= 1;
        break;
      case 1:
        top[-1] ^= 5;
        break;
    }
  }
  out[0] = top - (cells + 8);
  out[1] = top[-1];
}
