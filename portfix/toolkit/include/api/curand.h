// What hipRAND lacks. A paragraph supplies the names before its colon.

// curandGetScrambleConstants32, curandGetScrambleConstants64: hipRAND's give a pointer to const.
template <class T>
hiprandStatus_t curandGetScrambleConstants32(T** found) {
  return hiprandGetScrambleConstants32(const_cast<const T**>(found));
}
template <class T>
hiprandStatus_t curandGetScrambleConstants64(T** found) {
  return hiprandGetScrambleConstants64(const_cast<const T**>(found));
}
