/* The letters of yoke_send, which bypass the task graph. */
#ifndef YOKE_MAIL_H
#define YOKE_MAIL_H

#include "yoke.h"

yoke_status mail_open(yoke_runtime *runtime);
void mail_close(yoke_runtime *runtime);

/** The seconds that this thread has spent waiting for letters, in all. */
double mail_waited(void);

#endif
