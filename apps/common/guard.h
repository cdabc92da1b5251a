/* Standard error, and the ways a run can be cut short.
 *
 * StarPU meets a device fault with a page of text and an abort. So what libraries print is held
 * back, and an abort becomes one line and status 1. With YOKE_DEBUG set, neither happens. */
#ifndef APPS_GUARD_H
#define APPS_GUARD_H

/** Also makes SIGINT and SIGTERM exit with 128 + the signal. */
void guard_start(void);

/** After a run that succeeded, pass on whatever libraries other than StarPU printed. */
void guard_stop(bool succeeded);

/** From now on, SIGUSR1 is a request for a checkpoint. */
void guard_catch_requests(void);

/** While this is on, so are SIGINT and SIGTERM; but a second SIGINT exits at once. Turning it off
 *  acts on one that came too late to be taken. */
void guard_defer_stops(bool defer);

bool guard_has_request(void);

/** Clear the requests. Returns the signal, if one was to stop; or 0. */
int guard_take_request(void);

/** Name the program that messages begin with, if it is not "yoke". */
void guard_speak_as(const char *program);

/** Print one line of the command's own. */
void guard_say(const char *message);

/** Show a line on a terminal until the next replaces it; nullptr clears it. */
void guard_show_progress(const char *line);

/** Name a file to delete if the run is cut short; or nullptr. */
void guard_temporary(const char *path);

#endif
