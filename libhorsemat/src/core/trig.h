/* Gives trigonometric functions that round alike on every system. The C libraries' float versions differ in
 * their last bit, which is enough to move an outline across a sample. */
#pragma once

#include <math.h>

static inline float trig_sin(float angle) {
    return (float)sin((double)angle);
}

static inline float trig_cos(float angle) {
    return (float)cos((double)angle);
}

static inline float trig_tan(float angle) {
    return (float)tan((double)angle);
}

static inline float trig_atan2(float y, float x) {
    return (float)atan2((double)y, (double)x);
}
