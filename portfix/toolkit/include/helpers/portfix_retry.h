#ifndef PORTFIX_RETRY_H
#define PORTFIX_RETRY_H

// The condition of a loop in which each lane takes a lock and gives it back. The optimizer cannot see through it, so
// it cannot move the lock's release behind the loop, where a lane would wait for all the others of its AMD wave.
#if defined(__HIP__) && (defined(__HIP_DEVICE_COMPILE__) || defined(__HIDDEN__HIP_DEVICE_COMPILE__))
#define PORTFIX_RETRY_WHILE(...)                  \
  __extension__({                                 \
    int portfix_goes_on = (__VA_ARGS__) ? 1 : 0;  \
    __asm__ volatile("" : "+v"(portfix_goes_on)); \
    portfix_goes_on != 0;                         \
  })
#else
#define PORTFIX_RETRY_WHILE(...) (__VA_ARGS__)
#endif

#endif
