// build: cp openmp-beside-the-host.cu host.cpp && g++ -fopenmp -DHOST_PART -c host.cpp && nvcc -arch=sm_80 --extended-lambda -Xcompiler -fopenmp -c openmp-beside-the-host.cu -o unit.o && g++ -fopenmp host.o unit.o -L$(dirname $(readlink -f $(which nvcc)))/../lib64 -lcudart_static -o prog
// subject: the build
// compilers: hipcc-7.2 hipcc-6.4
// g++ compiles one half with OpenMP, and links. Both halves have to see the same threads, locks and version.
#include <omp.h>

#include <cstdio>

struct Tally {
  omp_lock_t lock;
  int sum;
};
void add_own_number(Tally& tally);
void share_a_loop(int* owners);
void open_a_region(Tally& tally, int version);
void add_own_number_on_the_host(Tally& tally);

#ifdef HOST_PART
void add_own_number_on_the_host(Tally& tally) {
  omp_set_lock(&tally.lock);
  tally.sum += 100 * omp_get_thread_num();
  omp_unset_lock(&tally.lock);
}

int main() {
  Tally tally = {};
  int owners[6] = {};
  omp_init_lock(&tally.lock);
  omp_set_num_threads(3);
#pragma omp parallel
  {
    add_own_number(tally);
    share_a_loop(owners);
  }
  printf("from the host's region: %d, owners %d %d %d\n", tally.sum, owners[0], owners[2], owners[5]);
  open_a_region(tally, _OPENMP);
}
#else
#include "arrays.h"

template <class Body> __global__ void each(Body body) { body(threadIdx.x); }

void add_own_number(Tally& tally) {
  omp_set_lock(&tally.lock);
  tally.sum += omp_get_thread_num();
  omp_unset_lock(&tally.lock);
}

void share_a_loop(int* owners) {
#pragma omp for schedule(static)
  for (int at = 0; at < 6; ++at) owners[at] = omp_get_thread_num();
}

void open_a_region(Tally& tally, int version) {
  int* marks = zeros<int>(6);
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  {
    const int own = omp_get_thread_num();
    each<<<1, 2>>>([=] __device__(int at) { marks[2 * own + at] = own + (_OPENMP == version); });
    add_own_number_on_the_host(tally);
    ++threads;
  }
  printf("from its own region: %d, %d threads\n", tally.sum, threads);
  show("marks", marks, 6);
}
#endif
