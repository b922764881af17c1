
// These read the toolkit's textures and surfaces, so code that is built as HIP does not have them.
#ifdef __PORTFIX_IMAGES
namespace images = __PORTFIX_IMAGES;

// A texture's or a surface's operand in square brackets. A layer is the first coordinate.
struct InImage {
  Register handle;
  Registers place;
};

// A layer counts as a slice.
template <class F>
__device__ __forceinline__ Packed<int, 3> whole_coordinates(const Registers& place) {
  if (PORTFIX_HAS(a1d)) return {place.at[1], 0, place.at[0]};
  if (PORTFIX_HAS(a2d)) return {place.at[1], place.at[2], place.at[0]};
  return {place.at[0], PORTFIX_HAS(1d) ? 0 : place.at[1].as<int>(), PORTFIX_HAS(3d) ? place.at[2].as<int>() : 0};
}

template <class F, class... Level>
__device__ __forceinline__ uint4 sample_at(images::Constant sampler, const Registers& place, Level... level) {
  constexpr bool is_layered = F::has("a1d") || F::has("a2d") || F::has("acube");
  const int layer = is_layered ? place.at[0].as<int>() : 0;
  const float x = place.at[is_layered], y = place.at[is_layered + 1], z = place.at[is_layered + 2];
  if constexpr (PORTFIX_HAS(cube) || PORTFIX_HAS(acube)) {
    return images::read_cube<uint4>(sampler, x, y, z, layer, level...);
  } else if constexpr (PORTFIX_HAS(3d)) {
    return images::read<uint4, 3>(sampler, {x, y, z}, 0, level...);
  } else {
    constexpr int axes = F::has("a1d") ? 1 : 2;
    return images::read<uint4, axes>(sampler, {x, PORTFIX_HAS(1d) ? 0 : y}, layer, level...);
  }
}

// Whole coordinates are neither filtered nor brought inside.
template <class F>
__device__ __forceinline__ uint4 texel_or_zero(images::Constant sampler, const Registers& place) {
  const Packed<int, 3> at = whole_coordinates<F>(place);
  const auto& image = sampler.first.image;
  for (int axis = 0; axis < 3; ++axis) {
    if (unsigned(at[axis]) >= unsigned(image.size[axis])) return {};
  }
  return images::as<uint4>(images::texel_at<4>(sampler, image, at[0], at[1], at[2]));
}

template <class F>
__device__ __forceinline__ Registers channels_of(uint4 texel) {
  if constexpr (F::type().bits == 32) {
    return {texel.x, texel.y, texel.z, texel.w};
  } else {
    const auto half = [](unsigned bits) { return HalfFormat::narrow(same_bits<float>(bits)); };
    if (PORTFIX_HAS(v4)) return {half(texel.x), half(texel.y), half(texel.z), half(texel.w)};
    return {joined(half(texel.x), half(texel.y)), joined(half(texel.z), half(texel.w))};
  }
}

template <class F, class... Level>
__device__ __forceinline__ Registers tex_(F, InImage where, Level... level) {
  images::Constant sampler = images::sampler_at(where.handle);
  constexpr bool is_whole = F::type(1).is_integer();
  // Linear memory is read by one whole coordinate, and nothing else is. NVIDIA gives zeros for a mismatch.
  const bool is_linear = sampler.resource.resType == hipResourceTypeLinear;
  if (is_linear != (is_whole && PORTFIX_HAS(1d))) return {};
  if constexpr (is_whole) {
    return channels_of<F>(texel_or_zero<F>(sampler, where.place));
  } else {
    return channels_of<F>(sample_at<F>(sampler, where.place, Register(level).as<float>()...));
  }
}

PORTFIX_INSTRUCTION Registers tld4_(F, InImage where) {
  constexpr int channel = F::has("g") + 2 * F::has("b") + 3 * F::has("a");
  images::Constant sampler = images::sampler_at(where.handle);
  return channels_of<F>(images::gathered<uint4>(sampler, where.place.at[0], where.place.at[1], channel));
}

template <class F>
constexpr hipSurfaceBoundaryMode boundary_of = [] {
  if (F::has("clamp")) return hipBoundaryModeClamp;
  if (F::has("zero")) return hipBoundaryModeZero;
  return hipBoundaryModeTrap;
}();

// Null for a place outside that is ignored.
template <class F>
__device__ __forceinline__ void* surface_cells(const InImage& where) {
  typedef Packed<Word<F>, count_of<F>> Data;
  const Packed<int, 3> at = whole_coordinates<F>(where.place);
  return images::in_surface<Data>(images::sampler_at(where.handle), at[0], at[1], at[2], boundary_of<F>);
}

PORTFIX_INSTRUCTION Registers suld_(F, InImage where) {
  typedef typename Cells<Word<F>, count_of<F>>::type Data;
  Registers results = {};
  if (const Data* const data = (const Data*)surface_cells<F>(where)) {
    for (int at = 0; at < count_of<F>; ++at) results.at[at] = Word<F>((*data)[at]);
  }
  return results;
}

PORTFIX_INSTRUCTION void sust_(F, InImage where, Registers values) {
  typedef typename Cells<Word<F>, count_of<F>>::type Data;
  Data data;
  for (int at = 0; at < count_of<F>; ++at) data[at] = values.at[at].bits;
  if (Data* const cells = (Data*)surface_cells<F>(where)) *cells = data;
}
#endif
