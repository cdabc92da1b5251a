/* Turning options into devices and workers. */
#ifndef YOKE_DEVICES_H
#define YOKE_DEVICES_H

#include "runtime/runtime.h"

/** Fill in the runtime's scheduler, devices and workers, or say why `options` cannot be met. */
yoke_status devices_plan(yoke_runtime *runtime, const yoke_options *options);

/** Apply the `split` and `slow` options, which name devices. */
yoke_status devices_apply_settings(yoke_runtime *runtime, const char *split, const char *slow);

#endif
