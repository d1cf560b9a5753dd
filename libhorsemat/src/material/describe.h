/* An instance as one material document, with its parents and overrides folded in and its paths absolute. */
#pragma once

#include "material/instance.h"

void describe_instance(const instance *instance, buffer *json);
