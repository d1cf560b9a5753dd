// Common is compiled into every stage that has the author's code. These macros let it contain functions that only the
// fragment stage calls.
#ifndef HM_FRAGMENT
#define dFdx(value) (0.0 * (value))
#define dFdy(value) (0.0 * (value))
#define fwidth(value) (0.0 * (value))
#define discard
#endif
