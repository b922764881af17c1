// The vectorizer guards each store with `round <= 7`. A faulty compiler turns that into `round >= 7`.
extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void probe(short* cells) {
  for (int at = __builtin_amdgcn_workitem_id_x(); at < 4096 / sizeof *cells; at += 256) cells[at] = 7;
}
