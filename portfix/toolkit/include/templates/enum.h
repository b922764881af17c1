typedef enum ${own} {
${constants}} ${typedefs};
static inline ${hip} portfix_to_hip_${own}(${own} value) {
${to_hip}  return (${hip})PORTFIX_WITHOUT_A_TWIN(value);
}
static inline ${own} portfix_from_hip_${own}(${hip} value) {
${from_hip}  return (${own})PORTFIX_WITHOUT_A_TWIN(value);
}
PORTFIX_OWN_NUMBERS(${own}, ${hip}, ${is_of_driver})
