// Branches, barriers, traps, hardware registers, and the instructions that only concern timing.
#include <atomic>
#include <chrono>

#include "../gpu.h"
#include "operands.h"

namespace emulator {
namespace {

// At 100 MHz, as the hardware's constant clock.
u64 clock_ticks() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(10); }

Action branch(const Instruction& instruction, u64 next) {
  const std::string& name = instruction.name;
  const u64 target = next + 4 * i16(instruction.operands[0].value);
  const auto jump = [target, is_backward = target < next](Wave& wave) {
    wave.pc = target, wave.has_looped = is_backward;
  };
  if (name == "s_branch") return jump;
  if (contains(name, "_scc"))
    return [jump, when = name.back() == '1'](Wave& wave) {
      if (wave.scc == when) jump(wave);
    };
  if (!contains_any(name, {"_vcc", "_exec"})) return {};
  return [jump, tested = contains(name, "_vcc") ? vcc : exec, when = ends_with(name, "nz")](Wave& wave) {
    if ((wave.mask(tested) != 0) == when) jump(wave);
  };
}

Action hardware_register(const Instruction& instruction) {
  char name[32] = "";
  unsigned offset = 0, size = 32;
  if (const size_t at = instruction.text.find("hwreg(HW_REG_"); at != std::string::npos)
    sscanf(instruction.text.c_str() + at, "hwreg(HW_REG_%31[A-Z0-9_], %u, %u", name, &offset, &size);
  std::string_view which = name;
  if (starts_with(which, "WAVE_")) which.remove_prefix(5);
  if (starts_with(instruction.name, "s_setreg")) {
    if (starts_with_any(which, {"FLAT_SCR", "SCHED_MODE"})) return [](Wave&) {};
    if (which != "MODE") return {};
    return [offset, field = u32(ones(size) << offset), source = instruction.operands[1]](Wave& wave) {
      wave.mode = (wave.mode & ~field) | (read(wave, source, b32) << offset & field);
    };
  }
  std::function<u32(Wave&)> value;
  if (which == "MODE")
    value = [](Wave& wave) { return wave.mode; };
  else if (which == "HW_ID")
    value = [](Wave& wave) { return wave.compute_unit << 8; };
  else if (which == "HW_ID1")
    value = [](Wave& wave) { return wave.compute_unit << 10; };
  else if (which == "XCC_ID")
    value = [](Wave&) { return 0; };
  else if (which == "STATE_PRIV")  // HIP's `__smid` reads it on gfx12, where it has the number that HW_ID had.
    value = [](Wave& wave) { return wave.scc << 9; };
  else if (which == "SHADER_CYCLES" || which == "SHADER_CYCLES_LO")
    value = [](Wave&) { return clock_ticks(); };
  else if (which == "SHADER_CYCLES_HI")
    value = [](Wave&) { return clock_ticks() >> 32; };
  else
    return {};
  return [=, result = instruction.operands[0].reg](Wave& wave) { wave.s[result] = value(wave) >> offset & ones(size); };
}

Action set_mode(u32 field, u32 value) {
  return [=](Wave& wave) { wave.mode = (wave.mode & ~field) | value; };
}

// Compilers index an array of registers only in moves.
Action set_index_mode(const Instruction& instruction) {
  const u32 mode = contains(instruction.text, "SRC0") | contains(instruction.text, "DST") << 1;
  if (instruction.name == "s_set_gpr_idx_off") return [](Wave& wave) { wave.index_mode = 0; };
  if (instruction.name != "s_set_gpr_idx_on" || contains_any(instruction.text, {"SRC1", "SRC2"})) return {};
  return [mode, index = instruction.operands[0]](Wave& wave) {
    wave.index_mode = mode, wave.s[m0] = u8(read(wave, index, b32));
  };
}

Action enter(State state) {
  return [state](Wave& wave) { wave.state = state; };
}

void signal_barrier(Wave& wave) {
  wave.divergence.at_barrier(wave.active());
  wave.barrier_signals++;
}

// gfx12 splits a barrier into a signal and a wait. Number -1 is the block's.
Action barrier(const Instruction& instruction) {
  if (instruction.name == "s_barrier") return [](Wave& wave) { signal_barrier(wave), wave.state = State::at_barrier; };
  if (instruction.operands.empty() || i16(instruction.operands[0].value) != -1) return {};
  if (instruction.name == "s_barrier_signal") return signal_barrier;
  return instruction.name == "s_barrier_wait" ? enter(State::at_barrier) : Action{};
}

}  // namespace

Action decode_control(const Instruction& instruction, u64 next) {
  const std::string& name = instruction.name;
  const auto& operands = instruction.operands;
  if (starts_with_any(
          name, {"s_nop", "v_nop", "s_wait", "s_prefetch_", "s_buffer_prefetch", "s_delay_alu", "s_clause", "s_setprio",
                 "s_inst_prefetch", "s_set_inst_prefetch", "s_dcache_", "s_icache_", "s_wakeup", "ds_nop"}) ||
      name == "s_sendmsg")
    return [](Wave&) {};
  if (starts_with_any(name, {"buffer_wb", "buffer_inv", "buffer_gl", "global_wb", "global_inv"}))
    return [](Wave&) { std::atomic_thread_fence(std::memory_order_seq_cst); };
  if (name == "s_endpgm") return enter(State::ended);
  if (starts_with(name, "s_barrier")) return barrier(instruction);
  if (starts_with(name, "s_sleep")) return enter(State::yielding);
  if (name == "ds_gws_barrier")
    return [count = operands[0]](Wave& wave) {
      wave.grid_barrier_size = read(wave, count, b32, __builtin_ctzll(wave.active() | 1ull << 63)) + 1;
      if (wave.active()) wave.state = State::at_grid_barrier;
    };
  if (name == "s_trap" || name == "s_sethalt")
    return [](Wave&) { throw Fault{"the kernel trapped, as it does after a failed assertion"}; };
  if (starts_with_any(name, {"s_branch", "s_cbranch"})) return branch(instruction, next);
  if (name == "s_getpc_b64")
    return [next, result = operands[0].reg](Wave& wave) { write_scalar(wave, result, b64, next); };
  if (name == "s_setpc_b64")
    return [target = operands[0]](Wave& wave) { wave.pc = read(wave, target, b64), wave.has_looped = true; };
  if (name == "s_swappc_b64")
    return [next, result = operands[0].reg, target = operands[1]](Wave& wave) {
      wave.pc = read(wave, target, b64);
      write_scalar(wave, result, b64, next);
    };
  if (name == "s_memtime" || name == "s_memrealtime" || contains(instruction.text, "MSG_RTN_GET_REALTIME"))
    return [result = operands[0].reg](Wave& wave) { write_scalar(wave, result, b64, clock_ticks()); };
  if (starts_with_any(name, {"s_getreg", "s_setreg"})) return hardware_register(instruction);
  if (name == "s_round_mode") return set_mode(0x0f, operands[0].value & 15);
  if (name == "s_denorm_mode") return set_mode(0xf0, (operands[0].value & 15) << 4);
  return starts_with(name, "s_set_gpr_idx") ? set_index_mode(instruction) : Action{};
}

}  // namespace emulator
