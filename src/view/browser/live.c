// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/browser/live.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

struct live_browser {
	struct screen *screen;
	const struct browser_settings *settings;
	pthread_t thread;
	sem_t browsers_turn;
	sem_t callers_turn;
	bool has_quit;
};

static void hand_over(sem_t *theirs, sem_t *ours)
{
	sem_post(theirs);
	TEMP_FAILURE_RETRY(sem_wait(ours));
}

static void give_way(void *context)
{
	struct live_browser *live = context;

	hand_over(&live->callers_turn, &live->browsers_turn);
}

static void *run(void *context)
{
	struct live_browser *live = context;

	TEMP_FAILURE_RETRY(sem_wait(&live->browsers_turn));
	browser_run(live->screen, live->settings);
	live->has_quit = true;
	sem_post(&live->callers_turn);
	return NULL;
}

struct error *live_browser_start(struct screen *screen, const struct browser_settings *settings,
				 struct live_browser **started)
{
	struct live_browser *live = xcalloc(1, sizeof(*live));

	live->screen = screen;
	live->settings = settings;
	sem_init(&live->browsers_turn, 0, 0);
	sem_init(&live->callers_turn, 0, 0);
	int code = pthread_create(&live->thread, NULL, run, live);

	if (code) {
		free(live);
		return error_from_errno(code, "cannot start a thread");
	}
	screen->give_way = give_way;
	screen->way_context = live;
	*started = live;
	return NULL;
}

bool live_browser_step(struct live_browser *live)
{
	if (!live->has_quit)
		hand_over(&live->browsers_turn, &live->callers_turn);
	return !live->has_quit;
}

void live_browser_finish(struct live_browser *live, bool lingers)
{
	if (!live)
		return;
	live->screen->give_way = NULL;
	live->screen->is_leaving = !lingers;
	live_browser_step(live);
	pthread_join(live->thread, NULL);
	sem_destroy(&live->browsers_turn);
	sem_destroy(&live->callers_turn);
	free(live);
}
