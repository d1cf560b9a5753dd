/* Defines trigonometric functions that give the same result on every system. The float versions of different
   C libraries differ in the last bit, which is enough to move a silhouette across a sample. */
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
